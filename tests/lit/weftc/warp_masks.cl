// The threads that take part in a sub-group's operation follow from the source, never from `activemask`.
// RUN: weftc %s -cl-std=CL3.0 -S --target nvptx | FileCheck %s --implicit-check-not=activemask

// CHECK-LABEL: .entry weft_rejoined(
// CHECK: bar.warp.sync -1;
// CHECK: shfl.sync.idx.b32 {{.*}}, -1;
kernel void rejoined(global int* x) {
  int i = get_global_id(0);
  while (x[i] > 0) x[i] -= 3;
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
  x[i] = sub_group_broadcast(x[i], 0);
}

// CHECK-LABEL: .entry weft_some(
// CHECK: vote.sync.ballot.b32 [[MEMBERS:%r[0-9]+]], {{.*}}, -1;
// CHECK: shfl.sync.idx.b32 {{.*}}, [[MEMBERS]];
kernel void some(global int* x) {
  int i = get_global_id(0);
  if (x[i] > 0) x[i] = sub_group_non_uniform_broadcast(x[i], 0);
}
