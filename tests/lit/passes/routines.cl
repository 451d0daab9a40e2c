// Calls that stay.
// DEFINE: %{run} = weftc %s --target=x86-64-v4

// RUN: %{run} --passes=choose-calls | FileCheck %s --check-prefix=CHOSEN
// CHOSEN: define {{.*}} @scale({{.*}} #[[KEPT:[0-9]+]]
// CHOSEN: attributes #[[KEPT]] = {{.*}}"weft.routine"

// A routine asks for no ids: its caller hands on those that it needs.
// RUN: %{run} --passes=choose-calls,make-routines | FileCheck %s --check-prefix=ITEM
// ITEM: define internal void @scale({{.*}}%global_id0,
// ITEM-NOT: __weft_global_id
// ITEM: ret void

// The caller's array stays interleaved, so the routine reads and writes whole vectors.
// RUN: %{run} --vectorize=16 -emit-llvm | FileCheck %s --check-prefix=WIDE --implicit-check-not=masked.gather --implicit-check-not=masked.scatter
// WIDE-LABEL: define {{.*}} @scale.masked16(
// WIDE: fmul <16 x float>
// RUN: %{run} --vectorize=16 --remarks -o %t.weft 2>&1 | FileCheck %s --check-prefix=SAID
// SAID-DAG: call: 'scale' stays a call, as 'noinline' asks
// SAID-DAG: call: 'meet' is inlined in spite of 'noinline'
// SAID-DAG: private memory: 160 bytes, interleaved across work-items
// SAID-DAG: k: load: consecutive

// The report's code is the routines' too.
// RUN: %{run} --vectorize=16 --report=html | FileCheck %s --check-prefix=PAGE
// PAGE: scale.masked16:

// DEFINE: %{scalar} = %{run} --vectorize=off
// RUN: %{scalar} --passes=choose-calls,make-routines,drop-unused,simplify-routines | FileCheck %s --check-prefix=ONE
// ONE-LABEL: define {{.*}} @scale(
// ONE-NOT: , %lane
// ONE: ret void
// RUN: %{scalar} --passes=choose-calls,make-routines,drop-unused,drop-unused-parameters | FileCheck %s --check-prefix=FEW
// FEW: define {{.*}} @scale(i64 {{[^,]*}}, {{[^,]*}}%global_id0, ptr

// RUN: weftc %s --target=nvptx -S | FileCheck %s --check-prefix=PTX
// PTX: .func {{.*}}scale
// PTX: call
// RUN: %{run} --variant=checked -emit-llvm | FileCheck %s --check-prefix=CHECKED
// CHECKED: define {{.*}} @scale.

// RUN: %{run} -DRECURSE --passes=remove-recursion | FileCheck %s --check-prefix=LOOP
// LOOP-LABEL: define {{.*}} @gcd(
// LOOP-NOT: call {{.*}} @gcd(
// LOOP: ret i32

__attribute__((noinline)) void scale(float* own, global const float* by, int n) {
  for (int i = 0; i < n; ++i) own[i] *= by[get_global_id(0)];
}
__attribute__((noinline)) void meet(void) { barrier(CLK_GLOBAL_MEM_FENCE); }
uint gcd(uint a, uint b) { return b ? gcd(b, a % b) : a; }

kernel void k(global float* x, int n) {
  meet();
  float own[40];
  for (int i = 0; i < n; ++i) own[i] = i;
  scale(own, x, n);
#ifdef RECURSE
  n = gcd(n, 24);
#endif
  x[get_global_id(0)] = own[n / 2];
}
