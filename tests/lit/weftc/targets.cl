// RUN: weftc %s -S --target=x86-64-v2 | FileCheck %s --check-prefix=V2 --implicit-check-not='{{ymm|\.loc}}'
// RUN: weftc - -S --target=x86-64-v3 < %s | FileCheck %s --check-prefix=V3
// RUN: weftc %s -S -g | FileCheck %s --check-prefix=LINES
// RUN: weftc %s -emit-llvm | FileCheck %s --check-prefix=IR --implicit-check-not='{{spir_(func|kernel)}}'

// An image is compiled again, for another CPU, from its bitcode.
// RUN: weftc %s --target=x86-64-v2 -o %t
// RUN: weftc %t --target=x86-64-v3 -S | FileCheck %s --check-prefix=V3

// V2: weft.kernel.k:
// V2: mulp
// V3: vfmadd
// IR: target triple = "x86_64
// IR: define {{.*}}@weft.kernel.k(
kernel void k(global float8* p) {
  // LINES: .loc {{[0-9]+}} [[#@LINE+1]]
  p[0] = p[1] * p[2] + p[3];
}
