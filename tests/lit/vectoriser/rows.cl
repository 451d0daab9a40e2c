// RUN: weftc %s --target=x86-64-v3 --remarks 2>&1 | FileCheck %s
// RUN: weftc %s --target=x86-64-v4 --remarks 2>&1 | FileCheck %s
// RUN: weftc %s --target=x86-64-v3 -S -o - | FileCheck %s --check-prefix=CODE
// RUN: weftc %s --target=x86-64-v3 --report | FileCheck %s --check-prefix=REPORT

// CHECK: ragged: region 0: scalar, by cost
kernel void ragged(global float* y, global const int* starts, global const int* at, global const float* x) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = starts[i]; k < starts[i + 1]; ++k) sum += x[at[k]];
  y[i] = sum;
}

// CHECK: ragged_arithmetic: region 0: vectorised
kernel void ragged_arithmetic(global float* y, global const int* starts, global const float* x) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = starts[i]; k < starts[i + 1]; ++k) sum += exp(x[k]);
  y[i] = sum;
}

// CHECK-NOT: any_order: loop: walks along rows
// CHECK: any_order: region 0: scalar, by cost
// CODE: vpmaxsd {{.*}}(%r{{.*}}), %ymm
kernel void any_order(global int* y, global const int* a, int n) {
  int i = get_global_id(0);
  int most = 0;
  for (int k = 0; k < n; ++k) most = max(most, a[i * n + k]);
  y[i] = most;
}

// CHECK: fixed_order: region 0: vectorised
kernel void fixed_order(global float* y, global const float* a, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[i * n + k];
  y[i] = sum;
}

// CHECK: written: region 0: scalar, by cost
kernel void written(global float* y, global const float* a, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; ++k) y[i * n + k] = sum += a[i * n + k];
}

// REPORT-LABEL: triples
// REPORT: distinct: runs if no two buffers overlap
kernel void triples(global uchar* out, global const uchar* in) {
  int i = get_global_id(0);
  for (int k = 0; k < 3; ++k) out[3 * i + k] = ~in[3 * i + k];
}
