// What a GPU's variants make of the facts about a launch.
// DEFINE: %{run} = weftc %s --target=nvptx:sm_90
// DEFINE: %{general} = order-locks,describe-arguments,lower-primitives,simplify,prefer-global-ids,settle-maths,measure
// DEFINE: %{ptx} = weftc %s --target=nvptx:sm_90 -S -o -

// RUN: %{run} --variant=global=512x256x1,local=32x8x1 --passes=fix-sizes | FileCheck %s --check-prefix=SIZES
// SIZES-LABEL: define {{.*}} @product.item({{.*}} range(i64 0, 32) %local_id0
// RUN: %{run} --variant=distinct --passes=%{general},separate-buffers | FileCheck %s --check-prefix=SCOPES
// SCOPES-LABEL: define {{.*}} @product.item(
// SCOPES: store float {{.*}} !alias.scope {{.*}} !noalias
// RUN: %{run} --variant=distinct --passes=%{general},separate-buffers,use-facts | FileCheck %s --check-prefix=KEPT
// KEPT-LABEL: define {{.*}} @product.item(
// KEPT: phi float

// A thread computes four rows of four elements, with wide loads of both factors.
// RUN: %{ptx} --variant=kernel=product,distinct,no-offset,global=1024x1024x1,arg3=1024 | FileCheck %s --check-prefix=TILE
// TILE-LABEL: .entry weftx_product(
// TILE-COUNT-8: ld.global.nc.v4
// TILE-NOT: st.global
// TILE-COUNT-4: st.global.v4
// RUN: %{ptx} --variant=kernel=product,distinct,no-offset,global=64x64x1,arg3=64 | FileCheck %s --check-prefix=FEW
// FEW-NOT: weftx_
// FEW: .minnctapersm 1
// RUN: %{ptx} --variant=kernel=product,registers=48 | FileCheck %s --check-prefix=REGISTERS
// REGISTERS: .maxnreg 48
// RUN: %{run} --passes=%{general},propose-schedules | FileCheck %s --check-prefix=PROPOSED
// PROPOSED: define {{.*}} @product.item(
// RUN: %{run} --variant=kernel=product,distinct --list-schedules | FileCheck %s --check-prefix=RIVALS
// RIVALS: width=2,rows=1
// RIVALS: unroll=4
// RIVALS: block=64
kernel void product(global float* c, global const float* a, global const float* b, int n) {
  int j = get_global_id(0), i = get_global_id(1);
  for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// Only the size of its groups shows that this kernel need not keep them.
// RUN: %{run} --variant=local=256x1x1,global=1048576x1x1 --passes=%{general},fix-sizes,untie-groups | FileCheck %s --check-prefix=UNTIED
// UNTIED-LABEL: define {{.*}} @spelt.item(
// UNTIED: sub {{.*}} %global_id0, %global_offset0
kernel void spelt(global float* x) { x[get_group_id(0) * 256 + get_local_id(0)] += 1; }

// RUN: %{run} --passes=simplify,share-bases | FileCheck %s --check-prefix=BASES
// BASES-LABEL: define {{.*}} @stencil.item(
// BASES: load float, ptr addrspace(1) [[FIRST:%[a-z0-9.]+]]
// BASES: getelementptr i8, ptr addrspace(1) [[FIRST]], i64 4004
kernel void stencil(global float* out, global const float* in, int n) {
  int i = get_global_id(0);
  out[i] = in[i * n - 1] + in[i * n + 1000];
}

// An unsigned index may wrap between two addresses.
// BASES-LABEL: define {{.*}} @wrapping.item(
// BASES-NOT: getelementptr i8
// BASES: ret void
kernel void wrapping(global float* out, global const float* in, uint i) { *out = in[i] + in[i + 1000]; }

// RUN: %{run} --variant=distinct --passes=simplify,separate-buffers,sink-stores | FileCheck %s --check-prefix=SUNK
// SUNK-LABEL: define {{.*}} @both.item(
// SUNK-COUNT-2: load float
// SUNK-COUNT-2: store float
// SUNK: load float
kernel void both(global float* x, global float* y, int i) {
  *x += 1;
  *y += 1;
  y[1] = y[i];
}
