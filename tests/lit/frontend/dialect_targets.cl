// Other compilers' constructs vectorise, and reach every target.
// RUN: weftc %s --target x86-64-v3 --remarks | FileCheck %s
// RUN: weftc %s --target nvptx -o %t
// RUN: weftc %s --target fpga -o %t
// RUN: weftc %s --target aarch64 -o %t
// RUN: weftc %s --emit-spirv -o %t.spv && weftc %t.spv -o %t

typedef struct {
  uint low : 5, high : 27;
} Fields;

__attribute__((overloadable)) int sqrt(int x) { return sqrt((float)x); }

// CHECK: k{{.*}}vectorised
kernel void k(global float* p, global Fields* fields, global half* h) {
  int i = get_global_id(0);
  float x = p[i];
  asm("" : "+f"(x));
  asm volatile("" ::: "memory");
  if (sizeof x == 8) asm("bar.sync 0;");
  float _Complex z = __builtin_complex(x, (float)h[i]);
  z = z * z / (z + 1);
  p[i] = __real__ z + __builtin_cbrtf(__imag__ z);
  fields[i].high = sqrt((int)fields[i].low);
}
