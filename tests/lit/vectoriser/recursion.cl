// RUN: not weftc %s -o %t 2>&1 | FileCheck %s
// CHECK: error: function 'depth' calls itself, which OpenCL does not allow
int depth(global int* tree, int at) { return at ? 1 + depth(tree, tree[at]) : 0; }
kernel void k(global int* tree) { tree[0] = depth(tree, tree[1]); }
