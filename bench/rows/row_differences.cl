kernel void row_differences(global uint* out, global const uchar* a, global const uchar* b, int width) {
  int row = get_global_id(0);
  uint sum = 0;
  for (int x = 0; x < width; ++x) sum += abs_diff(a[row * width + x], b[row * width + x]);
  out[row] = sum;
}
