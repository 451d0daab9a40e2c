// Forces between each atom and those on its list of neighbours.
kernel void lennard_jones(global float4* forces, global const float4* positions, global const int* neighbours,
                          int per_atom, float cutoff_squared) {
  uint atom = get_global_id(0), atoms = get_global_size(0);
  float4 self = positions[atom], force = 0;
  for (int j = 0; j < per_atom; ++j) {
    float4 other = positions[neighbours[j * atoms + atom]];
    float dx = self.x - other.x, dy = self.y - other.y, dz = self.z - other.z;
    float r2 = dx * dx + dy * dy + dz * dz + 0.1f;
    if (r2 < cutoff_squared) {
      float r2_inverse = 1 / r2, r6_inverse = r2_inverse * r2_inverse * r2_inverse;
      float scale = r2_inverse * r6_inverse * (1.5f * r6_inverse - 2);
      force.x += dx * scale;
      force.y += dy * scale;
      force.z += dz * scale;
    }
  }
  forces[atom] = force;
}
