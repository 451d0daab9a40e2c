// DEFINE: %{run} = weftc %s --fpga --target=x86-64-v3
// RUN: %{run} --passes=lower-channels | FileCheck %s --check-prefix=LOWER
// LOWER: call {{.*}} @__weft_import_channel_write(
// RUN: %{run} --passes=lower-channels,find-fibres | FileCheck %s --check-prefix=FIND
// FIND: "needsOrder", i64 1, {{.*}}"forcedWidth", i64 1
// RUN: %{run} --passes=lower-channels,simplify,pace-fibres | FileCheck %s --check-prefix=PACE
// PACE-LABEL: define {{.*}} @k.item(
// PACE: call void @__weft_barrier()
// PACE: @__weft_import_channel_write(i64 0,
// RUN: not %{run} -DRIVAL --passes=lower-channels,find-fibres,simplify,check-channel-ends 2>&1 | FileCheck %s --check-prefix=ENDS
// ENDS: channel 'c' is written by both

#pragma OPENCL EXTENSION cl_intel_channels : enable
channel int c;

kernel void k(int n) {
  for (int i = 0; i < n; ++i) write_channel_intel(c, get_global_id(0));
}

#ifdef RIVAL
kernel void rival() { write_channel_intel(c, 1); }
#endif
