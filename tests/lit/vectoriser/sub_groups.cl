// RUN: weftc %s -cl-std=CL3.0 --target=x86-64-v3 --remarks -o %t 2>&1 | FileCheck %s

// CHECK: exchange: sub-groups: of size 8
// CHECK: exchange: region 0: vectorised, 8 lanes
kernel void exchange(global float* data) {
  float own = data[get_global_id(0)]; // CHECK: :[[#@LINE]]: exchange: load: consecutive
  data[get_global_id(0)] = sub_group_reduce_add(own) + sub_group_shuffle_xor(own, 1);
}

// CHECK: per_group: sub-groups: of size 32, which the source seems to count on
kernel void per_group(global float* sums, global float* rows) {
  sums[get_group_id(0)] = sub_group_reduce_add(rows[get_group_id(0) * 32 + get_local_id(0)]);
}

// CHECK: per_sub_group: sub-groups: of size 8{{$}}
kernel void per_sub_group(global float* sums, global float* row) {
  sums[get_sub_group_id()] = sub_group_reduce_add(row[get_local_id(0)]);
}

// CHECK: per_row: sub-groups: of size 16, which the source seems to count on
__attribute__((reqd_work_group_size(16, 4, 1))) kernel void per_row(global int* data) {
  data[get_global_id(1)] = intel_sub_group_shuffle(data[get_global_id(0)], 15);
}
