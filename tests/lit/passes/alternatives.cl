// The schedules that tuning chooses among, on a product of matrices.
// DEFINE: %{run} = weftc %s --target=x86-64-v4

// RUN: %{run} --passes=simplify,normalise,choose-jam | FileCheck %s --check-prefix=CHOSEN
// CHOSEN: !"schedule.rows", i64 4
// RUN: %{run} --schedule=rows=2,width=16 --passes=choose-order,simplify,normalise,choose-jam,jam-rows | FileCheck %s --check-prefix=JAM
// JAM-LABEL: define {{.*}}.rows2(
// JAM: call void @__weft_give_up(
// JAM-COUNT-2: phi float
// JAM-COUNT-3: load float
// JAM-NOT: load float
// JAM-COUNT-2: store float

// RUN: %{run} --schedule=flat --variant=local=4x4 --passes=choose-order,flatten-rows | FileCheck %s --check-prefix=FLAT
// FLAT: [[ITEM:%.*]] = trunc {{.*}} %item to i32
// FLAT-NEXT: urem i32 [[ITEM]], 4

// RUN: %{run} --schedule=interchange --passes=choose-order,simplify,normalise,interchange-loops | FileCheck %s --check-prefix=TURN
// TURN: phi float
// TURN: call void @__weft_barrier()
// TURN: load float

// RUN: %{run} --schedule=prefetch,rows=1 --passes=simplify,normalise,drop-unused,simplify-entry,prefetch-columns | FileCheck %s --check-prefix=AHEAD
// AHEAD: call void @llvm.prefetch
// RUN: %{run} -emit-llvm | FileCheck %s --check-prefix=PLAIN
// PLAIN-NOT: llvm.prefetch

// RUN: %{run} --passes=simplify,normalise,propose-schedules -o %t.proposed.ll
// RUN: %{run} --passes=simplify,normalise,choose-widths -o %t.plain.ll
// RUN: not cmp -s %t.proposed.ll %t.plain.ll
// RUN: %{run} --list-schedules | FileCheck %s --check-prefix=LIST
// LIST: k: width={{[0-9]+}},along=0,rows=4
// LIST-DAG: {{^}}  rows=8
// LIST-DAG: {{^}}  prefetch
// RUN: %{run} --list-schedules --schedule=width=8,along=1,rows=1 | FileCheck %s --check-prefix=FORCED
// FORCED: k: width=8,along=1,rows=1
// RUN: not %{run} --schedule=width=3 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: '--schedule=width=3' needs some of width=N

// RUN: %{run} --schedule=along=1,width=16,gathers -DSKEW -emit-llvm | FileCheck %s --check-prefix=GATHER
// GATHER: masked.gather{{.*}} splat (i1 true)
// RUN: %{run} --schedule=along=1,width=16,no-gathers -DSKEW -emit-llvm | FileCheck %s --check-prefix=LOADS
// LOADS-NOT: masked.gather{{.*}} splat (i1 true)

kernel void k(global float* c, global const float* a, global const float* b, int n) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i >= n || j >= n) return;
  float sum = 0;
#ifdef SKEW
  for (int k = 0; k < n; ++k) sum += a[i * n + k * n];
#else
  for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
#endif
  c[i * n + j] = sum;
}
