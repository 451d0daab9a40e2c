// A byte order mark, CR LF in a continued macro, and Latin-1, in a source and in its header.
// RUN: rm -rf %t && mkdir -p "%t/my headers"
// RUN: env printf '\357\273\277#define STEP(v) \\\r\n  (v + 12345) // 20 \260C\r\n' > "%t/my headers/step.h"
// RUN: env printf '\357\273\277#include "step.h"\r\n/* \265m */ int f(int x) { return STEP(x); }\r\n' > %t/f.cl
// RUN: weftc %t/f.cl -I "%t/my headers" -Werror -c -emit-llvm | FileCheck %s
// CHECK: add nsw i32 %{{.*}}, 12345
