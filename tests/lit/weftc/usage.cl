// RUN: weftc --help | FileCheck %s --check-prefix=HELP
// HELP: Usage: weftc
// RUN: weftc --version | FileCheck %s --check-prefix=VERSION
// VERSION: weftc {{[0-9.]+}} (build {{[0-9a-f]+}}, LLVM 22.

// RUN: not weftc 2>&1 | FileCheck %s -DMESSAGE="no input file"
// RUN: not weftc %t.absent 2>&1 | FileCheck %s -DMESSAGE="No such file"
// RUN: not weftc %s -o 2>&1 | FileCheck %s -DMESSAGE="'-o' needs a value"
// RUN: not weftc %s -x 2>&1 | FileCheck %s -DMESSAGE="'-x' needs a value"
// RUN: not weftc %s --fast 2>&1 | FileCheck %s -DMESSAGE="'--fast' is not a build option"
// RUN: not weftc %s --target=z80 2>&1 | FileCheck %s -DMESSAGE="unknown target 'z80'"
// RUN: not weftc %s %s 2>&1 | FileCheck %s -DMESSAGE="is not an image"
// RUN: not weftc %s -c -S 2>&1 | FileCheck %s -DMESSAGE="has no assembly"
// RUN: not weftc %s -o %t.absent/k 2>&1 | FileCheck %s -DMESSAGE="No such file"
// RUN: cp %s %t.cl && not weftc %t.cl -o %t.cl 2>&1 | FileCheck %s -DMESSAGE="would replace the input"
// RUN: not weftc --worker < %s 2>&1 | FileCheck %s -DMESSAGE="needs a socket"
// CHECK: error: {{.*}}[[MESSAGE]]

// Exit statuses tell a bad program from a bad command.
// RUN: sh -c 'weftc "$0" -Dkernel=@; test $? = 1' %s
// RUN: sh -c 'weftc "$0" --fast; test $? = 2' %s

kernel void k(void) {}
