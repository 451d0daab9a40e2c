// Sorts the keys of each work-group in local memory.
kernel void bitonic(global uint* sorted, global const uint* keys, local uint* block) {
  uint lane = get_local_id(0), size = get_local_size(0);
  block[lane] = keys[get_global_id(0)];
  for (uint run = 2; run <= size; run *= 2) {
    for (uint gap = run / 2; gap > 0; gap /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint own = block[lane], other = block[lane ^ gap];
      bool wants_less = ((lane & run) == 0) == ((lane & gap) == 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      block[lane] = wants_less ? min(own, other) : max(own, other);
    }
  }
  sorted[get_global_id(0)] = block[lane];
}
