// RUN: weftc %s -cl-std=CL3.0 --target=x86-64-v3 --remarks -o %t 2>&1 | FileCheck %s

// CHECK: exchange: sub-groups: of size 8
// CHECK: exchange: region 0: vectorised, 8 lanes
kernel void exchange(global float* data) {
  float own = data[get_global_id(0)]; // CHECK: :[[#@LINE]]: exchange: load: consecutive
  data[get_global_id(0)] = sub_group_reduce_add(own) + sub_group_shuffle_xor(own, 1);
}
