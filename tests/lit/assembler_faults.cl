// NVIDIA's assembler would convert these numbers, were their registers stored as they are.
// RUN: weftc %s -cl-std=CL3.0 --target=nvptx -S | FileCheck %s
// CHECK-DAG: cvt.u8.u32 %low, %r{{[0-9]+}}; st.global.b8 {{.*}}, %low;
// CHECK-DAG: cvt.u32.u64 %low, %rd{{[0-9]+}}; st.global.b32 {{.*}}, %low;
kernel void k(global uchar* bytes, global uint* words, float x, double y) {
  *bytes = as_uint(x * 3);
  *words = as_ulong(y * 3);
}

// It would invert this vote.
// CHECK: %lanemask_eq; {{.*}} vote.sync.ballot.b32 %r{{[0-9]+}}, %says, -1;
kernel void vote(global int* found, float2 x) { *found = sub_group_any(any(x >= 0.0f)); }
