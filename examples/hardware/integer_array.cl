// An 8 by 8 array that multiplies matrices of 4-bit integers. Each step takes a column of A and a row of B, and
// adds their products to a tile of C. A step that drains shifts the tile instead, and sends its first row.
//
// With -DBROADCAST each value goes to eight multipliers at once. Otherwise __fpga_reg hands it from one to the
// next, which shortens the wires and so raises the clock rate.
#pragma OPENCL EXTENSION cl_intel_channels : enable

#define SIDE 8

#ifdef BROADCAST
#define HAND_ON(value) (value)
#else
#define HAND_ON(value) __fpga_reg(value)
#endif

typedef struct {
  uchar a[SIDE], b[SIDE];
  uchar drains;
} Step;

typedef struct {
  ushort c[SIDE];
} Row;

channel Step steps __attribute__((io("steps.bin")));
channel Row rows __attribute__((io("rows.bin")));

__attribute__((autorun, max_global_work_dim(0)))
kernel void multiply(void) {
  ushort sums[SIDE + 1][SIDE] = {0};
  while (true) {
    Step step = read_channel_intel(steps);
    bool drains = step.drains & 1;
    Row row;
#pragma unroll
    for (int i = 0; i < SIDE; ++i) {
      row.c[i] = sums[0][i];
      step.a[i] &= 15;
      step.b[i] &= 15;
    }
#pragma unroll
    for (int i = 0; i < SIDE; ++i) {
#pragma unroll
      for (int j = 0; j < SIDE; ++j) {
        step.a[i] = HAND_ON(step.a[i]);
        step.b[j] = HAND_ON(step.b[j]);
        sums[i][j] = drains ? sums[i + 1][j] : sums[i][j] + step.a[i] * step.b[j];
      }
    }
    if (drains) write_channel_intel(rows, row);
  }
}
