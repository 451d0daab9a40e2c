// DEFINE: %{run} = weftc %s --target=nvptx:sm_90

constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

// RUN: %{run} --passes=lower-primitives,simplify,lower-textures | FileCheck %s --check-prefix=FILTER
// FILTER-LABEL: define {{.*}} @resample.item(
// FILTER: asm "tex.3d.v4.f32.f32

// With the formats known, a filter is one instruction, and a texel one aligned access.
// RUN: %{run} -S -o - --variant=kernel=resample,arg0=RGBA:UNORM_INT8,arg1=RGBA:FLOAT \
// RUN:   | FileCheck %s --check-prefix=KNOWN --implicit-check-not=ld.global.b8
// KNOWN: tex.3d.v4.f32.f32
// KNOWN: st.global.v4.b32
// RUN: weftc %s --target=amdgcn:gfx1100 -S -o - | FileCheck %s --check-prefix=PLAIN
// PLAIN-NOT: tex.
// PLAIN: global_store_b128
kernel void resample(read_only image3d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, smooth, (float4)(convert_float2(at) / 100, 0.5f, 0)));
}
