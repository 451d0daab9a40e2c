kernel void chunk_map(global float* out, global const float* in, int length) {
  int start = get_global_id(0) * length;
  for (int k = start; k < start + length; ++k) out[k] = 3 * in[k] + 1;
}
