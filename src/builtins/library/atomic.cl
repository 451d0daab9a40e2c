// The atomic functions of OpenCL 1.2 and its extensions. They order nothing but themselves.
//
// Each drops `volatile` from its pointer, which leaves a pipeline free to combine the lanes' operations.

#define UPDATE(name, operation, space, type)                                                                 \
  BUILTIN type name(volatile space type* p, type value) {                                                    \
    return operation((space type*)p, value, __ATOMIC_RELAXED);                                               \
  }

#define ATOMICS(prefix, space, type)                                                                         \
  UPDATE(prefix##_add, __atomic_fetch_add, space, type)                                                      \
  UPDATE(prefix##_sub, __atomic_fetch_sub, space, type)                                                      \
  UPDATE(prefix##_min, __atomic_fetch_min, space, type)                                                      \
  UPDATE(prefix##_max, __atomic_fetch_max, space, type)                                                      \
  UPDATE(prefix##_and, __atomic_fetch_and, space, type)                                                      \
  UPDATE(prefix##_or, __atomic_fetch_or, space, type)                                                        \
  UPDATE(prefix##_xor, __atomic_fetch_xor, space, type)                                                      \
  UPDATE(prefix##_xchg, __atomic_exchange_n, space, type)                                                    \
  BUILTIN type prefix##_inc(volatile space type* p) {                                                        \
    return __atomic_fetch_add((space type*)p, 1, __ATOMIC_RELAXED);                                          \
  }                                                                                                          \
  BUILTIN type prefix##_dec(volatile space type* p) {                                                        \
    return __atomic_fetch_sub((space type*)p, 1, __ATOMIC_RELAXED);                                          \
  }                                                                                                          \
  BUILTIN type prefix##_cmpxchg(volatile space type* p, type expected, type value) {                         \
    return __sync_val_compare_and_swap((space type*)p, expected, value);                                     \
  }

#define ATOMICS_IN(space)                                                                                    \
  ATOMICS(atomic, space, int)                                                                                \
  ATOMICS(atomic, space, uint)                                                                               \
  ATOMICS(atom, space, int)                                                                                  \
  ATOMICS(atom, space, uint)                                                                                 \
  ATOMICS(atom, space, long)                                                                                 \
  ATOMICS(atom, space, ulong)                                                                                \
  BUILTIN float atomic_xchg(volatile space float* p, float value) {                                          \
    return as_float(__atomic_exchange_n((space int*)p, as_int(value), __ATOMIC_RELAXED));                    \
  }

ATOMICS_IN(__global)
ATOMICS_IN(__local)
ATOMICS_IN(__generic)
