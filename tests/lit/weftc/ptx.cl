// RUN: weftc %s -S --target nvptx:sm_90 | FileCheck %s
// RUN: weftc %s -S --target nvptx:sm_90 -cl-fp32-correctly-rounded-divide-sqrt | FileCheck %s --check-prefix=EXACT
// RUN: weftc %s -S --target nvptx:sm_90 --variant=unaligned | FileCheck %s --check-prefix=LOOSE
// RUN: weftc %s --report --target nvptx | FileCheck %s --check-prefix=REPORT
// LOOSE-LABEL: .entry weftx_scale(
// LOOSE-NOT: st.global.v

// CHECK-LABEL: .entry weftx_scale(
// CHECK: ld.global.nc.v{{[24]}}
// CHECK: st.global.v{{[24]}}
kernel void scale(global float* restrict out, global const float* restrict in, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = 2 * in[i];
}

// CHECK-LABEL: .entry weft_ratio(
// CHECK: .maxntid 64
// CHECK: sqrt.approx.f32
// CHECK: div.full.f32
// EXACT: sqrt.rn.f32
// EXACT: div.rn.f32
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void ratio(global float* x, float y) {
  x[get_global_id(0)] = sqrt(x[get_global_id(0)]) / y;
}

// REPORT-LABEL: kernel rows,
// REPORT: along dimension 1
kernel void rows(global float* x, int n) { x[get_global_id(0) * n + get_global_id(1)] += 1; }

// CHECK-LABEL: .entry weft_batched(
// CHECK-COUNT-4: ld.global.v4
// CHECK-NOT: bra
// CHECK: ld.global.v4
kernel void batched(global float* out, global const float4* points, int n, float limit) {
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    float4 point = points[i];
    float x = point.x + point.y * point.z + point.w * get_global_id(0);
    if (x < limit) sum += rsqrt(x) / limit + exp(x);
  }
  out[get_global_id(0)] = sum;
}
