// RUN: weftc %s --target=x86-64-v4 -S | FileCheck %s

// CHECK-LABEL: weft.kernel.scale:
// CHECK: vfmadd{{.*}}zmm
kernel void scale(global float* x, float a) { x[get_global_id(0)] = a * x[get_global_id(0)] + 1; }
