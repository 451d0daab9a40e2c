// RUN: weftc %s --target fpga --report | FileCheck %s
// CHECK: kernel stage, for fpga (single work-item, autorun, 4 copies)
// CHECK: non-blocking write to 4 of taps[4]: 32 bits, depth 0
// CHECK: Kernels and channels:
// CHECK-DAG: io "<in>" -> feed: outside, 512 bits, depth 0
// CHECK-DAG: feed -> stage: 1 of chain[4], 512 bits, depth 8
// CHECK-DAG: stage -> stage: 3 of chain[4], 512 bits, depth 8
// CHECK-DAG: stage -> drain: last, 512 bits, depth 2
// CHECK-DAG: stage -> drain: 2 of taps[4], 32 bits
// CHECK-DAG: stage -> (no kernel): 2 of taps[4], 32 bits
// CHECK-DAG: drain -> feed: credit, 8 bits
// CHECK-NOT: ->

// RUN: weftc %s --target fpga --report=json | FileCheck %s --check-prefix=JSON
// JSON: "channels"
// JSON: "name": "chain"
// JSON: "bits": 512
// JSON-NEXT: "depth": 8
// JSON: "kernel": "feed"
// JSON: "graph"
// JSON: "name": "stage"
// JSON-NEXT: "copies": 4

// RUN: weftc %s --target fpga --report=html | FileCheck %s --check-prefix=HTML --implicit-check-not='<in>'
// HTML: This report is of the hardware that Weft builds
// HTML: <svg
// HTML: io &quot;&lt;in&gt;&quot;</text>
// HTML: 3 of chain[4]</text>
#pragma OPENCL EXTENSION cl_intel_channels : enable

channel float16 outside __attribute__((io("<in>")));
channel float16 chain[4] __attribute__((depth(8)));
channel float16 last __attribute__((depth(2)));
channel float taps[4];
channel char credit;

kernel void feed(int n) {
  for (int i = 0; i < n; ++i) write_channel_intel(chain[0], read_channel_intel(outside));
  read_channel_intel(credit);
}

__attribute__((max_global_work_dim(0), autorun, num_compute_units(4))) kernel void stage(void) {
  int id = get_compute_id(0);
  float16 value = read_channel_intel(chain[id]) + 1;
  write_channel_nb_intel(taps[id], value.s0);
  if (id == 3)
    write_channel_intel(last, value);
  else
    write_channel_intel(chain[id + 1], value);
}

kernel void drain(global float16* out, int n) {
  for (int i = 0; i < n; ++i)
    out[i] = read_channel_intel(last) + read_channel_intel(taps[0]) + read_channel_intel(taps[1]);
  write_channel_intel(credit, 1);
}
