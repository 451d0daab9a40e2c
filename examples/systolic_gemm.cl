// C = A B' on a systolic array, in the dialect of Intel's FPGA SDK. Rows of A flow to the right and rows of B
// flow down, sixteen floats at a time, and each cell keeps one element of a tile of C.
#pragma OPENCL EXTENSION cl_intel_channels : enable

#ifndef SIDE
#define SIDE 8
#endif

typedef struct {
  float16 values;
  int ends_row;
} Packet;

channel Packet rightwards[SIDE][SIDE] __attribute__((depth(4)));
channel Packet downwards[SIDE][SIDE] __attribute__((depth(4)));
channel float results[SIDE][SIDE];

// Both matrices have `n` rows of `width` vectors, and SIDE divides `n`.
__attribute__((max_global_work_dim(0)))
kernel void feed_a(global const float16* restrict a, int n, int width) {
  for (int top = 0; top < n; top += SIDE)
    for (int left = 0; left < n; left += SIDE)
      for (int k = 0; k < width; ++k) {
#pragma unroll
        for (int row = 0; row < SIDE; ++row) {
          Packet packet = {a[(top + row) * width + k], k == width - 1};
          write_channel_intel(rightwards[row][0], packet);
        }
      }
}

__attribute__((max_global_work_dim(0)))
kernel void feed_b(global const float16* restrict b, int n, int width) {
  for (int top = 0; top < n; top += SIDE)
    for (int left = 0; left < n; left += SIDE)
      for (int k = 0; k < width; ++k) {
#pragma unroll
        for (int column = 0; column < SIDE; ++column) {
          Packet packet = {b[(left + column) * width + k], k == width - 1};
          write_channel_intel(downwards[0][column], packet);
        }
      }
}

__attribute__((autorun)) __attribute__((max_global_work_dim(0))) __attribute__((num_compute_units(SIDE, SIDE)))
kernel void cell(void) {
  int row = get_compute_id(0), column = get_compute_id(1);
  float16 sums = 0;
  Packet a, b;
  do {
    a = read_channel_intel(rightwards[row][column]);
    b = read_channel_intel(downwards[row][column]);
    if (column < SIDE - 1) write_channel_intel(rightwards[row][column + 1], a);
    if (row < SIDE - 1) write_channel_intel(downwards[row + 1][column], b);
    sums += __fpga_reg(a.values) * __fpga_reg(b.values);
  } while (!a.ends_row);
  float8 eight = sums.lo + sums.hi;
  write_channel_intel(results[row][column], dot(eight.lo + eight.hi, (float4)1));
}

__attribute__((max_global_work_dim(0)))
kernel void drain(global float* restrict c, int n, int width) {
  for (int top = 0; top < n; top += SIDE)
    for (int left = 0; left < n; left += SIDE) {
#pragma unroll
      for (int row = 0; row < SIDE; ++row) {
#pragma unroll
        for (int column = 0; column < SIDE; ++column)
          c[(top + row) * n + left + column] = read_channel_intel(results[row][column]);
      }
    }
}
