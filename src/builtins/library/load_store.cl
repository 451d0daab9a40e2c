// vload and vstore, with their forms that keep floats in memory as halves.
//
// Offsets are taken as signed, since programs pass negative ones.
#ifndef BODY
#define BODY "library/load_store.cl"
#include "generic/each_type.h"
#else

#if WIDTH == 3
// Clang would widen an access of a three-element vector to four.
#define LOAD(space)                                                                                          \
  BUILTIN T vload3(size_t offset, const space S* p) {                                                        \
    p += 3 * (long)offset;                                                                                   \
    return (T)(p[0], p[1], p[2]);                                                                            \
  }
#define STORE(space)                                                                                         \
  BUILTIN void vstore3(T value, size_t offset, space S* p) {                                                 \
    p += 3 * (long)offset;                                                                                   \
    EACH_ELEMENT(p[i] = value[i])                                                                            \
  }
#elif WIDTH > 1
#define UNALIGNED PASTE(unaligned_, T)
typedef T UNALIGNED __attribute__((aligned(sizeof(S))));
#define LOAD(space)                                                                                          \
  BUILTIN T VEC(vload)(size_t offset, const space S* p) { return ((const space UNALIGNED*)p)[(long)offset]; }
#define STORE(space)                                                                                         \
  BUILTIN void VEC(vstore)(T value, size_t offset, space S* p) {                                             \
    ((space UNALIGNED*)p)[(long)offset] = value;                                                             \
  }
#endif

#if WIDTH > 1
EACH_SPACE(LOAD)
EACH_WRITABLE_SPACE(STORE)
#undef LOAD
#undef STORE
#endif

#if IS_FLOAT(S) && BITS(S) > 16
#if WIDTH == 1
#define LOAD(offset, p) (p)[(long)offset]
#define STORE(value, offset, p) (p)[(long)offset] = value
#else
#define LOAD VEC(vload)
#define STORE VEC(vstore)
#endif
// The aligned forms step over four halves for a vector of three.
#define ALIGNED_STEP (WIDTH == 3 ? 4 : WIDTH)

#define LOAD_HALF(space)                                                                                     \
  BUILTIN T VEC(vload_half)(size_t offset, const space half* p) { return CAST(float, LOAD(offset, p)); }     \
  BUILTIN T VEC(vloada_half)(size_t offset, const space half* p) {                                           \
    return VEC(vload_half)(0, p + (long)offset * ALIGNED_STEP);                                              \
  }
#define STORE_HALF(space, mode)                                                                              \
  BUILTIN void PASTE3(vstore_half, N, mode)(T value, size_t offset, space half* p) {                         \
    STORE(PASTE3(convert_half, N, mode)(value), offset, p);                                                  \
  }                                                                                                          \
  BUILTIN void PASTE3(vstorea_half, N, mode)(T value, size_t offset, space half* p) {                        \
    PASTE3(vstore_half, N, mode)(value, 0, p + (long)offset * ALIGNED_STEP);                                 \
  }
#define STORE_HALF_IN_EACH_MODE(space)                                                                       \
  STORE_HALF(space, )                                                                                        \
  STORE_HALF(space, _rte) STORE_HALF(space, _rtz) STORE_HALF(space, _rtp) STORE_HALF(space, _rtn)

#if BITS(S) == 32
EACH_SPACE(LOAD_HALF)
#endif
EACH_WRITABLE_SPACE(STORE_HALF_IN_EACH_MODE)
#undef LOAD
#undef STORE
#endif

#endif
