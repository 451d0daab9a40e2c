// An 8 by 8 array of multipliers. Each step takes a column of A and a row of B, and adds their products to a
// tile of C; the tile before leaves meanwhile, a row at a time. A tile needs at least 8 steps.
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
  uchar starts_tile;
} Step;

typedef struct {
  ushort c[SIDE];
} Row;

channel Step steps __attribute__((io("steps.bin")));
channel Row rows __attribute__((io("rows.bin")));

__attribute__((autorun, max_global_work_dim(0)))
kernel void multiply(void) {
  ushort sums[SIDE][SIDE] = {0}, leaving[SIDE][SIDE] = {0};
  while (true) {
    Step step = read_channel_intel(steps);
    bool starts = step.starts_tile & 1;
    Row row;
#pragma unroll
    for (int i = 0; i < SIDE; ++i) {
#pragma unroll
      for (int j = 0; j < SIDE; ++j) {
        step.a[i] = HAND_ON(step.a[i]);
        step.b[j] = HAND_ON(step.b[j]);
        leaving[i][j] = starts ? sums[i][j] : i + 1 < SIDE ? leaving[i + 1][j] : 0;
        sums[i][j] = (starts ? 0 : sums[i][j]) + step.a[i] * step.b[j];
        row.c[j] = leaving[0][j];
      }
    }
    write_channel_intel(rows, row);
  }
}
