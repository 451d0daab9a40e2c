// With no -cl-std, a source that is only OpenCL C 3.0 builds with a warning.
// RUN: weftc %s -o %t 2>&1 | FileCheck %s
// RUN: weftc %s -o %t -w 2>&1 | count 0
// RUN: not weftc %s -o %t -Werror 2>&1 | FileCheck %s --check-prefix=STRICT
// RUN: not weftc %s -o %t -cl-std=CL1.2 2>&1 | FileCheck %s --check-prefix=NAMED
// RUN: not weftc %s -o %t -DTYPO 2>&1 | FileCheck %s --check-prefix=TYPO --implicit-check-not='{{error|warning}}:'

kernel void k(global int* p) {
  // CHECK: warning: built as with -cl-std=CL3.0, {{.*}}later_version.cl:[[#@LINE+3]]: use of undeclared identifier 'ctz'
  // STRICT: error: {{.*}}-cl-std=CL3.0
  // NAMED: later_version.cl:[[#@LINE+1]]:8: error: use of undeclared identifier 'ctz'
  *p = ctz(*p);
#ifdef TYPO
  // TYPO: error: use of undeclared identifier 'unknown'
  *p = unknown;
#endif
}
