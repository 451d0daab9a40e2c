// RUN: rm -rf %t && mkdir %t && cd %t

// Every kind of output at once, under its default name.
// RUN: ioc64 -cmd=build -device=cpu -input=%s -bo="-DSTEP=77 -cl-std=CL2.0" -simd=avx2 \
// RUN:   -asm -llvm -ir -spir64 -llvm-spir64 | FileCheck %s --check-prefix=DONE
// RUN: FileCheck %s --check-prefix=ASM < ioc64.asm
// RUN: FileCheck %s --check-prefix=IR < ioc64.ll
// RUN: FileCheck %s --check-prefix=SPIR < ioc64.spir64.ll
// RUN: llvm-dis ioc64.bc -o - | FileCheck %s --check-prefix=SPIR
// RUN: weftc ioc64.ir --target=x86-64-v3 -S | FileCheck %s --check-prefix=ASM
// DONE: Build succeeded!
// ASM: weft.kernel.add:
// ASM: vpaddd{{.*}}ymm
// IR: define {{.*}} @weft.kernel.add(
// SPIR: target triple = "spir64
// SPIR: add nsw i32 {{.*}}, 77

// RUN: ioc64 -cmd=compile -input=%s '-bo="-DSTEP=other() -DDECLARE"' -ir=a.obj
// RUN: echo 'int other(void) { return 77; }' > b.cl
// RUN: ioc64 -cmd=compile -input=b.cl -ir=b.obj
// RUN: ioc64 -cmd=link -binary=a.obj,b.obj -simd=avx2 -asm=linked.s
// RUN: FileCheck %s --check-prefix=ASM < linked.s

// RUN: not ioc64 -input=%s -ir=none.ir -output=log.txt | count 0
// RUN: FileCheck %s --check-prefix=FAILED < log.txt
// RUN: not test -e none.ir
// FAILED: ioc64.cl:{{[0-9]+}}:{{[0-9]+}}: error: use of undeclared identifier 'STEP'
// FAILED: Build failed!

// RUN: not ioc64 -input=%s -spir32=a.bc 2> errors
// RUN: not ioc64 -input=%s -spirv64=a.spv 2>> errors
// RUN: not ioc64 -input=%s -device=gpu 2>> errors
// RUN: not ioc64 -input=%s -cmd=run 2>> errors
// RUN: not ioc64 -input=%s -fast 2>> errors
// RUN: not ioc64 -asm 2>> errors
// RUN: not ioc64 -input=absent.cl 2>> errors
// RUN: not ioc64 -input=b.cl -asm=b.cl 2>> errors
// RUN: not ioc64 -cmd=link -binary=b.cl 2>> errors
// RUN: not ioc64 -cmd=compile -input=b.cl -asm 2>> errors
// RUN: FileCheck %s --check-prefix=REFUSED < errors
// REFUSED: ioc64: error: '-spir32=a.bc' cannot be honoured: Weft makes no 32-bit SPIR; use '-spir64'
// REFUSED-NEXT: use 'weftc --emit-spirv'
// REFUSED-NEXT: Weft does not compile for Intel GPUs
// REFUSED-NEXT: '-cmd=run' needs 'build', 'compile' or 'link'
// REFUSED-NEXT: '-fast' is not known
// REFUSED-NEXT: no '-input=' file
// REFUSED-NEXT: 'absent.cl': No such file
// REFUSED-NEXT: '-asm' would replace the input 'b.cl'
// REFUSED-NEXT: 'b.cl' is not a binary of Weft's
// REFUSED-NEXT: ioc64: error: an object or a library has no assembly

#ifdef DECLARE
int other(void);
#endif

kernel void add(global int* x) { x[get_global_id(0)] += STEP; }
