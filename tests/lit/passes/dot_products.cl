// RUN: weftc %s --target=x86-64-v3 --passes=lower-dot-products | FileCheck %s --check-prefix=PAIRS
// RUN: weftc %s --target=aarch64:neoverse-n1 --passes=lower-dot-products | FileCheck %s --check-prefix=NEON
// RUN: weftc %s --target=nvptx --passes=lower-dot-products | FileCheck %s --check-prefix=PTX

// Whole vectors of work-items take the instructions that each target has.
// PAIRS: call <8 x i32> @llvm.x86.avx2.pmadd.wd
// NEON: call <4 x i32> @llvm.aarch64.neon.sdot
// PTX: call i32 @llvm.nvvm.idp4a.u.s({{.*}}, i32 %
kernel void mixed(global int* sums, global const uchar4* a, global const char4* b) {
  size_t i = get_global_id(0);
  sums[i] += dot(a[i], b[i]);
}
