// Asynchronous copies and prefetch. The work-items share a copy out and do it at once.
#ifndef BODY
#define BODY "library/async_copy.cl"
#include "generic/each_type.h"
#else

// A three-element vector is copied with its padding.
#undef COPIED
#if WIDTH == 3
#define COPIED PASTE(S, 4)
#else
#define COPIED T
#endif

#define COPIES(to_space, from_space, to_index, from_index)                                                   \
  BUILTIN event_t async_work_group_strided_copy(to_space T* to, const from_space T* from, size_t count,      \
                                                size_t stride, event_t event) {                              \
    size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);                                \
    for (size_t i = get_local_linear_id(); i < count; i += items)                                            \
      ((to_space COPIED*)to)[to_index] = ((const from_space COPIED*)from)[from_index];                       \
    return event;                                                                                            \
  }                                                                                                          \
  BUILTIN event_t async_work_group_copy(to_space T* to, const from_space T* from, size_t count,              \
                                        event_t event) {                                                     \
    return async_work_group_strided_copy(to, from, count, 1, event);                                         \
  }
COPIES(__local, __global, i, (i * stride))
COPIES(__global, __local, (i * stride), i)

// A hint that hardware prefetchers do not need, and that would cost an instruction per lane.
BUILTIN void prefetch(const __global T* p, size_t count) {}

#endif
