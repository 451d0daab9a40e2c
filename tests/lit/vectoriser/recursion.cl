// RUN: not weftc %s -o %t 2>&1 | FileCheck %s
// CHECK: error: function 'depth' calls itself, which OpenCL does not allow
int depth(global int* tree, int at) { return at ? 1 + max(depth(tree, tree[at]), depth(tree, tree[at + 1])) : 0; }
kernel void k(global int* tree) { tree[0] = depth(tree, tree[1]); }
