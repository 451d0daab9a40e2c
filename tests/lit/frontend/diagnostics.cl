// RUN: weftc %s -o %t 2>&1 | count 0
// RUN: not weftc %s -o %t -DERROR 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: weftc %s -o %t -DWARNING 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: weftc %s -o %t -DWARNING -w 2>&1 | count 0
// RUN: not weftc %s -o %t -DWARNING -Werror

kernel void k(global int* p) {
#ifdef ERROR
  // ERROR: diagnostics.cl:[[#@LINE+1]]:8: error: use of undeclared identifier 'unknown'
  *p = unknown;
#line 100 "template.in"
  *p = other;
  // ERROR: template.in:100:8: error:
#endif
#ifdef WARNING
  // WARNING: diagnostics.cl:[[#@LINE+1]]:8: warning: implicit conversion
  *p = 1.5f;
#endif
}
