// Kernels are built in parallel, but the image is the same on one CPU, and the report keeps the source's order.

// RUN: weftc %s -o %t.all.weft
// RUN: python3 -c "import os, sys; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); os.execvp('weftc', sys.argv[1:])" weftc %s -o %t.one.weft
// RUN: cmp %t.all.weft %t.one.weft

// RUN: weftc %s --remarks -o %t.weft 2>&1 | FileCheck %s
// CHECK: small: rows:
// CHECK: large: rows:
// CHECK: middle: rows:

kernel void small(global float* x) { x[get_global_id(0)] = 1; }
kernel void large(global float* x) { x[get_global_id(0)] = tgamma(x[get_global_id(0)]) + erf(x[0]) + pow(x[1], x[2]); }
kernel void middle(global float* x) { x[get_global_id(0)] = tan(x[get_global_id(0)]); }
