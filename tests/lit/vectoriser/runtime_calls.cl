// printf, atomics and address space queries leave the rest of a kernel in vectors.
// RUN: weftc %s -cl-std=CL3.0 --target=x86-64-v3 -emit-llvm | FileCheck %s

float polynomial(float x) {
  for (int i = 0; i < 50; ++i) x = x * x + 0.1f;
  return x;
}

// CHECK-LABEL: define {{.*}}kernel.prints(
// CHECK: fma.v{{[0-9]+}}f32
kernel void prints(global float* p) { printf("%f\n", polynomial(p[get_global_id(0)])); }

// CHECK-LABEL: define {{.*}}kernel.sums(
// CHECK: fma.v{{[0-9]+}}f32
// CHECK: atomicrmw fadd {{.*}} monotonic
kernel void sums(global float* p, global atomic_float* sum) {
  atomic_fetch_add_explicit(sum, polynomial(p[get_global_id(0)]), memory_order_relaxed);
}

// CHECK-LABEL: define {{.*}}kernel.asks(
// CHECK: icmp u{{..}} <{{[0-9]+}} x i64>
kernel void asks(global float* p, global ulong* addresses) {
  size_t id = get_global_id(0);
  p[id] = polynomial(p[id]) + (to_local((void*)addresses[id]) != NULL);
}
