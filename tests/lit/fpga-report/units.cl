// RUN: weftc %s --target fpga --report | FileCheck %s
// RUN: weftc %s --target fpga --report -DINDEX=uint | FileCheck %s
// RUN: weftc %s --target fpga --report -DINDEX=size_t -DQUALIFIER=restrict | FileCheck %s
// CHECK: This report is of the hardware that Weft builds, which is not aoc's.
#ifndef INDEX
#define INDEX int
#endif
#ifndef QUALIFIER
#define QUALIFIER
#endif

// CHECK-LABEL: kernel vector, for fpga (NDRange)
// CHECK: load 'in': consecutive, 512 bits, burst-coalesced{{( \(may be prefetching\))?}}; a vector of 16
kernel void vector(global const float* QUALIFIER in, global float16* out) {
  INDEX i = get_global_id(0);
  out[i] = vload16(i, in);
}

// CHECK-LABEL: kernel unrolled, for fpga (single work-item)
// CHECK: load 'in': consecutive, 512 bits, burst-coalesced{{( \(may be prefetching\))?}}; 16 neighbouring
kernel void unrolled(global const float* QUALIFIER in, global float* out, int n) {
  for (INDEX i = 0; i < n; ++i) {
    float sum = 0;
#pragma unroll
    for (INDEX j = 0; j < 16; ++j) sum += in[i * 16 + j];
    out[i] = sum;
  }
}

// CHECK-LABEL: kernel subscripts,
// CHECK: load 'in': uniform, 512 bits, burst-coalesced non-aligned; 16 neighbouring
#define FOUR(k) in[i + k] + in[i + k + 1] + in[i + k + 2] + in[i + k + 3]
kernel void subscripts(global const float* QUALIFIER in, global float* out, int n) {
  INDEX i = n;
  *out = FOUR(12) + FOUR(0) + FOUR(4) + FOUR(8);
}

// CHECK-LABEL: kernel partial,
// CHECK-NEXT: No problems
// CHECK-NEXT: Load/store units:
// CHECK-NEXT: store 'out': consecutive, 512 bits, burst-coalesced; 16 neighbouring
// CHECK-NEXT: load 'in': consecutive, 512 bits, burst-coalesced (may be prefetching); 16 neighbouring
// CHECK-NEXT: Loops:
// CHECK-NEXT: no constant trip count, unrolled 16 times
kernel void partial(global const float* restrict in, global float* restrict out, int n) {
  __attribute__((opencl_unroll_hint(16))) for (INDEX i = 0; i < n; ++i) out[i] = 2 * in[i];
}

// CHECK-LABEL: kernel simd, for fpga (NDRange, 8 SIMD work-items)
// CHECK-DAG: store 'out': consecutive, 256 bits, burst-coalesced;
// CHECK-DAG: load 'in' (8 times): strided, 32 bits, {{.*}} a gap of 4 bytes
// CHECK-DAG: load 'scale': uniform, 32 bits, burst-coalesced (may be cached)
__attribute__((reqd_work_group_size(64, 1, 1), num_simd_work_items(8))) kernel void
simd(global const float* in, global const float* scale, global float* out) {
  INDEX i = get_global_id(0);
  out[i] = in[2 * i] * *scale;
}

// CHECK-LABEL: kernel aliased,
// CHECK: possible aliasing: load 'in', 32 bits: {{.*}} with the store of 'out' at line [[#@LINE+4]] (4 times)
// CHECK: Remedy: Declare the pointers 'restrict'
kernel void aliased(global const float* in, global float* out) {
#pragma unroll
  for (INDEX i = 0; i < 4; ++i) out[i] = in[i];
}

// CHECK-LABEL: kernel refused,
// CHECK: Load/store units:
// CHECK-DAG: load 'rows' (3 times): {{.*}} 32 bits{{.*}} is not a constant
// CHECK-DAG: load 'table' (3 times): {{.*}} 32 bits{{.*}} an index depends on data
// CHECK-DAG: load 'index': uniform, 128 bits{{.*}} 96 bits round up
// CHECK-DAG: load 'ring' (3 times): {{.*}} is not a constant
// CHECK: load 'parted': {{.*}} a loop, a barrier or a fence lies between
// CHECK: load 'asked': uniform, 32 bits, prefetching; {{.*}}asks for another unit; __prefetching_load asks
// CHECK: store 'out': uniform, 32 bits, burst-coalesced write-ack
// CHECK: store 'counter': uniform, 32 bits, atomic
kernel void refused(global float* rows, global float* table, global int* index, global float* ring,
                    global float* parted, global float* asked, global float* out, global int* counter, int n) {
  float sum = 0;
#pragma unroll
  for (INDEX i = 0; i < 3; ++i) sum += rows[i * n] + table[index[i]] + ring[(uchar)(n + i)];
  sum += parted[0];
  barrier(CLK_GLOBAL_MEM_FENCE);
  sum += parted[1] + asked[1];
  sum += __prefetching_load(asked);
  out[0] = sum;
  atomic_add(counter, index[n]);
}
