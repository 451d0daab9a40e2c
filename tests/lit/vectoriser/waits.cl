// RUN: weftc %s --target=x86-64-v3 --vectorize=8 --remarks -o %t 2>&1 | FileCheck %s

// A loop over atomic operations may wait, unless it is proved not to.

// CHECK: semaphore: region 0: scalar, as a loop may wait
kernel void semaphore(global int* lock) {
  while (atomic_inc(lock) != 0) atomic_dec(lock);
}

// CHECK: lock_bit: region 0: scalar, as a loop may wait
kernel void lock_bit(volatile global int* word) {
  int open;
  do open = *word & ~1;
  while (atomic_cmpxchg(word, open, open | 1) != open);
}

// CHECK: fenced_flag: region 0: scalar, as a loop may wait
kernel void fenced_flag(global int* flags) {
  while (!flags[get_global_id(0)]) mem_fence(CLK_GLOBAL_MEM_FENCE);
  flags[get_global_id(0) + 1] = 1;
}

// CHECK: float_sum: region 0: vectorised
kernel void float_sum(volatile global int* sum, global const float* in) {
  int old;
  do old = *sum;
  while (atomic_cmpxchg(sum, old, as_int(as_float(old) + in[get_global_id(0)])) != old);
}

// CHECK: work_queue: region 0: vectorised
kernel void work_queue(global int* next, global float* data, int n) {
  for (int job = atomic_inc(next); job < n; job = atomic_inc(next)) data[job] *= 2;
}

// CHECK: counts: region 0: vectorised
kernel void counts(global int* bins, global const uchar* in, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(bins + in[i]);
}
