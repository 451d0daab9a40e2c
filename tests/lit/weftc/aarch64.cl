// RUN: weftc %s -S --target=aarch64:neoverse-n1 | FileCheck %s --check-prefixes=CHECK,N1
// RUN: weftc %s -S --target=aarch64:cortex-a53 | FileCheck %s --check-prefixes=CHECK,A53
// RUN: weftc %s -S --target=aarch64 | FileCheck %s --check-prefixes=CHECK,A53
// RUN: weftc %s --target=aarch64 -cl-opt-disable -g -o %t

// A CPU's name alone brings no SVE.
// RUN: weftc %s -S --target=aarch64:neoverse-v1 | FileCheck %s --check-prefixes=CHECK,N1 \
// RUN:   --implicit-check-not='{{ptrue|z[0-9]+\.[bhsd]}}'

// RUN: not weftc %s -S --target=aarch64:pentium 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown AArch64 CPU 'pentium'
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// CHECK-LABEL: weft.kernel.floats:
// CHECK: fmla v{{[0-9]+}}.4s
kernel void floats(global float* a, global const float* b) {
  size_t i = get_global_id(0);
  a[i] = a[i] * b[i] + 1;
}

// CHECK-LABEL: weft.kernel.halves:
// N1-NOT: fcvtl
// N1: fmla v{{[0-9]+}}.8h
// N1-NOT: fcvtl
// A53-NOT: fmla v{{[0-9]+}}.8h
// A53: fcvtl
// A53: fmla v{{[0-9]+}}.4s
// A53: fcvtn
// A53-NOT: fmla v{{[0-9]+}}.8h
kernel void halves(global half2* a, global const half2* b) {
  size_t i = get_global_id(0);
  a[i] = a[i] * b[i] + (half2)1;
}

// CHECK-LABEL: weft.kernel.count:
// N1: ldadd
// A53: ld{{a?}}xr
kernel void count(global int* counter) { atomic_inc(counter); }

// The last of these go on the stack.
__attribute__((noinline)) float3 sum(float3 a, float3 b, float3 c, float3 d, float3 e, float3 f, float3 g, float3 h,
                                     float3 i) {
  return a + b + c + d + e + f + g + h + i.xxx;
}
// CHECK-LABEL: weft.kernel.triples:
kernel void triples(global float3* p) { p[0] = sum(p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9]); }
