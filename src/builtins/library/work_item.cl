// Work-item queries, barriers and fences.
#include "primitives.h"

BUILTIN uint get_work_dim(void) { return __weft_work_dim(); }
BUILTIN size_t get_global_id(uint dimension) { return __weft_global_id(dimension); }
BUILTIN size_t get_local_id(uint dimension) { return __weft_local_id(dimension); }
BUILTIN size_t get_group_id(uint dimension) { return __weft_group_id(dimension); }
BUILTIN size_t get_global_offset(uint dimension) { return __weft_global_offset(dimension); }
BUILTIN size_t get_global_size(uint dimension) { return __weft_global_size(dimension); }
BUILTIN size_t get_local_size(uint dimension) { return __weft_local_size(dimension); }
BUILTIN size_t get_enqueued_local_size(uint dimension) { return __weft_enqueued_local_size(dimension); }
BUILTIN size_t get_num_groups(uint dimension) { return __weft_group_count(dimension); }

HELPER size_t position(uint dimension) {
  return __weft_global_id(dimension) - __weft_global_offset(dimension);
}

BUILTIN size_t get_global_linear_id(void) {
  return (position(2) * __weft_global_size(1) + position(1)) * __weft_global_size(0) + position(0);
}

BUILTIN size_t get_local_linear_id(void) {
  size_t row = __weft_local_id(2) * __weft_local_size(1) + __weft_local_id(1);
  return row * __weft_local_size(0) + __weft_local_id(0);
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __weft_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __weft_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  bool beyond_group = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
  if (beyond_group) __atomic_thread_fence(__ATOMIC_RELEASE);
  __weft_barrier();
  if (beyond_group) __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

BUILTIN void mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_RELEASE); }

// Each work-item has finished its share of an asynchronous copy by the time that it gets here.
BUILTIN void wait_group_events(int count, __private event_t* events) { __weft_barrier(); }
BUILTIN void wait_group_events(int count, __generic event_t* events) { __weft_barrier(); }
