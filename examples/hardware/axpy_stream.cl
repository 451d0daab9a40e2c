// a * x + y, for one pair in each cycle. In hardware the io channels are AXI4-Stream ports.
#pragma OPENCL EXTENSION cl_intel_channels : enable

channel float xs __attribute__((io("xs.bin")));
channel float ys __attribute__((io("ys.bin")));
channel float results __attribute__((io("results.bin")));

kernel void axpy(float a, int n) {
  for (int i = 0; i < n; ++i) write_channel_intel(results, a * read_channel_intel(xs) + read_channel_intel(ys));
}
