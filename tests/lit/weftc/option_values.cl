// The word after such an option is its value, and not an input.
// RUN: weftc -x clc++ -mllvm -fast -cl-nv-maxrregcount 32 -I '' -D STEP=77 %s -emit-llvm 2>&1 | FileCheck %s
// CHECK: warning: '-mllvm -fast' is another compiler's option
// CHECK: warning: '-cl-nv-maxrregcount 32' is another compiler's option
// CHECK: store i32 77

template <int value> int constant_of() { return value; }
kernel void k(global int* out) { *out = constant_of<STEP>(); }
