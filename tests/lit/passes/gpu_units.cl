// DEFINE: %{run} = weftc %s --target=nvptx:sm_90

// RUN: %{run} --passes=order-locks,meet-at-fences -o %t.ll
// RUN: weftc %t.ll --target=nvptx:sm_90 --passes=lower-primitives | FileCheck %s --check-prefix=FENCE
// FENCE-LABEL: define {{.*}} @turn.item(
// FENCE: call void @llvm.nvvm.bar.warp.sync(
// FENCE-NEXT: fence syncscope("block")
kernel void turn(global int* out, local int* ring) {
  int lane = get_local_id(0);
  if (out[lane]) ring[lane] = 1;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  out[lane] = ring[(lane + 1) % 32];
}

// RUN: weftc %t.ll --target=nvptx:sm_90 --passes=lower-primitives,specialise-warps | FileCheck %s --check-prefix=WHOLE
// WHOLE-LABEL: define {{.*}} @some.item(
// WHOLE: icmp eq i32 [[MEMBERS:%.*]], -1
// WHOLE: call void @llvm.nvvm.bar.warp.sync(i32 -1)
// WHOLE: call void @llvm.nvvm.bar.warp.sync(i32 [[MEMBERS]])
kernel void some(local int* ring) {
  if (ring[get_local_id(0)]) mem_fence(CLK_LOCAL_MEM_FENCE);
}

// The holder of a lock cannot wait for those that wait for it.
// FENCE-LABEL: define {{.*}} @locked.item(
// FENCE-NOT: bar.warp.sync
// FENCE: ret void
kernel void locked(local int* lock) {
  while (atomic_xchg(lock, 1)) continue;
  ++lock[1];
  mem_fence(CLK_LOCAL_MEM_FENCE);
  atomic_xchg(lock, 0);
}

// RUN: %{run} --passes=simplify,balance-integers | FileCheck %s --check-prefix=HASH
// HASH-LABEL: define {{.*}} @hash.item(
// HASH: [[ONE:%[0-9]+]] = xor i32 %{{[0-9]+}}, 1
// HASH-COUNT-20: mul i32 %{{.*}}, [[ONE]]
kernel void hash(global uint* state) {
  uint a = state[0], b = state[1];
#pragma unroll
  for (int round = 0; round < 40; ++round) {
    a += rotate(b, 7u) ^ rotate(b, 18u) ^ b >> 3;
    b ^= rotate(a, 11u);
  }
  state[0] = a ^ b;
}
