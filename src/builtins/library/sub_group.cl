// Sub-group functions, with those of the khr extensions for extended types, votes, ballots, shuffles and rotation.
#ifndef BODY
#include "library/collective.h"
#include "primitives.h"

HELPER uint sub_groups_in(size_t items) {
  return ((uint)items + __weft_sub_group_max_size() - 1) / __weft_sub_group_max_size();
}

HELPER uint group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

HELPER uint enqueued_group_size(void) {
  return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

BUILTIN uint get_sub_group_id(void) { return __weft_sub_group_id(); }
BUILTIN uint get_sub_group_local_id(void) { return __weft_sub_group_local_id(); }
BUILTIN uint get_max_sub_group_size(void) { return min(__weft_sub_group_max_size(), enqueued_group_size()); }
BUILTIN uint get_num_sub_groups(void) { return sub_groups_in(group_size()); }
BUILTIN uint get_enqueued_num_sub_groups(void) { return sub_groups_in(enqueued_group_size()); }

BUILTIN uint get_sub_group_size(void) {
  return min(__weft_sub_group_max_size(), group_size() - __weft_sub_group_id() * __weft_sub_group_max_size());
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __weft_lanes_barrier(); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  bool beyond_group = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
  if (beyond_group) __atomic_thread_fence(__ATOMIC_RELEASE);
  __weft_lanes_barrier();
  if (beyond_group) __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

// Votes.
HELPER uint first_active(void) { return __builtin_ctzl(__weft_lanes_ballot(true)); }

BUILTIN int sub_group_elect(void) { return __weft_sub_group_local_id() == first_active(); }
BUILTIN int sub_group_all(int predicate) { return __weft_lanes_ballot(!predicate) == 0; }
BUILTIN int sub_group_any(int predicate) { return __weft_lanes_ballot(predicate) != 0; }
BUILTIN int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
BUILTIN int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }

// Ballots. A sub-group has at most 64 work-items, so only the first two words count.
HELPER uint4 as_ballot(ulong bits) { return (uint4)((uint)bits, (uint)(bits >> 32), 0, 0); }
HELPER ulong bits_of(uint4 ballot) { return (ulong)ballot.y << 32 | ballot.x; }
HELPER ulong up_to(uint lane) { return (2UL << lane) - 1; }
HELPER ulong members(void) { return up_to(get_sub_group_size() - 1); }
HELPER ulong in_largest(uint4 ballot) { return bits_of(ballot) & up_to(get_max_sub_group_size() - 1); }
HELPER ulong own_bit(void) { return 1UL << __weft_sub_group_local_id(); }
HELPER ulong earlier(void) { return own_bit() - 1; }

BUILTIN uint4 sub_group_ballot(int predicate) { return as_ballot(__weft_lanes_ballot(predicate)); }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return (bits_of(ballot) & own_bit()) != 0; }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) { return bits_of(ballot) >> index & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(in_largest(ballot)); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return popcount(bits_of(ballot) & earlier()); }

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return popcount(bits_of(ballot) & (earlier() | own_bit()));
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(in_largest(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - clz(in_largest(ballot)); }
BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot(own_bit()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(earlier()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(earlier() | own_bit()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(members() & ~earlier()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return as_ballot(members() & ~(earlier() | own_bit())); }

#define BODY "library/sub_group.cl"
#include "generic/each_type.h"

LOGICAL_COLLECTIVES(sub_group)

#elif WIDTH == 1

BUILTIN S sub_group_shuffle(S value, uint from) {
  U bits = AS(UNSIGNED(S), value);
  U moved = BITS(S) == 64 ? __weft_lanes_shuffle64(bits, from) : __weft_lanes_shuffle32(bits, from);
  return AS(S, moved);
}

BUILTIN S sub_group_shuffle_xor(S value, uint mask) {
  return sub_group_shuffle(value, __weft_sub_group_local_id() ^ mask);
}

BUILTIN S sub_group_shuffle_up(S value, uint distance) {
  return sub_group_shuffle(value, __weft_sub_group_local_id() - distance);
}

BUILTIN S sub_group_shuffle_down(S value, uint distance) {
  return sub_group_shuffle(value, __weft_sub_group_local_id() + distance);
}

BUILTIN S sub_group_rotate(S value, int distance) {
  int size = get_max_sub_group_size(), rest = distance % size;
  int from = __weft_sub_group_local_id() + (rest < 0 ? rest + size : rest);
  return sub_group_shuffle(value, from < size ? from : from - size);
}

BUILTIN S sub_group_clustered_rotate(S value, int distance, uint size) {
  uint lane = __weft_sub_group_local_id();
  return sub_group_shuffle(value, bitselect(lane, lane + distance, size - 1));
}

BUILTIN S sub_group_broadcast(S value, uint from) { return sub_group_shuffle(value, from); }
BUILTIN S sub_group_non_uniform_broadcast(S value, uint from) { return sub_group_shuffle(value, from); }
BUILTIN S sub_group_broadcast_first(S value) { return sub_group_shuffle(value, first_active()); }

BUILTIN int sub_group_non_uniform_all_equal(S value) {
  return sub_group_all(value == sub_group_broadcast_first(value));
}

#define SUB_GROUP_COLLECTIVES(operation)                                                                     \
  BUILTIN S sub_group_scan_inclusive_##operation(S value) {                                                  \
    for (uint distance = 1; distance < __weft_sub_group_max_size(); distance *= 2) {                         \
      S before = sub_group_shuffle_up(value, distance);                                                      \
      value = __weft_sub_group_local_id() >= distance ? COMBINE_##operation(before, value) : value;          \
    }                                                                                                        \
    return value;                                                                                            \
  }                                                                                                          \
  BUILTIN S sub_group_scan_exclusive_##operation(S value) {                                                  \
    S before = sub_group_shuffle_up(sub_group_scan_inclusive_##operation(value), 1);                         \
    return __weft_sub_group_local_id() == 0 ? IDENTITY_##operation : before;                                 \
  }                                                                                                          \
  BUILTIN S sub_group_reduce_##operation(S value) {                                                          \
    return sub_group_shuffle(sub_group_scan_inclusive_##operation(value), get_sub_group_size() - 1);         \
  }
EACH_OPERATION(SUB_GROUP_COLLECTIVES)
#if !IS_FLOAT(S)
EACH_BITWISE_OPERATION(SUB_GROUP_COLLECTIVES)
#endif

#else

BUILTIN T sub_group_broadcast(T value, uint from) { RETURN_ELEMENTS(T, sub_group_shuffle(value[i], from)); }
BUILTIN T sub_group_non_uniform_broadcast(T value, uint from) { return sub_group_broadcast(value, from); }

#endif
