// The passes that use the facts of a launch, and those that give addresses and roundings one form.
// DEFINE: %{run} = weftc %s --target=x86-64-v3

// RUN: %{run} -DROUND --passes=settle-rounding | FileCheck %s --check-prefix=FUSED --implicit-check-not='call float @llvm.fmuladd'
// FUSED: call float @llvm.fma.f32
// RUN: weftc %s -DROUND --target=x86-64-v2 --passes=settle-rounding | FileCheck %s --check-prefix=APART
// APART: [[PRODUCT:%.*]] = fmul float
// APART-NEXT: fadd float [[PRODUCT]]
// RUN: %{run} -DROUND -cl-fast-relaxed-math --passes=flush-denormals | FileCheck %s --check-prefix=FLUSH
// RUN: %{run} -DROUND -cl-denorms-are-zero --passes=flush-denormals | FileCheck %s --check-prefix=FLUSH
// FLUSH: or i32 {{.*}}, 32768
// FLUSH: call void @llvm.x86.sse.ldmxcsr
// FLUSH: call void @llvm.x86.sse.ldmxcsr
// FLUSH-NEXT: ret void
// RUN: %{run} -DROUND -emit-llvm | FileCheck %s --check-prefix=KEEP
// KEEP-NOT: ldmxcsr
#ifdef ROUND
kernel void k(global float* x, int n) { x[get_global_id(0)] = n * 0.1f + x[get_global_id(0)]; }
#endif

// RUN: %{run} -DSPARSE -emit-llvm | FileCheck %s --check-prefix=SPARSE --implicit-check-not=llvm.fma
// SPARSE: fmul
// SPARSE: fadd
#ifdef SPARSE
kernel void k(global float* y, global float* a, global float* x, global int* columns, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[k] * x[columns[k]];
  for (int k = 0; k < n; ++k) {
    int column = columns[k];
    float element = x[column];
    sum -= element * a[k];
  }
  *y = sum;
}
#endif

// RUN: %{run} -DCOPY --variant=arg2=77,arg1=arg0 --passes=fix-arguments | FileCheck %s --check-prefix=FIXED
// FIXED-LABEL: define {{.*}} @k(
// FIXED: getelementptr {{.*}} %to, i64 77
// RUN: not %{run} -DCOPY --variant=arg0=1 -o %t 2>&1 | FileCheck %s --check-prefix=NOT-INTEGER
// RUN: not %{run} -DCOPY --variant=arg9=1 -o %t 2>&1 | FileCheck %s --check-prefix=NOT-INTEGER
// NOT-INTEGER: of kernel 'k' is not an integer
// RUN: not %{run} -DCOPY --variant=arg0=arg1 -o %t 2>&1 | FileCheck %s --check-prefix=NOT-BUFFER
// NOT-BUFFER: is not a global pointer
#ifdef COPY
kernel void k(global int* to, global int* from, long n) { *to = from[n]; }
#endif

// RUN: %{run} -DWALK --passes=simplify,split-indices | FileCheck %s --check-prefix=INDEX
// INDEX-LABEL: define {{.*}} @k.item(
// INDEX: [[COUNTER:%.*]] = phi i32
// INDEX: [[WIDE:%.*]] = sext i32 [[COUNTER]] to i64
// INDEX-NEXT: getelementptr nusw float, ptr addrspace(1) %{{.*}}, i64 [[WIDE]]
// RUN: %{run} -DWALK --passes=simplify,hoist-invariants | FileCheck %s --check-prefix=HOIST
// HOIST-LABEL: define {{.*}} @k.item(
// HOIST: load float, ptr addrspace(1) %scale
// HOIST: phi i32
#ifdef WALK
kernel void k(global float* out, global float* a, global float* scale, int first, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[i * n + j + first] * *scale;
  out[i] = sum;
}
#endif

// RUN: %{run} -DSPREAD=64 --variant=local=64,global=4096 --passes=simplify,prefer-global-ids | FileCheck %s --check-prefix=GLOBAL
// GLOBAL-LABEL: define {{.*}} @k.item(
// GLOBAL: entry:
// GLOBAL-NOT: %group_id0
// GLOBAL: %global_id0
// GLOBAL-NOT: %group_id0
// GLOBAL: ret void
// RUN: %{run} -DSPREAD=65 --variant=local=64,global=4096 --passes=simplify,prefer-global-ids | FileCheck %s --check-prefix=GROUPS
// GROUPS-LABEL: define {{.*}} @k.item(
// GROUPS: entry:
// GROUPS: %group_id0
#ifdef SPREAD
kernel void k(global int* p, int n) { (p + n + (int)get_group_id(0) * SPREAD * 4)[(int)get_local_id(0) * 4] = 1; }
#endif

// RUN: %{run} -DCHAIN --passes=simplify,normalise,merge-accesses | FileCheck %s --check-prefix=MERGED
// MERGED: load <2 x i32>
// RUN: %{run} -DCHAIN --passes=simplify,normalise,merge-accesses,unmerge-accesses | FileCheck %s --check-prefix=SINGLE
// SINGLE-NOT: load <2 x i32>
#ifdef CHAIN
kernel void k(global int* x) {
  global int* row = x + get_global_id(0) * 1024;
  for (long i = 0; i < 1000; ++i) row[i + 2] = row[i] + row[i + 1];
}
#endif
