// A GPU's rounding is settled before variants part.
// DEFINE: %{run} = weftc %s --target=nvptx:sm_90

// RUN: %{run} --passes=simplify,settle-maths | FileCheck %s --check-prefix=STRICT
// STRICT-LABEL: define {{.*}} @sums.item(
// STRICT: call float @llvm.fma.f32
// STRICT: fmul float
// STRICT: fsub float
// RUN: %{run} -cl-fast-relaxed-math --passes=simplify,settle-maths | FileCheck %s --check-prefix=RELAXED --implicit-check-not=' fast '
// RELAXED-LABEL: define {{.*}} @sums.item(
// RELAXED-COUNT-2: call float @llvm.fma.f32
kernel void sums(global float* x, float a, float b, float c) {
  x[0] = a * b + c;
  float product = b * c;
  x[2] = a - product;
}

// RUN: %{run} --passes=simplify,shorten-truncations | FileCheck %s --check-prefix=WHOLE
// WHOLE-LABEL: define {{.*}} @whole.item(
// WHOLE: call double @llvm.nvvm.add.rz.d
// WHOLE: [[PART:%[0-9]+]] = call float @llvm.trunc.f32
// WHOLE: fadd float [[PART]], 0.0
kernel void whole(global double* x, global float* y) {
  *x = (int)*x;
  *y = (int)*y;
}

// The variant divides as the general code does, though it knows the divisor.
// RUN: %{run} --variant=kernel=mean,arg1=7 -S -o - | FileCheck %s --check-prefix=KNOWN
// KNOWN: %dynamic_smem_size
// KNOWN: div.full.f32 %r{{[0-9]+}}, %r{{[0-9]+}}, %r{{[0-9]+}};
// RUN: %{run} --passes=simplify,shorten-divisions,hide-constants | FileCheck %s --check-prefix=OPEN
// OPEN-NOT: dynamic_smem_size
kernel void mean(global float* x, int n) { x[n] /= n; }

// RUN: weftc %s --target=amdgcn:gfx1100 -DROOT --passes=lower-approximations,fence-approximations | FileCheck %s --check-prefix=FENCED
// FENCED: [[HIDDEN:%[a-z0-9.]+]] = call float @llvm.arithmetic.fence.f32(
// FENCED-NEXT: call {{.*}}float @llvm.{{.*}}(float [[HIDDEN]])
#ifdef ROOT
kernel void root(global float* x, float a) { *x = native_rsqrt(a); }
#endif

// RUN: %{run} -S -o - -DWAVES | FileCheck %s --check-prefix=ACCURATE
// ACCURATE-NOT: sin.approx
// RUN: %{run} -S -o - -DWAVES -cl-fast-relaxed-math | FileCheck %s --check-prefix=COARSE --implicit-check-not=call
// COARSE-DAG: sin.approx
// COARSE-DAG: cos.approx
// COARSE-DAG: lg2.approx.ftz
#ifdef WAVES
kernel void waves(global float2* x) { x[0] = pow(sincos(x[0], &x[1]), x[2]); }
#endif
