// RUN: weftc %s -c -emit-llvm | FileCheck %s --implicit-check-not='{{!tbaa|optnone|noinline}}'
// RUN: weftc %s -c -emit-llvm -cl-opt-disable | FileCheck %s --implicit-check-not='{{!tbaa|optnone|noinline}}'
// RUN: weftc %s -c -emit-llvm -cl-fast-relaxed-math | FileCheck %s --check-prefix=FAST
// RUN: weftc %s -c -emit-llvm -cl-single-precision-constant | FileCheck %s --check-prefix=SINGLE

// CHECK: target triple = "spir64
// CHECK: define {{.*}}spir_kernel void @k(
// CHECK: call float @llvm.fmuladd.f32({{.*}}!dbg
// CHECK: fmul double
// FAST: fmul fast
// SINGLE-NOT: double
kernel void k(global float* p) {
  p[0] = p[1] * p[2] + p[3];
  p[4] *= 0.1;
}
