// RUN: weftc %s --target fpga --report | FileCheck %s

// CHECK-LABEL: kernel carried,
// CHECK: Loops:
kernel void carried(global float* restrict a, global float* restrict b, global int* restrict at, int n) {
  float sum = 0;
  // CHECK-NEXT: :[[#@LINE+2]]: 100 iterations, not unrolled
  // CHECK-NEXT: data dependence: 'sum' is computed from its earlier value, by floating-point arithmetic
  for (int i = 0; i < 100; ++i) sum += a[i];
  // CHECK-NEXT: :[[#@LINE+2]]: no constant trip count, not unrolled
  // CHECK-NEXT: memory dependence: the load of 'a' {{.*}} stored 3 iterations earlier
  for (int i = 3; i < n; ++i) a[i] = a[i - 3] + sum;
  // CHECK-NEXT: :[[#@LINE+1]]: no constant trip count, not unrolled
  for (int i = 0; i < n; ++i) b[i] += b[i + 1];
  // CHECK-NEXT: :[[#@LINE+3]]: no constant trip count, not unrolled; #pragma ivdep
  // CHECK-NEXT: memory dependence, which ivdep rules out: the load of 'b'
#pragma ivdep
  for (int i = 0; i < n; ++i) b[at[i]] += 1;
  // CHECK-NEXT: :[[#@LINE+2]]: no constant trip count, not unrolled, as its trip count is not a constant
#pragma unroll
  for (int i = 0; i < n; ++i) at[i] = i;
  // CHECK-NEXT: :[[#@LINE+2]]: 10000000 iterations, not unrolled, as the kernel would grow too large
#pragma unroll
  for (int i = 0; i < 10000000; ++i) a[i] = 0;
  // CHECK-NEXT: :[[#@LINE+2]]: 30 iterations, unrolled 4 times
#pragma unroll 4
  for (int i = 0; i < 30; ++i) b[i] = 0;
}

// CHECK-LABEL: kernel triangle,
// CHECK: store 'out': uniform, 256 bits{{.*}} 6 neighbouring accesses
// CHECK: 3 iterations, fully unrolled
kernel void triangle(global int* out) {
#pragma unroll
  for (int i = 1; i <= 3; ++i)
#pragma unroll
    for (int j = 0; j < i; ++j) *out++ = j;
}

// CHECK-LABEL: kernel memories,
// CHECK: On-chip memories:
// CHECK-DAG: local 'tile': 256 bytes; 1 load unit and 1 store unit
// CHECK-DAG: local 'given': the host sets its size; 1 load unit and 0 store units
// CHECK-DAG: private 'own': 128 bytes; 1 load unit and 1 store unit
kernel void memories(global float* data, local float* given, int n) {
  local float tile[64];
  float own[32];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 32; ++i) own[i] = tile[2 * i] + tile[2 * i + 1];
  data[get_global_id(0)] = own[n] + given[n];
}

// A long shift register is reported without being copied, and does not part the accesses around it.
// CHECK-LABEL: kernel delay,
// CHECK: load 'in': consecutive, 64 bits
// CHECK: the array 'line' may carry values
// CHECK-NEXT: 999999 iterations, fully unrolled
// CHECK-NOT: On-chip memories
kernel void delay(global const float* restrict in, global float* restrict out, int n) {
  float line[1000000];
  for (int i = 0; i < n; ++i) {
    float first = in[2 * i];
#pragma unroll
    for (int j = 999999; j > 0; --j) line[j] = line[j - 1];
    line[0] = first + in[2 * i + 1];
    out[i] = line[999999];
  }
}
