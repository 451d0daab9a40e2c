// RUN: weftc %s --target=x86-64-v3 -emit-llvm | FileCheck %s
// RUN: weftc %s --target=x86-64-v3 -emit-llvm --vectorize=off | FileCheck %s --check-prefix=OFF
// OFF-NOT: 8 x float>

// CHECK-LABEL: @weft.kernel.divide(
// CHECK: fdiv <{{[0-9]+}} x double>
kernel void divide(global int* a, global const int* b) { a[get_global_id(0)] /= b[get_global_id(0)]; }

// CHECK-LABEL: @weft.kernel.count(
// CHECK: @llvm.vector.reduce.add
// CHECK: atomicrmw add
kernel void count(global int* total, global const int* in) { atomic_add(total, in[get_global_id(0)]); }

// CHECK-LABEL: @weft.kernel.power(
// CHECK: call <8 x float> %{{[0-9]+}}(<8 x float>
kernel void power(global float* data) { data[get_global_id(0)] = tan(data[get_global_id(0)]); }

// CHECK-LABEL: @weft.kernel.root(
// CHECK: @llvm.x86.avx.rsqrt.ps.256
kernel void root(global float* data) { data[get_global_id(0)] = rsqrt(data[get_global_id(0)]); }
