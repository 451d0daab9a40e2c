// RUN: rm -rf %t && mkdir -p "%t/my dir" && cd %t && cp %s k.cl
// RUN: echo '#define VALUE 7' > "my dir/value.h"
// RUN: weftc k.cl -I "my dir" -MD -MP -o out.weft && test -s out.weft
// RUN: FileCheck %s --match-full-lines < out.d
// CHECK: out.weft: k.cl \{{$}}
// CHECK-NEXT: my\ dir/value.h
// CHECK-NEXT: my\ dir/value.h:
// RUN: weftc k.cl -I "my dir" -M -MT all | FileCheck %s --check-prefix=ALONE
// RUN: not test -e k.weft
// ALONE: all: k.cl

// RUN: not weftc k.cl -fcolor-diagnostics 2>&1 | FileCheck %s --check-prefix=COLOUR
// COLOUR: [0;1;31m{{.*}}error

// RUN: weftc k.cl -I "my dir" -S | FileCheck %s --check-prefix=LINES
// LINES: # k.cl:[[#@LINE+2]]: kernel void k(
#include "value.h"
kernel void k(global int* p) { p[get_global_id(0)] = VALUE; }
