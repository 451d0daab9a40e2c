// RUN: weftc %s --target=rtl --report | FileCheck %s
// RUN: weftc %s --target=fpga --report --reorder-sums | FileCheck %s --check-prefix=RELAXED
// RUN: weftc %s --target=fpga --report=json | FileCheck %s --check-prefix=JSON

// CHECK-LABEL: kernel sum,
// CHECK: Built for arria10 at 240 MHz
// CHECK: :[[@LINE+9]]: interval {{[2-9]}}, depth {{[0-9]+}}; 'total' is computed from its earlier value, through the fadd at line [[@LINE+9]]
// RELAXED-LABEL: kernel sum,
// RELAXED: :[[@LINE+7]]: interval 1,
// JSON: "form": "pipelined",
// JSON: "limit": {
// JSON-NEXT: "kind": "data",
// JSON-NEXT: "name": "total",
kernel void sum(global const float* restrict in, global float* restrict out, int n) {
  float total = 0;
  for (int i = 0; i < n; ++i) total += in[i];
  *out = total;
}

// A shift register of partial sums hides the adder, and sixteen integer additions need no turn of their own.
// CHECK-LABEL: kernel partial_sums,
// CHECK: :[[@LINE+4]]: interval 1,
kernel void partial_sums(global const float* restrict in, global float* restrict out, int n) {
  float sums[9] = {0};
  int count = 0;
  for (int i = 0; i < n; ++i) {
    sums[8] = sums[0] + in[16 * i];
#pragma unroll
    for (int k = 0; k < 8; ++k) sums[k] = sums[k + 1];
#pragma unroll
    for (int k = 0; k < 16; ++k)
      if (in[16 * i + k] > 0) count += k;
  }
  *out = sums[0] + count;
}

// CHECK-LABEL: kernel aliased,
// CHECK: :[[@LINE+3]]: interval {{[0-9][0-9]}}, {{.*}} the load of 'in' at line [[@LINE+3]] waits for the store of 'out' at line [[@LINE+3]] of the iteration before
// CHECK: :[[@LINE+4]]: interval 1,
kernel void aliased(global int* in, global int* out, int n) {
  for (int i = 0; i < n; ++i) out[i] = in[i];
#pragma ivdep
  for (int i = 0; i < n; ++i) out[i] = in[i];
}

// CHECK-LABEL: kernel nests,
// CHECK: :[[@LINE+5]]: interval 1, depth {{[0-9]+}}, in one pipeline with its nest
// CHECK: :[[@LINE+5]]: interval 1, depth {{[0-9]+}}, in one pipeline with its nest
// CHECK: :[[@LINE+5]]: it runs its inner loops one invocation at a time; as one pipeline, its interval would be
// CHECK: :[[@LINE+6]]: interval 3,
kernel void nests(global int* restrict out, global const int* restrict ends, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < 3; ++j) out[i * n + j] = i;
  for (int i = 0; i < n; ++i)
#pragma ii 3
    for (int j = 0, end = ends[i]; j < end; ++j) out[j] = i;
}

// Other work-items fill the adder.
// CHECK-LABEL: kernel rows,
// CHECK: 2 work-items run side by side
// CHECK: the loop over work-items: interval 1,
// CHECK-NOT: the loop over work-items: interval {{[2-9]}}
// CHECK: store 'out': 64 bits
__attribute__((reqd_work_group_size(64, 1, 1), num_simd_work_items(2)))
kernel void rows(global const float* restrict in, global float* restrict out, int n) {
  float total = 0;
  for (int i = 0; i < n; ++i) total += in[i * 64 + get_local_id(0)];
  out[get_global_id(0)] = total;
}
