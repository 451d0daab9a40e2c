// Every language from OpenCL C 2.0 on can call the optional built-ins.
// RUN: weftc %s -o %t -cl-std=CL2.0 2>&1 | count 0
// RUN: weftc %s -o %t -cl-std=CL3.0 2>&1 | count 0
// RUN: weftc %s -o %t -cl-std=CLC++ 2>&1 | count 0
// RUN: weftc %s -o %t -cl-std=CLC++2021 2>&1 | count 0

// RUN: weftc %s -o %t -cl-std=CL3.0 -O3 -Werror 2>&1 | FileCheck %s
// CHECK: warning: '-O3' is another compiler's option, and is ignored

kernel void k(global float* p, local float* tile, global atomic_float* sum, read_only image2d_t image) {
  event_t copy = async_work_group_copy(tile, p, 4, 0);
  wait_group_events(1, &copy);
  float cosine;
  p[0] = sincos(p[1], &cosine) + vload4(0, tile).x + read_imagef(image, (int2)0).x;
  p[1] = sub_group_reduce_add(cosine) + work_group_reduce_add(cosine) + get_fence(to_global(p));
  atomic_fetch_add_explicit(sum, cosine, memory_order_relaxed, memory_scope_sub_group);
}
