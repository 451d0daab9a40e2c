// Debuggers and profilers can walk the stack through a kernel that was built without -g.
// RUN: weftc %s -S --target x86-64-v2 | FileCheck %s
// RUN: weftc %s -S --target aarch64 | FileCheck %s

// CHECK-LABEL: weft.kernel.k:
// CHECK: .cfi_startproc
// CHECK: .cfi_def_cfa
kernel void k(global float* x) { printf("%f\n", x[get_global_id(0)]); }
