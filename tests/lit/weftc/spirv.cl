// What --emit-spirv writes is valid, and what it cannot write is refused.
// RUN: weftc %s -cl-std=CL3.0 --emit-spirv -o %t.spv && spirv-val %t.spv && weftc %t.spv -o %t
// RUN: not weftc %s -cl-std=CL3.0 --emit-spirv -DRECURSES -o %t.spv 2>&1 | FileCheck %s
// CHECK: error: {{.*}}the recursion of 'depth'

typedef struct {
  char tag;
  double16 wide;
  float3 point;
} Record;

int depth(int n) {
#ifdef RECURSES
  if (n > 0) return depth(n - 1) + depth(n - 2);
#endif
  return n;
}

kernel void k(global Record* all, global atomic_float* sum, local half* halves, read_only image2d_t picture) {
  size_t i = get_global_id(0);
  Record own = all[i];
  vstore_half_rtz(own.point.z, i, halves);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add(sum, sub_group_reduce_max(vload_half(0, halves)) + read_imagef(picture, (int2)i).x);
  all[depth(own.tag)].wide = ldexp(own.wide, own.tag);
}
