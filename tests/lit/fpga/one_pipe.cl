// A single pipe makes the source OpenCL C 2.0, with no warning.
// RUN: weftc --fpga -Werror %s -c -emit-llvm | FileCheck %s
// RUN: weftc --fpga -Werror -cl-std=CL1.2 %s -c -emit-llvm | FileCheck %s
// CHECK: store i32 200

kernel void k(read_only pipe int in, global int* out) { *out = __OPENCL_C_VERSION__; }
