// What older compilers only warned of is a warning, for which -w and -Werror hold.
// RUN: weftc %s -o %t 2>&1 | FileCheck %s -DLEVEL=warning
// RUN: weftc %s -o %t -w 2>&1 | count 0
// RUN: not weftc %s -o %t -Werror 2>&1 | FileCheck %s -DLEVEL=error

kernel void k(global int* p) {
  // CHECK: doubtful.cl:[[#@LINE+1]]:17: [[LEVEL]]: incompatible pointer types
  global float* f = p;
  // CHECK: doubtful.cl:[[#@LINE+1]]:6: [[LEVEL]]: incompatible pointer to integer conversion
  *p = f;
  // CHECK: doubtful.cl:[[#@LINE+1]]:3: [[LEVEL]]: void function 'k' should not return a value
  return 0;
}
