// Packets pass through five kernels, of which the middle three are autorun.
#pragma OPENCL EXTENSION cl_intel_channels : enable

channel int links[4];

__attribute__((max_global_work_dim(0)))
kernel void source(global const int* restrict in, int count) {
  for (int i = 0; i < count; ++i) write_channel_intel(links[0], in[i]);
}

__attribute__((autorun)) __attribute__((max_global_work_dim(0))) __attribute__((num_compute_units(3)))
kernel void stage(void) {
  int place = get_compute_id(0);
  for (;;) write_channel_intel(links[place + 1], 2 * read_channel_intel(links[place]) + place);
}

__attribute__((max_global_work_dim(0)))
kernel void sink(global int* restrict out, int count) {
  for (int i = 0; i < count; ++i) out[i] = read_channel_intel(links[3]);
}
