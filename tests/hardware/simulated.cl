#pragma OPENCL EXTENSION cl_intel_channels : enable

#define READER(name, qualifier)                                                                              \
  kernel void name(global qualifier float* restrict in, global uint* restrict out, int n) {                  \
    uint bits = 0;                                                                                           \
    for (int i = 0; i < n; ++i) {                                                                            \
      _Pragma("unroll") for (int k = 0; k < 16; ++k) bits ^= as_uint(in[16 * i + k]);                        \
    }                                                                                                        \
    *out = bits;                                                                                             \
  }
READER(plain_reader, const)
READER(volatile_reader, volatile)

// Once the taps are on the chip, each output takes one pass over them.
kernel void fir(global const int* restrict in, global int* restrict out, int n) {
  int taps[1000], samples[1024];
  for (int i = 0; i < 1000; ++i) taps[i] = in[i];
  for (int i = 0; i < 1024; ++i) samples[i] = in[1000 + i];
  for (int t = 0; t < n; ++t) {
    int sum = 0;
    for (int i = 0; i < 1000; ++i) sum += taps[i] * samples[t + i];
    out[t] = sum;
  }
}

kernel void sum(global const float* restrict in, global float* restrict out, int n) {
  float total = 0;
  for (int i = 0; i < n; ++i) total += in[i];
  *out = total;
}

kernel void chase(global const int* restrict in, global int* restrict out, int n) {
  int at = 0;
  for (int i = 0; i < n; ++i) at = in[at];
  *out = at;
}

kernel void may_alias(global int* in, global int* out, int n) {
  for (int i = 0; i < n; ++i) out[i] = in[i] + 1;
}

kernel void histogram(global const int* restrict in, global int* restrict out, int n) {
  int counts[32] = {0};
  for (int i = 0; i < n; ++i) ++counts[in[i] & 31];
  *out = counts[n & 31];
}

channel int ping;
kernel void waiter(global int* in, global int* out, int n) { *out = read_channel_intel(ping); }
kernel void sender(global int* in, global int* out, int n) { write_channel_intel(ping, n); }

channel short input __attribute__((io("input.bin")));
channel int output __attribute__((io("output.bin")));
kernel void squares(global int* in, global int* out, int n) {
  for (int i = 0; i < n; ++i) {
    int value = read_channel_intel(input);
    write_channel_intel(output, value * value);
  }
}

typedef struct {
  char scale;
  int offset;
} Settings;

kernel void mirror(global int* data, __attribute__((local_mem_size(256))) local int* tile, Settings settings) {
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] * settings.scale + settings.offset;
}
