// The counted variant, and image objects whose formats are known.
// DEFINE: %{run} = weftc %s --target=x86-64-v3

// RUN: %{run} -DCOUNT --variant=counted --passes=insert-counters | FileCheck %s --check-prefix=INSERTED
// INSERTED: @weft.counters.k = global [{{[0-9]+}} x i64] zeroinitializer
// INSERTED: call void (...) @__weft_count(ptr @weft.counters.k, i1 false)
// INSERTED: call void (...) @__weft_count({{.*}}, ptr addrspace(1) %
// RUN: %{run} -DCOUNT --variant=counted --passes=insert-counters,vectorise,lower-counters | FileCheck %s --check-prefix=LOWERED --implicit-check-not='call void (...) @__weft_count'
// LOWERED: call i8 @llvm.ctpop.i8
// RUN: %{run} -DCOUNT -emit-llvm | FileCheck %s --check-prefix=PLAIN --implicit-check-not=weft.counters
// PLAIN: @weft.kernel.k
#ifdef COUNT
kernel void k(global float* x, global const float* y, int n) {
  int i = get_global_id(0);
  if (x[i] > 0) x[i] *= y[i % n];
}
#endif

// RUN: %{run} -DIMAGE --variant=arg1=RG:FLOAT --passes=fix-image-formats | FileCheck %s --check-prefix=FORMAT
// FORMAT: define {{.*}} @k(
// FORMAT: store i32 4274
// RUN: not %{run} -DIMAGE --variant=arg0=RG:FLOAT -emit-llvm 2>&1 | FileCheck %s --check-prefix=NO-IMAGE
// NO-IMAGE: argument 0 of kernel 'k' is not an image
// RUN: not %{run} -DIMAGE --variant=arg1=RGB:FLOAT -emit-llvm 2>&1 | FileCheck %s --check-prefix=NO-FORMAT
// NO-FORMAT: argN=ORDER:TYPE
#ifdef IMAGE
kernel void k(global int* order, read_only image2d_t from) { *order = get_image_channel_order(from); }
#endif
