// DEFINE: %{run} = weftc %s --target=x86-64-v3 -cl-std=CL3.0

// RUN: %{run} -DCALL --passes=inline | FileCheck %s --check-prefix=INLINE
// INLINE-LABEL: define {{.*}} @k(
// INLINE-NOT: @twice
// INLINE: fmul float
// RUN: %{run} -DCALL --passes=set-target | FileCheck %s --check-prefix=TARGET
// TARGET: "prefer-vector-width"="256"{{.*}}"target-cpu"="x86-64-v3"
// RUN: %{run} -DCALL --passes=make-item-function | FileCheck %s --check-prefix=ITEM
// ITEM-LABEL: define {{.*}} @k.item({{.*}}range(i64 0, 2147483647) %global_id0
// ITEM-NOT: __weft_
// ITEM: trunc {{.*}} to i32
// RUN: %{run} -DCALL --passes=simplify | FileCheck %s --check-prefix=SIMPLE
// SIMPLE-LABEL: define {{.*}} @k.item(
// SIMPLE-NOT: trunc
// SIMPLE: getelementptr {{.*}} %global_id0
// RUN: %{run} -DCALL --passes=simplify,measure | FileCheck %s --check-prefix=MEASURE
// MEASURE: "mayUseDistinctBuffers", i64 1, {{.*}}"context.items", i64 4096
#ifdef CALL
float twice(float x) { return 2 * x; }
kernel void k(global float* x) { x[get_global_id(0)] = twice(x[(int)get_global_id(0)]); }
#endif

// RUN: %{run} -DCOLLECTIVE --passes=define-accumulator | FileCheck %s --check-prefix=ACCUMULATOR
// ACCUMULATOR: @accumulator = internal addrspace(3) global [1 x i64]
// RUN: %{run} -DCOLLECTIVE --passes=define-accumulator,choose-order | FileCheck %s --check-prefix=ORDER
// ORDER: "order", i64 1
#ifdef COLLECTIVE
kernel void k(global int* x) { x[get_global_id(0)] = work_group_reduce_add(1); }
#endif

// RUN: %{run} -DSUB_GROUP --passes=choose-order,lower-sub-groups | FileCheck %s --check-prefix=SUB
// SUB-LABEL: define {{.*}} @k.item(
// SUB-NOT: @__weft_sub_group
// SUB: "subGroupWidth", i64 8
#ifdef SUB_GROUP
kernel void k(global uint* x) { *x = get_max_sub_group_size(); }
#endif

// RUN: %{run} -DLOCK --passes=order-locks | FileCheck %s --check-prefix=LOCK
// LOCK-LABEL: define {{.*}} @k.item(
// LOCK-SAME: ptr addrspace(1) noundef %lock
// LOCK: atomicrmw xchg {{.*}} seq_cst
#ifdef LOCK
kernel void k(global int* restrict lock) { while (atomic_xchg(lock, 1)) continue; }
#endif

// RUN: %{run} -DGROUPS --passes=simplify,prefer-global-ids | FileCheck %s --check-prefix=IDS
// IDS: [[ID:%.*]] = sub nuw nsw i64 %global_id0, %global_offset0
// IDS: trunc {{.*}} [[ID]]
#ifdef GROUPS
kernel void k(global int* x) { *x = get_group_id(0) * get_enqueued_local_size(0) + get_local_id(0); }
#endif

// RUN: %{run} -DARRAY --passes=simplify,unroll | FileCheck %s --check-prefix=UNROLL
// UNROLL-LABEL: define {{.*}} @k.item(
// UNROLL-NOT: {{alloca|br }}
// UNROLL: ret void
// RUN: %{run} -DARRAY --passes=simplify,unroll,rebuild-vectors | FileCheck %s --check-prefix=REBUILD
// REBUILD-LABEL: define {{.*}} @k.item(
// REBUILD: fmul <4 x float>
// REBUILD: store <4 x float>
// RUN: %{run} -DARRAY --passes=simplify,normalise | FileCheck %s --check-prefix=NORMAL
// NORMAL-LABEL: define {{.*}} @k.item(
// NORMAL-NOT: llvm.lifetime
// NORMAL: ret void
#ifdef ARRAY
kernel void k(global float* x) {
  float own[4];
  for (int i = 0; i < 4; ++i) own[i] = x[4 * get_global_id(0) + i];
  for (int i = 0; i < 4; ++i) x[4 * get_global_id(0) + i] = 3 * own[i];
}
#endif

// RUN: %{run} -DTWICE --passes=remove-redundancy | FileCheck %s --check-prefix=ONCE
// ONCE-LABEL: define {{.*}} @k.item(
// ONCE-NOT: store i32 1
// ONCE: store i32 2
#ifdef TWICE
kernel void k(global int* x, global int* y) { *x = 1; *y = 3; *x = 2; }
#endif

// RUN: %{run} -DEARLY --passes=sink-addresses | FileCheck %s --check-prefix=SINK
// SINK-LABEL: define {{.*}} @k.item(
// SINK: fadd <4 x float>
// SINK-NEXT: getelementptr
// SINK-NEXT: store <4 x float>
#ifdef EARLY
kernel void k(global float4* x, float4 a, long n) {
  global float4* p = x + n;
  *p = a + a;
}
#endif
