// RUN: weftc %s --target fpga --report -o %t.merged.json
// RUN: FileCheck %s --check-prefix=MERGED < %t.merged.json
// MERGED: "notice": "This report is of the hardware that Weft builds
// MERGED: "kind": "load"
// MERGED: "bits": 512
// MERGED: "reason": "16 neighbouring accesses are one unit; volatile only rules out a cache{{.*}} aoc 21.2"
// MERGED-NEXT: "unit": "burst-coalesced"
// MERGED-NEXT: "eligible": []
// MERGED-NOT: "kind": "load"
// MERGED: "ports"

// RUN: weftc %s --target fpga --strict-volatile --report -o %t.apart.json
// RUN: FileCheck %s --check-prefix=APART < %t.apart.json
// APART: "accesses"
// APART-COUNT-16: "cause": "volatile"
// APART-NOT: "cause"

// RUN: not weftc --diff %t.merged.json %t.apart.json | FileCheck %s --check-prefix=LOST
// RUN: weftc --diff %t.apart.json %t.merged.json
// RUN: weftc %s --target fpga --report -DWIDTH=8 -o %t.narrow.json
// RUN: weftc --diff %t.merged.json %t.narrow.json | FileCheck %s --check-prefix=NARROW
// LOST: LOST sum: {{.*}} 512 bits, burst-coalesced -> strided, 32 bits
// NARROW: changed sum: {{.*}} 512 bits, burst-coalesced -> consecutive, 256 bits
#ifndef WIDTH
#define WIDTH 16
#endif

kernel void sum(global const volatile float* restrict in, global float* restrict out, int n) {
  for (int i = 0; i < n; ++i) {
    float total = 0;
#pragma unroll
    for (int j = 0; j < WIDTH; ++j) total += in[i * WIDTH + j];
    out[i] = total;
  }
}
