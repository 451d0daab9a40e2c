// DEFINE: %{run} = weftc %s --target=x86-64-v3
// RUN: %{run} -DARRAY --passes=simplify,normalise,lay-out-private | FileCheck %s --check-prefix=LAYOUT
// LAYOUT-LABEL: define {{.*}} @k.item(
// LAYOUT: alloca [40000 x i8]
// LAYOUT: shl {{.*}} %lane, 2

// RUN: %{run} --passes=simplify,normalise,split-barriers | FileCheck %s --check-prefix=SPLIT
// SPLIT-LABEL: define {{.*}} @k.item.region0(
// SPLIT-NOT: @__weft_barrier
// SPLIT: store float
// SPLIT: store i32 1
// SPLIT-LABEL: define {{.*}} @k.item.region1(
// SPLIT: load float

// RUN: %{run} --passes=simplify,normalise,simplify-regions | FileCheck %s --check-prefix=SIMPLE
// SIMPLE-LABEL: define {{.*}} @k.item.region1(
// SIMPLE-NOT: br label
// SIMPLE: ret void

// RUN: %{run} --passes=simplify,normalise,build-entry | FileCheck %s --check-prefix=ENTRY
// ENTRY-LABEL: define void @weft.kernel.k(
// ENTRY: group0:
// ENTRY: items:
// ENTRY: switch i32
// RUN: %{run} --passes=simplify,normalise,drop-unused | FileCheck %s --check-prefix=DROP --implicit-check-not=define
// DROP: define void @weft.kernel.k(
// RUN: %{run} --passes=simplify,normalise,drop-unused,simplify-entry | FileCheck %s --check-prefix=CLEAN
// CLEAN-NOT: alloca [1 x i64]
// CLEAN: ret void
// RUN: %{run} -DARRAY --passes=simplify,normalise,drop-unused,move-large-variables | FileCheck %s --check-prefix=LARGE
// LARGE-NOT: alloca {{.*}}40000
// LARGE: ret void

#ifdef ARRAY
kernel void k(global float* x, global int* at) {
  float own[10000];
  own[at[0]] = x[get_global_id(0)];
  x[get_global_id(0)] = own[at[1]];
}
#else
kernel void k(global float* x) {
  float kept = x[get_global_id(0)];
  barrier(CLK_GLOBAL_MEM_FENCE);
  x[get_global_id(0) + 1] = kept;
}
#endif
