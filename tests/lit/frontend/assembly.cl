// Assembly that a kernel can reach is an error, in an object too.
// RUN: not weftc %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: not weftc %s -c -o %t 2>&1 | FileCheck %s --implicit-check-not=error

int lane(int isNvidia) {
  int id = 0;
  // CHECK: error: a kernel can reach the inline assembly at {{.*}}assembly.cl:[[#@LINE+1]],
  if (isNvidia) __asm__("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

void unused(void) { __asm__("s_barrier"); }

kernel void k(global int* p) { *p = lane(*p); }
