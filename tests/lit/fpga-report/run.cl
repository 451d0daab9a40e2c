// RUN: echo '{"channels": [{"name": "c", "capacity": 8, "packets": 90, "peak": 5, "readStalls": 7, "writeStalls": 2}]}' > %t
// RUN: weftc %s --target fpga --report --run=%t | FileCheck %s
// RUN: not weftc %s --target fpga --report --run=%s 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: is not a file of WEFT_CHANNEL_STATS
channel int c __attribute__((depth(8)));

// CHECK: run.cl:[[#@LINE+1]]: run: 'c' carried 90 packets and held at most 5 of 8; it was full at 2 writes
kernel void send() { write_channel_intel(c, 1); }
// CHECK: run.cl:[[#@LINE+1]]: run: {{.*}} empty at 7 reads
kernel void take(global int* out) { *out = read_channel_intel(c); }
