// RUN: weftc %s --target=rtl --report | FileCheck %s
// RUN: weftc %s --target=rtl -o - | FileCheck %s --check-prefix=VERILOG
// RUN: weftc %s --target=fpga -c -emit-llvm | FileCheck %s --check-prefix=IR

// CHECK-LABEL: kernel banked,
// CHECK: :[[@LINE+10]]: interval 2, {{.*}} the load of 'tile' {{.*}} waits for the store of 'tile'
// CHECK: :[[@LINE+15]]: interval 2, {{.*}} take turns at one port
// CHECK-DAG: 'tile': 3 banks of 128 words of 32 bits
// CHECK-DAG: 'line': 4 banks of 64 words of 32 bits, with a copy for each of 2 reads
// IR: !{!"numbanks", i32 4}
kernel void banked(global int* restrict out, int n) {
  local int tile[2][64][3];
  local int __attribute__((numbanks(4))) line[256];
  // A subscript of one bit chooses between two buffers.
  bool side = false;
  for (int i = 0; i < n; ++i, side = !side) {
#pragma unroll
    for (int k = 0; k < 3; ++k) tile[side][i & 63][k] = tile[!side][n & 63][k] + i;
    vstore2((int2)i, 0, line + (i & 127));
    out[i] = tile[side][3][0];
  }
  for (int i = 0; i < n; ++i) line[i & 255] = line[n & 255] = i;
  out[0] = line[n & 63] + line[out[1] & 63] + tile[0][n & 63][1] + tile[0][n & 63][2];
}

// CHECK-LABEL: kernel window,
// CHECK: :[[@LINE+4]]: interval 1,
// CHECK-COUNT-2: 'rows': 1 bank of {{99[0-9][0-9]}} words of 8 bits
kernel void window(global const uchar* restrict in, global uchar* restrict out, int n) {
  uchar rows[20003] = {0};
  for (int i = 0; i < n; ++i) {
#pragma unroll
    for (int k = 20002; k > 0; --k) rows[k] = rows[k - 1];
    rows[0] = in[i];
    out[i] = rows[1] + rows[10001] + rows[20001];
  }
}

// Two registers of one value stay two, and a struct has one for each member.
// VERILOG: module kernel_held
// VERILOG-COUNT-4: weft_register #(
// VERILOG-NOT: weft_register #(
typedef struct {
  float real;
  short part;
} Pair;
kernel void held(global float* out, float x, short y) {
  Pair pair = {x, y};
  pair = __fpga_reg(pair);
  *out = __fpga_reg(x) * __fpga_reg(x) + pair.real * pair.part;
}

// Copies whose ids only choose channels share a module.
// VERILOG: module kernel_relay
// VERILOG-NOT: module kernel_relay
// VERILOG-COUNT-3: kernel_relay_{{[0-9]+}} k_relay_
channel int links[4];
__attribute__((autorun, max_global_work_dim(0), num_compute_units(3))) kernel void relay(void) {
  write_channel_intel(links[get_compute_id(0) + 1], read_channel_intel(links[get_compute_id(0)]));
}

// A pointer into a table still leads there after a barrier, though a buffer shares its address space.
// CHECK-LABEL: kernel looked_up,
// CHECK: 'table': 1 bank
constant int table[40] = {3, 1, 4, 1, 5, 9, 2, 6};
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void looked_up(global int* data, constant int* more) {
  constant int* entry = table + data[get_local_id(0)];
  barrier(CLK_GLOBAL_MEM_FENCE);
  data[get_local_id(0) ^ 1] = *entry + *more;
}

// A column that is loaded whole and stored in pieces has a bank for each piece.
// CHECK-LABEL: kernel pieces,
// CHECK: :[[@LINE+3]]: interval 1,
kernel void pieces(global int4* restrict out, int n) {
  local int4 columns[64][2];
  for (int i = 0; i < n; ++i) {
#pragma unroll
    for (int k = 0; k < 8; ++k) ((local int*)&columns[i & 63][k / 4])[k % 4] = i * k;
  }
  out[0] = columns[n & 63][0];
  out[1] = columns[n >> 8 & 63][1];
}
