// RUN: weftc %s --target=nvptx:sm_90 --passes=restore-constraints | FileCheck %s --check-prefix=IR
// IR: "=h,f"
// IR: "=l,r,r"
// RUN: weftc %s --target=nvptx:sm_90 -S -o - | FileCheck %s --implicit-check-not=weftx_
// CHECK: cvt.rn.f16.f32 %rs{{[0-9]+}}, %r{{[0-9]+}};
// CHECK: { .reg .b32 t; mov.u32 t, %laneid; mad.wide.u32 %rd{{[0-9]+}}, t, %r

// The image runs nowhere else.
// RUN: not weftc %s -Dcl_nv_device_attribute_query -o %t 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: weftc %s --target=nvptx -o %t.weft
// RUN: not weftc %t.weft --target=x86-64 -o %t 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not weftc %t.weft --target=amdgcn -o %t 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: inline assembly{{.*}}, which only NVIDIA's GPUs take
#ifdef cl_nv_device_attribute_query
kernel void mix(global ulong* out, float x) {
  ushort bits;
  ulong wide;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  asm("{ .reg .b32 t; mov.u32 t, %%laneid; mad.wide.u32 %0, t, %1, 0; }" : "=l"(wide) : "r"((uint)bits), "r"(0));
  out[get_global_id(0)] = wide;
}
#endif
