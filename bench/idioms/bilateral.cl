// An edge-preserving 5 x 5 filter. The input has a border of two pixels.
kernel void bilateral(global float* out, global const float* in, float space_scale, float range_scale) {
  int x = get_global_id(0), y = get_global_id(1), pitch = get_global_size(0) + 4;
  float centre = in[(y + 2) * pitch + x + 2], sum = 0, total = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      float value = in[(y + 2 + dy) * pitch + x + 2 + dx], step = value - centre;
      float weight = exp(-(dx * dx + dy * dy) * space_scale - step * step * range_scale);
      sum += weight * value;
      total += weight;
    }
  }
  out[y * get_global_size(0) + x] = sum / total;
}
