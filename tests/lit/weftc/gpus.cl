// RUN: weftc %s -cl-std=CL3.0 -S --target nvptx:sm_90 | FileCheck %s --check-prefix=PTX
// RUN: weftc %s -cl-std=CL3.0 -S --target amdgcn | FileCheck %s --check-prefix=AMD
// RUN: weftc %s -cl-std=CL3.0 -S --target amdgcn:gfx1100 | FileCheck %s --check-prefix=AMD
// RUN: weftc %s -cl-std=CL3.0 --report --target nvptx | FileCheck %s --check-prefix=WARP
// RUN: not weftc %s --target nvptx:sm_9000 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not weftc %s --target amdgcn: 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown target GPU

// One image holds code for each target.
// RUN: weftc %s -cl-std=CL3.0 --target x86-64-v2 --target aarch64 --target nvptx --target amdgcn -o %t
// RUN: FileCheck %s --check-prefix=IMAGE < %t
// IMAGE: x86_64-unknown-linux-gnu
// IMAGE: aarch64-unknown-linux-gnu
// IMAGE: nvptx64-nvidia-cuda
// IMAGE: amdgcn-amd-amdhsa

// PTX: .target sm_90{{$}}
// PTX-LABEL: .entry weft_pairs(
// PTX: fma.rn.f16x2
// AMD-LABEL: weft_pairs:
// AMD: v_pk_fma_f16
kernel void pairs(global half2* x, half2 a) { x[get_global_id(0)] = x[get_global_id(0)] * a + a; }

constant float weights[] = {1, 2, 3};
constant float* constant places[] = {weights, weights + 2};

// PTX-LABEL: .entry weft_turn(
// PTX: st.shared
// PTX: bar.sync
// PTX: shfl.sync
// AMD-LABEL: weft_turn:
// AMD: s_barrier
// AMD: ds_bpermute
kernel void turn(global float* out, global const float* in, int which) {
  local float tile[32][32];
  int x = get_local_id(0), y = get_local_id(1);
  // WARP: gpus.cl:[[#@LINE+1]]: bank conflict: store 'tile': {{.*}} 32-way
  tile[x][y] = in[y * 32 + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  // WARP: load 'in': consecutive, 1024 bits; {{.*}} coalesced: a warp uses 4 of
  out[y * 32 + x] = work_group_reduce_add(tan(tile[y][x]) * *places[which]);
}
