// RUN: weftc %s --target fpga --report | FileCheck %s
// CHECK: {{[0-9]}}: write to link: 128 bits, a pipe
// CHECK: non-blocking read from link: 128 bits, a pipe
// CHECK: producer -> consumer: link, 128 bits, a pipe

kernel void producer(write_only pipe float4 __attribute__((blocking)) link, float4 value) {
  write_pipe(link, &value);
}

kernel void consumer(read_only pipe float4 link, global float4* out) {
  float4 value;
  if (read_pipe(link, &value) == 0) *out = value;
}
