// RUN: weftc %s -cl-std=CL3.0 -S --target amdgcn:gfx1100 | FileCheck %s --check-prefixes=ALL,NARROW
// RUN: weftc %s -cl-std=CL3.0 -S --target amdgcn:gfx1201:wave32 | FileCheck %s --check-prefixes=ALL,NARROW
// RUN: weftc %s -cl-std=CL3.0 -S --target amdgcn:gfx1100:wave64 | FileCheck %s --check-prefixes=ALL,WIDE
// RUN: weftc %s -cl-std=CL3.0 -S --target amdgcn:gfx942 | FileCheck %s --check-prefixes=ALL,WIDE
// ALL: .amdhsa_code_object_version 5
// ALL-LABEL: weft_lanes:
// NARROW: s_min_u32 {{.*}}, 32{{$}}
// WIDE: s_min_u32 {{.*}}, 64{{$}}
// NARROW: .wavefront_size: 32
// WIDE: .wavefront_size: 64
kernel void lanes(global uint* x) { *x = get_max_sub_group_size(); }

// RUN: not weftc %s --target amdgcn:gfx90a:wave32 2>&1 | FileCheck %s --check-prefix=WAVES
// RUN: not weftc %s --target amdgcn:gfx1100:wave16 2>&1 | FileCheck %s --check-prefix=WAVES
// WAVES: has no 'wave{{32|16}}'
// RUN: not weftc %s --target amdgcn:gfx11-generic 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown target GPU

// RUN: weftc %s -cl-std=CL3.0 --target amdgcn:gfx1100:wave64 --report | FileCheck %s --check-prefix=TEXT
// TEXT: amdgcn:gfx1100:wave64
// TEXT: Code: {{.*}}; {{[1-9]}} vector and {{[1-9][0-9]*}} scalar registers, with 0 and 0 spilled; occupancy 16 waves

// A group of 1,024 leaves each work-item 128 registers, and a SIMD unit has 512.
// RUN: weftc %s -cl-std=CL3.0 --target amdgcn:gfx90a --report=json | FileCheck %s --check-prefix=JSON
// JSON-LABEL: "name": "lanes"
// JSON: "spills": 0,
// JSON: "spilledVectorRegisters": 0,
// JSON: "wavesPerSimd": 8
// JSON-LABEL: "name": "pressed"
// JSON: "spills": {{[1-9]}}
// JSON: "vectorRegisters": 12{{[0-8]}},
// JSON: "spilledVectorRegisters": {{[1-9]}}
// JSON: "wavesPerSimd": 4
kernel void pressed(volatile global float16* x) {
  float16 held[12];
#pragma unroll
  for (int i = 0; i < 12; ++i) held[i] = x[get_local_id(0) + i];
  barrier(CLK_GLOBAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < 12; ++i) x[get_local_id(0)] = held[i];
}

// A factor of 24 bits keeps its mask, unless the instruction itself ignores the other bits.
// RUN: weftc %s -cl-std=CL3.0 -S --target amdgcn:gfx1100 | FileCheck %s --check-prefix=MASK
// RUN: weftc %s -cl-std=CL3.0 -S --target amdgcn:gfx90a | FileCheck %s --check-prefix=MASK
// MASK-LABEL: weft_product:
// MASK: and_b32{{.*}} 0xffffff,
// MASK: v_mad_u64_u32
// MASK: s_endpgm
kernel void product(global ulong* sum, global uint* x) {
  size_t i = get_local_id(0);
  sum[i] += (ulong)(x[i] & 0xffffff) * (x[i + 1] & 0xfffff);
}

// With 16-bit registers, LLVM 22 crashes on this.
// RUN: weftc %s -cl-std=CL3.0 --target amdgcn:gfx1100 -o %t
kernel void shorts(global const int* in, global ushort* out, ulong count) {
  ushort line[35], picked = 0;
  if (*in == 1) {
    for (ulong i = 0; i < count; ++i) line[i] -= 1;
    picked = line[1];
  }
  out[1] = picked;
}
