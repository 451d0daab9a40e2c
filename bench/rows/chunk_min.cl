kernel void chunk_min(global int* out, global const int* in, int length) {
  int chunk = get_global_id(0);
  int least = INT_MAX;
  for (int k = 0; k < length; ++k) least = min(least, in[chunk * length + k]);
  out[chunk] = least;
}
