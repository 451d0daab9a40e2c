// Work-group collectives. Each ends with a barrier, after which the next may use the accumulator.
#ifndef BODY
#include "library/collective.h"
#include "primitives.h"

#define ACCUMULATOR ((__local S*)__weft_group_accumulator())

#define FETCH_add(p, value) __atomic_fetch_add(p, value, __ATOMIC_RELAXED)
#define FETCH_min(p, value) __atomic_fetch_min(p, value, __ATOMIC_RELAXED)
#define FETCH_max(p, value) __atomic_fetch_max(p, value, __ATOMIC_RELAXED)
#define FETCH_mul(p, value) fetch_mul(p, value)
#define FETCH_bitwise_and(p, value) __atomic_fetch_and(p, value, __ATOMIC_RELAXED)
#define FETCH_bitwise_or(p, value) __atomic_fetch_or(p, value, __ATOMIC_RELAXED)
#define FETCH_bitwise_xor(p, value) __atomic_fetch_xor(p, value, __ATOMIC_RELAXED)

#define BODY "library/work_group.cl"
#include "generic/each_type.h"

LOGICAL_COLLECTIVES(work_group)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min((uint)(predicate != 0)); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max((uint)(predicate != 0)); }

#elif WIDTH == 1 && (IS_FLOAT(S) || BITS(S) >= 32)

HELPER S accumulated(__local S* accumulator) {
  __weft_barrier();
  S result = *accumulator;
  __weft_barrier();
  return result;
}

// The lanes that retry have all seen the same value, so they still succeed in order.
HELPER S fetch_mul(__local S* p, S value) {
  U seen = __atomic_load_n((__local U*)p, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n((__local U*)p, &seen, AS(UNSIGNED(S), COMBINE_mul(AS(S, seen), value)),
                                      false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    continue;
  return AS(S, seen);
}

HELPER S broadcast_if(S value, bool chosen) {
  if (chosen) *ACCUMULATOR = value;
  return accumulated(ACCUMULATOR);
}

BUILTIN S work_group_broadcast(S value, size_t x) { return broadcast_if(value, get_local_linear_id() == x); }

BUILTIN S work_group_broadcast(S value, size_t x, size_t y) {
  return broadcast_if(value, get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == 0);
}

BUILTIN S work_group_broadcast(S value, size_t x, size_t y, size_t z) {
  return broadcast_if(value, get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z);
}

#define WORK_GROUP_COLLECTIVES(operation)                                                                    \
  HELPER S accumulate_##operation(S value) {                                                                 \
    *ACCUMULATOR = IDENTITY_##operation;                                                                     \
    __weft_barrier();                                                                                        \
    return FETCH_##operation(ACCUMULATOR, value);                                                            \
  }                                                                                                          \
  BUILTIN S work_group_reduce_##operation(S value) {                                                         \
    accumulate_##operation(value);                                                                           \
    return accumulated(ACCUMULATOR);                                                                         \
  }                                                                                                          \
  BUILTIN S work_group_scan_exclusive_##operation(S value) {                                                 \
    S before = accumulate_##operation(value);                                                                \
    __weft_barrier();                                                                                        \
    return before;                                                                                           \
  }                                                                                                          \
  BUILTIN S work_group_scan_inclusive_##operation(S value) {                                                 \
    S before = work_group_scan_exclusive_##operation(value);                                                 \
    return COMBINE_##operation(before, value);                                                               \
  }
EACH_OPERATION(WORK_GROUP_COLLECTIVES)
#if !IS_FLOAT(S)
EACH_BITWISE_OPERATION(WORK_GROUP_COLLECTIVES)
#endif

#endif
