// RUN: not weftc -c -DENABLE %s -o %t 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not weftc -c %s -o %t 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: error: channels exist only on the FPGA device: set WEFT_DEVICES=fpga, or compile with 'weftc --target fpga'
// CPU-NOT: error:
// RUN: not weftc -c -DAUTORUN %s -o %t 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: error: 'autorun' kernels exist only on the FPGA device
// RUN: not weftc -c --fpga %s -o %t 2>&1 | FileCheck %s
#ifdef ENABLE
#pragma OPENCL EXTENSION cl_intel_channels : enable
#endif

#ifndef AUTORUN
// CHECK: :[[@LINE+1]]:{{.*}} error: 'depth' needs a constant from 0 to
channel int negative __attribute__((depth(-1)));
// CHECK: :[[@LINE+1]]:{{.*}} error: 'io' needs a name in quotes
channel int unnamed __attribute__((io(3)));
// CHECK: :[[@LINE+1]]:{{.*}} error: 'channel' needs a scalar, a vector or a complete struct
channel struct Unknown incomplete;
// CHECK: :[[@LINE+1]]:{{.*}} error: 'channel' declares only variables at file scope and parameters
void inside() { channel int own; }
// CHECK: :[[@LINE+1]]:{{.*}} error: 'num_compute_units' needs up to three constants from 1 to
__attribute__((num_compute_units(0))) kernel void none() {}
#endif

// CHECK: :[[@LINE+1]]:{{.*}} error: autorun kernel 'fed' cannot have arguments
__attribute__((autorun, max_global_work_dim(0))) kernel void fed(int x) {}
// CHECK: :[[@LINE+1]]:{{.*}} error: autorun kernel 'unsized' needs the attribute 'max_global_work_dim(0)' or
__attribute__((autorun)) kernel void unsized() {}
