// DEFINE: %{run} = weftc %s --target=nvptx:sm_90

// RUN: %{run} --passes=renumber-spaces | FileCheck %s --check-prefix=SPACES
// SPACES: @table = {{.*}} addrspace(1) constant
// RUN: %{run} --passes=rename-variables | FileCheck %s --check-prefix=NAMES
// NAMES: @variable.table =
// RUN: %{run} --passes=set-target | FileCheck %s --check-prefix=TARGET
// TARGET: convergent {{.*}}"target-cpu"="sm_90"
// RUN: %{run} --passes=drop-unused | FileCheck %s --check-prefix=DROP --implicit-check-not=define
// DROP: define {{.*}} @copy(
// DROP: define {{.*}} @sum(
// RUN: %{run} --passes=describe-arguments | FileCheck %s --check-prefix=ALIGN
// ALIGN: @copy.item({{.*}} align 16 %out
// RUN: %{run} --passes=lower-primitives | FileCheck %s --check-prefix=PRIMITIVES
// PRIMITIVES-LABEL: define {{.*}} @sum.item(
// PRIMITIVES: call void @llvm.nvvm.barrier.cta.sync.aligned.all(
// RUN: %{run} -DGROUPS --passes=lower-primitives,simplify,prefer-global-ids | FileCheck %s --check-prefix=IDS
// IDS-LABEL: define {{.*}} @fill.item(
// IDS: sub {{.*}} %global_id0, %global_offset0
// RUN: %{run} --passes=mark-read-only | FileCheck %s --check-prefix=READ
// READ-LABEL: define {{.*}} @copy.item(
// READ: load float, {{.*}} !invariant.load

// The choice of threads shows in the second entry point, which only a kernel that ignores its groups gets.
// DEFINE: %{untied} = order-locks,describe-arguments,lower-primitives,simplify,prefer-global-ids,measure
// RUN: %{run} --passes=%{untied},choose-threads -o %t.warps.ll
// RUN: weftc %t.warps.ll --target=nvptx:sm_90 --passes=choose-tile -o %t.ll
// RUN: weftc %t.ll --target=nvptx:sm_90 --passes=add-coarse-entry | FileCheck %s --check-prefix=COARSE --implicit-check-not=weftx_sum
// COARSE: define {{.*}} @weftx_copy(
// COARSE: store <4 x float>
// RUN: %{run} --passes=%{untied},add-coarse-entry | FileCheck %s --check-prefix=FINE
// FINE-NOT: weftx_
// RUN: weftc %t.ll --target=nvptx:sm_90 --passes=explain-warps --remarks -o %t.same.ll | grep -c 'copy: store'

// RUN: %{run} --passes=simplify,unroll-reading-loops | FileCheck %s --check-prefix=UNROLL
// UNROLL-LABEL: define {{.*}} @sum.item(
// UNROLL-COUNT-16: load float
// RUN: %{run} --passes=build-entry | FileCheck %s --check-prefix=ENTRY
// ENTRY-LABEL: define ptx_kernel void @weft_copy(
// ENTRY: @llvm.nvvm.read.ptx.sreg.tid.z
// RUN: %{run} --passes=optimise | FileCheck %s --check-prefix=OPTIMISED
// OPTIMISED-NOT: tid.z
// OPTIMISED: ret void

constant float table[2] = {1, 2};

kernel void copy(global float* restrict out, global const float* restrict in, float scale) {
  out[get_global_id(0)] = in[get_global_id(0)] * scale;
}

kernel void sum(global float* x, int n) {
  float total = 0;
  for (int j = 0; j < n; ++j) total += x[j];
  barrier(CLK_GLOBAL_MEM_FENCE);
  x[get_global_id(0)] = total * table[n & 1];
}

#ifdef GROUPS
kernel void fill(global int* x) { x[0] = get_group_id(0) * get_local_size(0) + get_local_id(0); }
#endif
