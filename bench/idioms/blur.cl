// A square convolution whose edges are clamped.
kernel void blur(global float* out, global const float* in, constant float* weights, int radius, int width,
                 int height) {
  int x = get_global_id(0), y = get_global_id(1), tap = 0;
  float sum = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx)
      sum += weights[tap++] * in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
  out[y * width + x] = sum;
}
