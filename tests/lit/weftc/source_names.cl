// Messages and reports name things as the source does, whatever Clang and the passes have renamed them to.

// RUN: weftc %s --report | FileCheck %s --check-prefix=REPORT
// RUN: weftc %s --report --target=nvptx | FileCheck %s --check-prefix=REPORT
// REPORT-DAG: local store 'user':
// REPORT-DAG: load 'times':
// REPORT-DAG: load 'table':

// RUN: weftc %s --report -cl-std=CLC++ | FileCheck %s --check-prefix=CPP
// CPP: local store 'k::user':

// RUN: weftc %s --variant=checked -o - | llvm-strings | FileCheck %s --check-prefix=CHECKED
// CHECKED-DAG: local variable 'user'
// CHECKED-DAG: constant variable 'times'
// CHECKED-DAG: constant variable 'table'

// RUN: not weftc %s -S -DRECURSE='k(p + 1), ++*p' 2>&1 | FileCheck %s --check-prefix=KERNEL
// KERNEL: error: function 'k' calls itself

// RUN: not weftc %s -S -DRECURSE='*p = access(*p)' 2>&1 | FileCheck %s --check-prefix=NAMESAKE
// NAMESAKE: error: function 'access' calls itself

// The C library has functions with these two names.
constant int times[64] = {1, 2, 3};
int access(int n) { return n ? n / access(n - 1) : 1; }

kernel void k(global int* p) {
  constant int table[64] = {4, 5, 6};
  local int user[8];
  int i = get_global_id(0);
  user[i] = times[p[i]] + table[p[i]];
  barrier(CLK_LOCAL_MEM_FENCE);
  p[i] = user[7 - i];
#ifdef RECURSE
  if (*p) RECURSE;
#endif
}
