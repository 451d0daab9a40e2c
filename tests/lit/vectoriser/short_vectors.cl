// RUN: weftc %s --target=x86-64-v3 --remarks -o %t 2>&1 | FileCheck %s
// RUN: weftc %s --target=x86-64-v3 -S | FileCheck %s --check-prefix=CODE --implicit-check-not=vgather

// CHECK: elementwise: short vectors: kept whole
// CODE-LABEL: weft.kernel.elementwise:
// CODE: vfmadd{{.*}}ymm
kernel void elementwise(global float4* data) {
  size_t i = get_global_id(0);
  data[i] = data[i] * data[i] + 1;
}

// CHECK: geometry: short vectors: taken apart into components
// CODE-LABEL: weft.kernel.geometry:
// CODE: vsqrtps{{.*}}ymm
kernel void geometry(global float* out, global const float3* points, int n) {
  float3 self = points[get_global_id(0)];
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += length(cross(self, points[k]));
  out[get_global_id(0)] = sum;
}

// Kept whole, these make the AVX-512 back end hang.
// CHECK: triples: short vectors: taken apart into components
kernel void triples(global char3* out, global const char3* in) {
  out[get_global_id(0)] = in[get_global_id(0)] + (char3)(1, 2, 3);
}
