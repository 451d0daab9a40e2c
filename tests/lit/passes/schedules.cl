// Choosers leave their choice in the kernel's metadata, and the pass that follows applies it.
// DEFINE: %{run} = weftc %s --target=x86-64-v3

// RUN: %{run} -DCOLUMNS --passes=simplify,choose-rows | FileCheck %s --check-prefix=ROWS
// ROWS: "schedule.dimension", i64 1, !"schedule.fusesGroups", i64 1
// RUN: %{run} -DCOLUMNS --passes=simplify,choose-widths | FileCheck %s --check-prefix=WIDTHS
// WIDTHS-NOT: x float>
// WIDTHS: "schedule.width", i64 32, !"schedule.maskedWidth", i64 8
// RUN: %{run} -DCOLUMNS --passes=simplify,vectorise | FileCheck %s --check-prefix=VECTORS
// VECTORS-LABEL: define {{.*}} @k.item.wide32(
// VECTORS: store <32 x float>
// VECTORS-LABEL: define {{.*}} @k.item.masked8(
// VECTORS: @llvm.masked.store.v8f32
// RUN: %{run} -DCOLUMNS --passes=simplify,simplify-bodies | FileCheck %s --check-prefix=BODIES
// BODIES-LABEL: define {{.*}} @k.item.wide32(
// BODIES-NOT: br label
// BODIES: ret i1 true
// RUN: %{run} -DCOLUMNS --variant=stream --passes=simplify,mark-streams | FileCheck %s --check-prefix=STREAM
// STREAM: store float {{.*}} !weft.streams
#ifdef COLUMNS
kernel void k(global float* x, long n) { x[get_global_id(0) * n + get_global_id(1)] = 1; }
#endif

// RUN: %{run} -DSHORT --passes=simplify,choose-short-vectors | FileCheck %s --check-prefix=SHORT
// SHORT: fmul <3 x float>
// SHORT: "schedule.splitsVectors", i64 1
// RUN: %{run} -DSHORT --passes=simplify,choose-short-vectors,split-vectors | FileCheck %s --check-prefix=SPLIT
// SPLIT-LABEL: define {{.*}} @k.item
// SPLIT-NOT: fmul <3 x float>
// SPLIT: fmul float
#ifdef SHORT
kernel void k(global float* x, int n) {
  float3 v = x[get_global_id(0)];
  for (int i = 0; i < n; ++i) v = v.yzx * v;
  x[get_global_id(0)] = v.x + v.y;
}
#endif

// RUN: %{run} -DWALK --passes=simplify,choose-tiles | FileCheck %s --check-prefix=CHOSEN
// CHOSEN: "schedule.tilesRows", i64 1
// RUN: %{run} -DWALK --passes=simplify,choose-tiles,tile-rows | FileCheck %s --check-prefix=TILE
// TILE-LABEL: define {{.*}} @k.item(
// TILE-COUNT-4: load float
// RUN: %{run} -DWALK --passes=simplify,choose-tiles,tile-rows,merge-accesses | FileCheck %s --check-prefix=MERGE
// MERGE-LABEL: define {{.*}} @k.item(
// MERGE: load <4 x float>
#ifdef WALK
kernel void k(global float* sums, global float* a, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[i * n + j];
  sums[i] = sum;
}
#endif

// Lanes that walk rows of their own are few, and fewer if the rows may fall in the same sets of the cache.
// DEFINE: %{walk} = weftc %s --target=x86-64-v4 -DWALKS -S -o /dev/null --print-after=choose-widths
// RUN: %{walk} -DLENGTH=n 2>&1 | FileCheck %s --check-prefix=COLLIDING
// RUN: %{walk} -DLENGTH=2048 2>&1 | FileCheck %s --check-prefix=COLLIDING
// RUN: %{walk} -DLENGTH=2000 2>&1 | FileCheck %s --check-prefix=SPREAD
// COLLIDING: "schedule.width", i64 16,
// SPREAD: "schedule.width", i64 32,
#ifdef WALKS
kernel void k(global float* y, global const float* a, global const float* x, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int j = 0; j < LENGTH; ++j) sum += a[i * LENGTH + j] * x[j];
  y[i] = sum;
}
#endif
