// A forced width takes short vectors apart where they would fill hundreds of registers.

// RUN: weftc %s --target=x86-64-v3 --vectorize=64 --passes=choose-short-vectors --schedule=no-split | FileCheck %s
// CHECK: !"schedule.splitsVectors", i64 1

kernel void k(global long16* x) { x[get_global_id(0)] *= x[0]; }
