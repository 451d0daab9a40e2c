kernel void row_scan(global float* out, global const float* in, int width) {
  int row = get_global_id(0);
  float sum = 0;
  for (int x = 0; x < width; ++x) out[row * width + x] = sum += in[row * width + x];
}
