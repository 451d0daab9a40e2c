// RUN: weftc %s -emit-llvm --target nvptx | FileCheck %s
// NVIDIA's driver miscompiles a loop with two ways in, so both go through one block.
// CHECK: irr.guard
kernel void twoWaysIn(global int* x, int n) {
  int i = 0, id = get_global_id(0);
  if (x[id]) goto rest;
again:
  x[id] += x[i];
rest:
  if (x[id + ++i] == 7) return;
  if (i < n) goto again;
  x[id] = -1;
}
