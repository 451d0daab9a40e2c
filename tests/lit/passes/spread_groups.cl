// Groups whose local memory leaves room for few warps.
// DEFINE: %{ptx} = weftc %s --target=nvptx:sm_90 -S -o -

// Two groups fit, so each gets two warps, of which 12 lanes work.
// RUN: %{ptx} -DWORDS=1000 | FileCheck %s --check-prefix=TWO
// TWO: .maxntid 64
// TWO: setp.{{gt|lt}}.u32 {{.*}}, {{11|12}};
// RUN: %{ptx} -DWORDS=2000 | FileCheck %s --check-prefix=FOUR
// FOUR: .maxntid 128

// RUN: %{ptx} -DWORDS=100 | FileCheck %s --check-prefix=KEPT
// RUN: %{ptx} -DWORDS=2000 '-DMEET=barrier(CLK_LOCAL_MEM_FENCE)' | FileCheck %s --check-prefix=KEPT
// RUN: %{ptx} -DWORDS=2000 '-DMEET=*(volatile global int*)x' | FileCheck %s --check-prefix=KEPT
// KEPT: .maxntid 24

// RUN: weftc %s --target=nvptx:sm_90 -DWORDS=2000 --passes=spread-groups --remarks 2>&1 | FileCheck %s --check-prefix=SAID
// SAID: spread over 4 warps of 6 work-items
#ifndef MEET
#define MEET
#endif
__attribute__((reqd_work_group_size(24, 1, 1))) kernel void look_up(global int* x) {
  local int tables[24][WORDS];
  for (int i = 0; i < WORDS; ++i) tables[get_local_id(0)][i] = x[i];
  MEET;
  x[get_global_id(0)] = tables[get_local_id(0)][x[0]];
}
