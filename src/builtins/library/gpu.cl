// What differs on GPUs. There, a function named gpu_f takes the place of f.
#ifndef BODY
#include "library/collective.h"
#include "primitives.h"

#define OVERLAY gpu_
#include "library/maths_without_runtime.h"

__global void* gpu___to_global(void* p) {
  return __weft_is_local(p) || __weft_is_private(p) ? 0 : (__global void*)p;
}
__local void* gpu___to_local(void* p) { return __weft_is_local(p) ? (__local void*)p : 0; }
__private void* gpu___to_private(void* p) { return __weft_is_private(p) ? (__private void*)p : 0; }
BUILTIN cl_mem_fence_flags gpu_get_fence(const void* p) {
  return __weft_is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags gpu_get_fence(void* p) { return gpu_get_fence((const void*)p); }

// A fence beyond the group empties the multiprocessor's cache, which local memory has no need of.
#define FENCE(name, order)                                                                                   \
  BUILTIN void gpu_##name(cl_mem_fence_flags flags) {                                                        \
    flags == CLK_LOCAL_MEM_FENCE ? __atomic_signal_fence(order) : __atomic_thread_fence(order);              \
  }
FENCE(mem_fence, __ATOMIC_ACQ_REL)
FENCE(read_mem_fence, __ATOMIC_ACQUIRE)
FENCE(write_mem_fence, __ATOMIC_RELEASE)

#define BODY "library/gpu.cl"
#include "generic/each_type.h"

LOGICAL_COLLECTIVES(gpu_work_group)

BUILTIN int gpu_work_group_all(int predicate) { return gpu_work_group_reduce_min((uint)(predicate != 0)); }
BUILTIN int gpu_work_group_any(int predicate) { return gpu_work_group_reduce_max((uint)(predicate != 0)); }

#elif WIDTH == 1 && (IS_FLOAT(S) || BITS(S) >= 32)

#define WORK_GROUP_COLLECTIVES(operation)                                                                    \
  BUILTIN S sub_group_scan_inclusive_##operation(S value);                                                   \
  /* Combines the totals of the first `count` sub-groups. */                                                 \
  HELPER S earlier_##operation(S scanned, uint count) {                                                      \
    __local S* totals = (__local S*)__weft_group_accumulator();                                              \
    if (get_sub_group_local_id() + 1 == get_sub_group_size()) totals[get_sub_group_id()] = scanned;          \
    __weft_barrier();                                                                                        \
    S sum = IDENTITY_##operation;                                                                            \
    for (uint i = 0; i < count; ++i) sum = COMBINE_##operation(sum, totals[i]);                              \
    __weft_barrier();                                                                                        \
    return sum;                                                                                              \
  }                                                                                                          \
  BUILTIN S gpu_work_group_reduce_##operation(S value) {                                                     \
    return earlier_##operation(sub_group_scan_inclusive_##operation(value), get_num_sub_groups());           \
  }                                                                                                          \
  BUILTIN S gpu_work_group_scan_inclusive_##operation(S value) {                                             \
    S scanned = sub_group_scan_inclusive_##operation(value);                                                 \
    S before = earlier_##operation(scanned, get_sub_group_id());                                             \
    return COMBINE_##operation(before, scanned);                                                             \
  }                                                                                                          \
  BUILTIN S gpu_work_group_scan_exclusive_##operation(S value) {                                             \
    S scanned = sub_group_scan_inclusive_##operation(value), own = sub_group_shuffle_up(scanned, 1);         \
    S before = earlier_##operation(scanned, get_sub_group_id());                                             \
    return get_sub_group_local_id() == 0 ? before : COMBINE_##operation(before, own);                        \
  }
EACH_OPERATION(WORK_GROUP_COLLECTIVES)
#if !IS_FLOAT(S)
EACH_BITWISE_OPERATION(WORK_GROUP_COLLECTIVES)
#endif

#endif
