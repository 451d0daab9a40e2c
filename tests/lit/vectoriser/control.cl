// RUN: weftc %s --target=x86-64-v3 --remarks -o %t 2>&1 | FileCheck %s

kernel void escape(global int* out, global const float* in, int n) {
  int i = get_global_id(0);
  if (i >= n) return; // CHECK: :[[#@LINE]]: escape: branch: a guard, tested once for each vector
  int steps = 0;
  // CHECK: :[[#@LINE+1]]: escape: loop: runs until the last lane leaves
  for (float x = in[i]; x < 100; x = x * x + 1) ++steps;
  out[i] = steps;
}

// A loop that all lanes run alike stays a plain loop, even under a mask.
// CHECK: masked_loop: region 0: vectorised
// CHECK: masked_loop: branch: diverges
// CHECK-NOT: masked_loop: loop:
kernel void masked_loop(global float* out, global const float* in, int n) {
  int i = get_global_id(0);
  if (in[i] > 0)
    for (int k = 0; k < n; ++k) out[i] = out[i] * in[k] + 1;
}

// CHECK: lock: region 0: scalar, as a loop may wait for another work-item (line [[#@LINE+2]])
kernel void lock(global volatile int* taken, global int* total) {
  while (atomic_cmpxchg(taken, 0, 1) != 0) {}
  *total += get_global_id(0);
  atomic_xchg(taken, 0);
}

// Accesses that are written out for each lane make a short region large, so it has a masked body only.
// CHECK: many_stores: region 0: vectorised
kernel void many_stores(global short* out, int n) {
  int i = get_global_id(0);
  if (i >= n) return; // CHECK: :[[#@LINE]]: many_stores: branch: diverges, and runs under a mask
#pragma unroll
  for (short k = 0; k < 80; ++k) {
    short x = i * k;
    out[(i + k) * n] = (x * x + k) * x ^ (x * x >> 3);
  }
}
