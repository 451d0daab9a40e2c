// RUN: weftc %s -S --target=aarch64:neoverse-v2:sve128 | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: weftc %s -S --target=aarch64:neoverse-v1:sve256 | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: weftc %s -S --target=aarch64:sve512 | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: weftc %s --target=aarch64:a64fx:sve512 -cl-opt-disable -g -o %t

// RUN: weftc %s --report --target=aarch64:a64fx:sve512 | FileCheck %s --check-prefix=REPORT
// REPORT: kernel floats, for aarch64:a64fx:sve512
// REPORT: a masked body of 16 lanes

// RUN: not weftc %s -S --target=aarch64:cortex-a53:sve256 2>&1 | FileCheck %s --check-prefix=LACKING
// LACKING: cortex-a53 has no SVE
// RUN: not weftc %s -S --target=aarch64:neoverse-v1:sve384 2>&1 | FileCheck %s --check-prefix=LENGTH
// LENGTH: unknown length of SVE register 'sve384'

// CHECK-LABEL: weft.kernel.floats:
// NARROW: fmla v{{[0-9]+}}.4s
// WIDE: {{fmla|fmad}} z{{[0-9]+}}.s
kernel void floats(global float* a, global const float* b) {
  size_t i = get_global_id(0);
  a[i] = a[i] * b[i] + 1;
}

// Even bytes are stored under a predicate, with no branch for each lane.
// CHECK-LABEL: weft.kernel.some_bytes:
// CHECK-NOT: strb
// CHECK: st1b { z{{[0-9]+}}.b }, p
// CHECK-NOT: strb
kernel void some_bytes(global uchar* a) {
  size_t i = get_global_id(0);
  if (a[i] > 3) a[i] *= 5;
}

// CHECK-LABEL: weft.kernel.look_up:
// WIDE: ld1w { z{{[0-9]+}}.s }, p{{[0-9]+}}/z, [x{{[0-9]+}}, z{{[0-9]+}}.s, sxtw #2]
kernel void look_up(global float* a, global const float* table, global const int* index) {
  size_t i = get_global_id(0);
  a[i] = table[index[i]];
}

// A loop that LLVM vectorises has a fixed length too.
// CHECK-LABEL: weft.kernel.row:
// CHECK-NOT: {{cnt[bhwd] x|whilelo}}
kernel void row(global int* a, int n) {
  for (int k = 0; k < n; ++k) a[get_global_id(0) * n + k] += k;
}

// LLVM 22 crashes on these two unless they are rewritten.
// CHECK-LABEL: weft.kernel.awkward:
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void awkward(global half8* flags, global const int8* a, global half* pairs, global const uchar* bytes) {
  flags[0] = convert_half8(convert_uchar8(-(a[0] < 64)));
  pairs[0] += as_half((uchar2)bytes[0]);
}
