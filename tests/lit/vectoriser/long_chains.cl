// Each value is used twice by the next, so a pass that walks operands as a tree would take 2^64 steps.
// RUN: weftc %s -cl-std=CL3.0 --target=x86-64-v3 -emit-llvm | FileCheck %s

#define FOUR(step) step step step step
#define CHAIN(step) FOUR(FOUR(FOUR(step)))

// CHECK-LABEL: define {{.*}}index
// CHECK: mul <8 x i32>
kernel void index(global float4* data) {
  uint i = get_global_id(0);
  CHAIN(i = i * i + 1;)
  data[get_global_id(0)] = data[i];
}

// CHECK-LABEL: define {{.*}}seed
// CHECK: mul <8 x i32>
kernel void seed(global uint* out) {
  uint x = get_sub_group_local_id();
  CHAIN(x = x * x + (x >> 3);)
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)] = x;
}

// CHECK-LABEL: define {{.*}}own_array
// CHECK: store
kernel void own_array(global uint* out, uint n) {
  uint table[64], i = get_global_id(0);
  for (uint k = 0; k < n; ++k) table[k] = k;
  CHAIN(i = (i + n) % (i | n);)
  out[get_global_id(0)] = table[i];
}
