// RUN: weftc %s --target=x86-64-v3 --remarks -o %t.img 2>&1 | FileCheck %s --implicit-check-not="lane by lane"

// CHECK: brighten: region 0: vectorised
// CHECK: brighten: load: consecutive
// CHECK: brighten: store: consecutive
kernel void brighten(read_only image2d_t in, write_only image2d_t out) {
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, 2 * read_imagef(in, edge, at));
}

// CHECK: resample: region 0: vectorised
// CHECK: resample: load: gather
kernel void resample(read_only image3d_t in, sampler_t sampler, global float4* points) {
  points[get_global_id(0)] = read_imagef(in, sampler, points[get_global_id(0)]);
}
