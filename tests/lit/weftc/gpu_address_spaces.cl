// RUN: weftc %s -cl-std=CL3.0 -S --target nvptx | FileCheck %s
// CHECK: .global {{.*}}pointer
global int* global pointer;

// An array's first values are copied from constant memory, which a GPU treats as global.
// CHECK-LABEL: .entry weft_table(
kernel void table(global int* out) {
  int values[8] = {3, 1, 4, 1, 5, 9, 2, 6};
  values[out[0]] = 0;
  out[1] = values[out[2]] + (pointer == 0);
  pointer = out;
}
