// RUN: weftc %s -cl-std=CL3.0 --target=x86-64-v3 --remarks -o %t 2>&1 | FileCheck %s --implicit-check-not=gather
// RUN: weftc %s -cl-std=CL3.0 --target=nvptx -S | FileCheck %s --check-prefix=PTX

// CHECK: blocks: region 0: vectorised, 8 lanes
kernel void blocks(global uint* data) {
  global uint* own = data + get_group_id(0) * 16;
  uint2 block = intel_sub_group_block_read2(own);
  intel_sub_group_block_write(own, intel_sub_group_shuffle_down(block.x, block.y, 1));
}

// CHECK: partial: region 0: vectorised, 8 lanes
kernel void partial(global int* data) {
  int own = data[get_global_id(0)];
  if (own > 0) own = sub_group_non_uniform_scan_inclusive_mul(own) + sub_group_clustered_reduce_max(own, 4);
  data[get_global_id(0)] = sub_group_rotate(own, 1);
}

// CHECK: bits: region 0: vectorised
kernel void bits(global uint* data) {
  uint own = bitfield_insert(bit_reverse(data[get_global_id(0)]), (uint)clock_read_sub_group(), 3, 4);
  data[get_global_id(0)] = intel_convert_bfloat16_as_ushort(as_float(own));
}

// CHECK: bytes: region 0: vectorised
// PTX: dp4a.u32.s32
kernel void bytes(global int* sums, global const uchar4* a, global const char4* b) {
  sums[get_global_id(0)] += dot(a[get_global_id(0)], b[get_global_id(0)]);
}
