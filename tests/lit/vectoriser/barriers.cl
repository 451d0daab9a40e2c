// RUN: weftc %s --target=x86-64-v3 --remarks -o %t 2>&1 | FileCheck %s

// Ids are computed again, the counters are shared, and only the sum is kept for each work-item. The address
// that advances with the loop is still known to be consecutive.
// CHECK: tiles: barrier: values kept: 1 for each work-item
// CHECK-NOT: gather
kernel void tiles(global float* out, global const float* in, local float* tile, int rounds) {
  int lane = get_local_id(0), width = get_local_size(0);
  global const float* next = in + lane;
  float sum = 0;
  for (int round = 0; round < rounds; ++round, next += width) {
    tile[lane] = *next;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += tile[width - 1 - lane];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}

// CHECK: table: private memory: 256 bytes, interleaved across work-items, kept across barriers
kernel void table(global int* data, int n) {
  int own[64];
  for (int k = 0; k < n; ++k) own[k] = data[get_global_id(0)] + k;
  barrier(CLK_GLOBAL_MEM_FENCE);
  data[get_global_id(0)] = own[n / 2];
}
