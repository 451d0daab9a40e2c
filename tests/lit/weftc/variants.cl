// RUN: weftc %s --target=x86-64-v3 -S | FileCheck %s --check-prefix=GENERAL
// RUN: weftc %s --target=x86-64-v3 -S --variant=stream | FileCheck %s
// RUN: not weftc %s --variant=local=0 2>&1 | FileCheck %s --check-prefix=BAD
// GENERAL-NOT: movnt
// BAD: needs general, or some of

// CHECK-LABEL: weft.kernel.copy:
// CHECK: vmovnt
kernel void copy(global float* out, global const float* in) { out[get_global_id(0)] = in[get_global_id(0)]; }

// CHECK-LABEL: weft.kernel.update:
// CHECK-NOT: movnt
kernel void update(global float* data) { data[get_global_id(0)] += 1; }
