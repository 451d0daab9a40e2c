// RUN: not weftc %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: weftc %s -c -o %t

int getpid(void);
__attribute__((overloadable)) int overloaded(float4);
extern constant int limit;
kernel void elsewhere(void);
int neverNeeded(void);

int unused(void) { return neverNeeded(); }

kernel void k(global int* p) {
  // CHECK-DAG: error: undefined function 'getpid', used at {{.*}}undefined.cl:[[#@LINE+1]]
  p[0] = getpid();
  // CHECK-DAG: error: undefined function 'overloaded(float vector[4])'
  p[1] = overloaded((float4)0);
  // CHECK-DAG: error: undefined variable 'limit'
  p[2] = limit;
  // CHECK-DAG: error: undefined function 'elsewhere'
  elsewhere();
}
