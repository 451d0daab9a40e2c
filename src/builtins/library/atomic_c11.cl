// The atomic functions of OpenCL C 2.0, and those of cl_ext_float_atomics.
//
// All memory is coherent, so only a fence looks at its scope. As in atomic.cl, pointers lose `volatile`.

#define ATOMIC(space, type) volatile space atomic_##type* p
#define PLAIN(space, type) (space type*)p
#define UNPACK(...) __VA_ARGS__

// The three forms of a function. `parameters` is in parentheses, and `body` may use `order`.
#define FORMS(result, name, parameters, body)                                                                \
  BUILTIN result name(UNPACK parameters) {                                                                   \
    enum { order = __ATOMIC_SEQ_CST };                                                                       \
    return body;                                                                                             \
  }                                                                                                          \
  BUILTIN result name##_explicit(UNPACK parameters, memory_order order) { return body; }                     \
  BUILTIN result name##_explicit(UNPACK parameters, memory_order order, memory_scope scope) { return body; }

// A locked instruction is the same for every order, so an update need only tell the optimiser about two.
#define ORDERED(operation, ...)                                                                              \
  ((int)order == __ATOMIC_RELAXED ? operation(__VA_ARGS__, __ATOMIC_RELAXED)                                 \
                                  : operation(__VA_ARGS__, __ATOMIC_SEQ_CST))

#define UPDATE(name, space, type, operand)                                                                   \
  FORMS(type, atomic_fetch_##name, (ATOMIC(space, type), operand value),                                     \
        ORDERED(__atomic_fetch_##name, PLAIN(space, type), value))

#define ARITHMETIC(space, type)                                                                              \
  UPDATE(add, space, type, type)                                                                             \
  UPDATE(sub, space, type, type) UPDATE(min, space, type, type) UPDATE(max, space, type, type)

#define LOGIC(space, type)                                                                                   \
  UPDATE(and, space, type, type) UPDATE(or, space, type, type) UPDATE(xor, space, type, type)

// Values move as integers of their size.
#define MOVES(space, type)                                                                                   \
  FORMS(type, atomic_load, (ATOMIC(space, type)),                                                            \
        as_##type((SIGNED(type))ORDERED(__atomic_load_n, PLAIN(space, SIGNED(type)))))                       \
  FORMS(void, atomic_store, (ATOMIC(space, type), type value),                                               \
        __atomic_store_n(PLAIN(space, SIGNED(type)), __builtin_astype(value, SIGNED(type)), order))          \
  FORMS(type, atomic_exchange, (ATOMIC(space, type), type value),                                            \
        as_##type((SIGNED(type))ORDERED(__atomic_exchange_n, PLAIN(space, SIGNED(type)),                     \
                                        __builtin_astype(value, SIGNED(type)))))

#define COMPARE_EXCHANGE(name, type)                                                                         \
  BUILTIN bool name##_explicit(ATOMIC(__generic, type), type* expected, type value, memory_order success,    \
                               memory_order failure) {                                                       \
    SIGNED(type)* bits = PLAIN(__generic, SIGNED(type));                                                     \
    SIGNED(type)* old = (SIGNED(type)*)expected;                                                             \
    SIGNED(type) new = __builtin_astype(value, SIGNED(type));                                                \
    if (success == memory_order_relaxed && failure == memory_order_relaxed)                                  \
      return __atomic_compare_exchange_n(bits, old, new, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);         \
    return __atomic_compare_exchange_n(bits, old, new, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);           \
  }                                                                                                          \
  BUILTIN bool name##_explicit(ATOMIC(__generic, type), type* expected, type value, memory_order success,    \
                               memory_order failure, memory_scope scope) {                                   \
    return name##_explicit(p, expected, value, success, failure);                                            \
  }                                                                                                          \
  BUILTIN bool name(ATOMIC(__generic, type), type* expected, type value) {                                   \
    return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);                  \
  }

#define INIT(type)                                                                                           \
  BUILTIN void atomic_init(ATOMIC(__generic, type), type value) { *PLAIN(__generic, type) = value; }

#define ANY_TYPE(type)                                                                                       \
  INIT(type)                                                                                                 \
  MOVES(__generic, type)                                                                                     \
  ARITHMETIC(__generic, type)                                                                                \
  COMPARE_EXCHANGE(atomic_compare_exchange_strong, type)                                                     \
  COMPARE_EXCHANGE(atomic_compare_exchange_weak, type)

#define INTEGER(type) ANY_TYPE(type) LOGIC(__generic, type)
INTEGER(int)
INTEGER(uint)
INTEGER(long)
INTEGER(ulong)
ANY_TYPE(float)
ANY_TYPE(double)
INIT(half)
MOVES(__generic, half)
ARITHMETIC(__generic, half)

// An atomic_uintptr_t also takes a ptrdiff_t.
UPDATE(add, __generic, ulong, long)
UPDATE(sub, __generic, ulong, long)

// The extension has overloads for named address spaces beside the generic ones.
#define FLOATS_IN(space)                                                                                     \
  MOVES(space, half) ARITHMETIC(space, half) ARITHMETIC(space, float) ARITHMETIC(space, double)
FLOATS_IN(__global)
FLOATS_IN(__local)

// Where opencl-c.h has a half, the declarations that are built into Clang have an atomic_half.
#define STORE_HALF(space)                                                                                    \
  FORMS(void, atomic_store, (ATOMIC(space, half), atomic_half value),                                        \
        __atomic_store_n(PLAIN(space, short), *(__private short*)&value, order))
STORE_HALF(__global)
STORE_HALF(__local)
STORE_HALF(__generic)

FORMS(bool, atomic_flag_test_and_set, (ATOMIC(__generic, flag)),
      ORDERED(__atomic_exchange_n, PLAIN(__generic, int), 1) != 0)
FORMS(void, atomic_flag_clear, (ATOMIC(__generic, flag)), __atomic_store_n(PLAIN(__generic, int), 0, order))

// A work-group runs on one thread, so within it only the compiler could reorder anything.
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  bool beyond_group = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
  if (beyond_group && flags != CLK_LOCAL_MEM_FENCE)
    __atomic_thread_fence(order);
  else
    __atomic_signal_fence(order);
}
