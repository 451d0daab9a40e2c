kernel void segment_exp(global float* out, global const int* starts, global const float* values) {
  int segment = get_global_id(0);
  float sum = 0;
  for (int k = starts[segment]; k < starts[segment + 1]; ++k) sum += exp(values[k]);
  out[segment] = sum;
}
