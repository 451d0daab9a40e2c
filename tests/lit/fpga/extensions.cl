// RUN: weftc --fpga -Werror -c -emit-llvm %s | FileCheck %s
// RUN: weftc --fpga -Werror -DPIPES -c -emit-llvm %s | FileCheck %s --check-prefixes=CHECK,PIPES
#pragma OPENCL EXTENSION cl_intel_arbitrary_precision_integers : enable
#include "ihc_apint.h"

// CHECK: @inFunction.tile = internal addrspace(3) global [4 x i32]

// CHECK-LABEL: @product(
// CHECK: mul nsw i10
// CHECK: zext i3
long product(int10_t a, ap_int<(20 >> 1)> b, ap_uint<3> c) { return (long)(a * b) + c; }

// CHECK: define {{.*}}spir_func i32 @inFunction(
int inFunction(int i) {
  local int tile[4];
  tile[i] = i;
  return tile[0];
}

// CHECK-LABEL: @powers(
// CHECK: @_Z3powdd(double noundef 2.0{{.*}}, double noundef 2.8
// CHECK: @_Z3powff(
// CHECK: @_Z3powDv2_fS_(
float powers(float x, float2 v) { return pow(2, 28) + pow(x, 2) + pow(v, v).x; }

#ifdef PIPES
// PIPES: spir_kernel void @pass(target("spirv.Pipe", 0) %in, target("spirv.Pipe", 1) "weft.blocking" %out)
kernel void pass(read_only pipe int in, write_only pipe int __attribute__((blocking, depth(4))) out) {
  int blocking;
  if (read_pipe(in, &blocking) == 0) write_pipe(out, &blocking);
}
#endif
