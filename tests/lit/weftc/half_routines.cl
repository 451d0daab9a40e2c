// Native code converts half by itself, since older systems' libgcc cannot.
// RUN: weftc %s --target=x86-64 -S | FileCheck %s
// RUN: weftc %s --target=x86-64 -o %t
// RUN: not grep libgcc_s %t

// CHECK: __truncdfhf2
kernel void narrow(global half* out, global double* in) { *out = (half)*in + out[1]; }
