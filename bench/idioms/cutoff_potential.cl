// The smoothed potential of charges within a cut-off radius, on a plane of grid points.
kernel void cutoff_potential(global float* grid, global const float4* atoms, int count, float spacing,
                             float cutoff_squared) {
  float x = get_global_id(0) * spacing, y = get_global_id(1) * spacing, energy = 0;
  for (int a = 0; a < count; ++a) {
    float dx = atoms[a].x - x, dy = atoms[a].y - y, dz = atoms[a].z;
    float r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < cutoff_squared) {
      float s = 1 - r2 / cutoff_squared;
      energy += atoms[a].w * rsqrt(r2) * s * s;
    }
  }
  grid[get_global_id(1) * get_global_size(0) + get_global_id(0)] = energy;
}
