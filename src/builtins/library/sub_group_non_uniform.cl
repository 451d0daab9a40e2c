// Reductions and scans over the active work-items of a sub-group, or of a cluster within it.
#ifndef BODY
#include "library/collective.h"
#include "primitives.h"

#define LANE __weft_sub_group_local_id()
#define ACTIVE __weft_lanes_ballot(true)

// The highest of some lanes that are below `limit`, or the work-item's own if there is none. The size is a
// constant, and vector units find a bit faster in 32.
HELPER uint last_below(ulong lanes, uint limit) {
  if (__weft_sub_group_max_size() > 32) {
    lanes &= limit == 0 ? 0 : ULONG_MAX >> (64 - limit);
    return lanes ? 63 - clz(lanes) : LANE;
  }
  uint low = (uint)lanes & (limit == 0 ? 0 : UINT_MAX >> (32 - limit));
  return low ? 31 - clz(low) : LANE;
}

#define BODY "library/sub_group_non_uniform.cl"
#include "generic/each_type.h"

#define LOGICAL(operation)                                                                                   \
  LOGICAL_FORM(sub_group_non_uniform, reduce, operation, operation)                                          \
  LOGICAL_FORM(sub_group_non_uniform, scan_inclusive, operation, operation)                                  \
  LOGICAL_FORM(sub_group_non_uniform, scan_exclusive, operation, operation)                                  \
  BUILTIN int sub_group_clustered_reduce_logical_##operation(int value, uint size) {                         \
    return sub_group_clustered_reduce_##operation((int)(value != 0), size);                                  \
  }
LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)

#elif WIDTH == 1

// Scans each cluster of `size` lanes. A work-item keeps the lane of the last value that it has not taken in, or
// its own once there is none, and each step doubles the number that it has.
#define NON_UNIFORM(name, operation)                                                                         \
  HELPER S scan_##name(S value, ulong active, uint size) {                                                   \
    uint earlier = last_below(active, LANE);                                                                 \
    if (earlier < (LANE & -size)) earlier = LANE;                                                            \
    for (uint done = 1; done < min(size, __weft_sub_group_max_size()); done *= 2) {                          \
      S before = sub_group_shuffle(value, earlier);                                                          \
      uint next = sub_group_shuffle(earlier, earlier);                                                       \
      value = earlier != LANE ? COMBINE_##operation(before, value) : value;                                  \
      earlier = next != earlier ? next : LANE;                                                               \
    }                                                                                                        \
    return value;                                                                                            \
  }                                                                                                          \
  BUILTIN S sub_group_non_uniform_scan_inclusive_##name(S value) {                                           \
    return scan_##name(value, ACTIVE, __weft_sub_group_max_size());                                          \
  }                                                                                                          \
  BUILTIN S sub_group_non_uniform_scan_exclusive_##name(S value) {                                           \
    uint earlier = last_below(ACTIVE, LANE);                                                                 \
    S before = sub_group_shuffle(sub_group_non_uniform_scan_inclusive_##name(value), earlier);               \
    return earlier != LANE ? before : IDENTITY_##operation;                                                  \
  }                                                                                                          \
  BUILTIN S sub_group_non_uniform_reduce_##name(S value) {                                                   \
    return sub_group_shuffle(sub_group_non_uniform_scan_inclusive_##name(value), 63 - clz(ACTIVE));          \
  }                                                                                                          \
  BUILTIN S sub_group_clustered_reduce_##name(S value, uint size) {                                          \
    ulong active = ACTIVE;                                                                                   \
    uint end = min((LANE & -size) + size, __weft_sub_group_max_size());                                      \
    return sub_group_shuffle(scan_##name(value, active, size), last_below(active, end));                     \
  }
NON_UNIFORM(add, add)
NON_UNIFORM(mul, mul)
NON_UNIFORM(min, min)
NON_UNIFORM(max, max)
#if !IS_FLOAT(S)
NON_UNIFORM(and, bitwise_and)
NON_UNIFORM(or, bitwise_or)
NON_UNIFORM(xor, bitwise_xor)
#endif

#endif
