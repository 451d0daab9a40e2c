// A long shift register stays in memory: unrolled, it takes minutes to compile. A short one becomes values.
// RUN: weftc --target=fpga -DLENGTH=200 -emit-llvm %s | FileCheck %s --check-prefix=LONG
// RUN: weftc --target=fpga -DLENGTH=8 -emit-llvm %s | FileCheck %s --check-prefix=SHORT
// LONG: %taps{{.*}} = alloca [804 x i8]
// SHORT-NOT: %taps{{.*}} = alloca
channel float in, out;

kernel void delay(int count) {
  float taps[LENGTH + 1];
  for (int i = 0; i < count; ++i) {
#pragma unroll
    for (int tap = 0; tap < LENGTH; ++tap) taps[tap] = taps[tap + 1];
    taps[LENGTH] = read_channel_intel(in);
    write_channel_intel(out, taps[0]);
  }
}
