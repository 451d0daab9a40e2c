kernel void segment_max(global int* out, global const int* starts, global const int* values) {
  int segment = get_global_id(0);
  int end = starts[segment + 1];
  int most = 0;
  for (int k = starts[segment]; k < end; ++k) most = max(most, values[k]);
  out[segment] = most;
}
