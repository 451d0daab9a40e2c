// What only SPIR-V needs: writes of integers that have no sign of their own, and what translators call for the
// instructions of SPV_INTEL_subgroups and SPV_KHR_bit_instructions.
#ifndef BODY
#include "primitives.h"

#define WRITE_INTEGERS(type, position)                                                                       \
  BUILTIN void __write_image_integers(type image, position at, int4 colour) {                                \
    int format = get_image_channel_data_type(image);                                                         \
    if (format >= CLK_UNSIGNED_INT8 && format <= CLK_UNSIGNED_INT32)                                         \
      write_imageui(image, at, as_uint4(colour));                                                            \
    else                                                                                                     \
      write_imagei(image, at, colour);                                                                       \
  }
#define WRITES(access)                                                                                       \
  WRITE_INTEGERS(access image1d_t, int)                                                                      \
  WRITE_INTEGERS(access image1d_buffer_t, int)                                                               \
  WRITE_INTEGERS(access image1d_array_t, int2)                                                               \
  WRITE_INTEGERS(access image2d_t, int2)                                                                     \
  WRITE_INTEGERS(access image2d_array_t, int4)                                                               \
  WRITE_INTEGERS(access image3d_t, int4)
WRITES(write_only)
WRITES(read_write)

#define BODY "library/spirv.cl"
#include "generic/each_type.h"
#else

#if WIDTH == 1
BUILTIN T intel_sub_group_shuffle(T value, uint from) { return sub_group_shuffle(value, from); }
#else
BUILTIN T intel_sub_group_shuffle(T value, uint from) { return sub_group_broadcast(value, from); }
#endif

BUILTIN T intel_sub_group_shuffle_xor(T value, uint mask) {
  return intel_sub_group_shuffle(value, __weft_sub_group_local_id() ^ mask);
}

BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint distance) {
  uint from = __weft_sub_group_local_id() + distance, size = get_max_sub_group_size();
  T near = intel_sub_group_shuffle(current, from), far = intel_sub_group_shuffle(next, from - size);
  return from < size ? near : far;
}

BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint distance) {
  return intel_sub_group_shuffle_down(previous, current, get_max_sub_group_size() - distance);
}

#if !IS_FLOAT(S)
BUILTIN T bit_reverse(T value) { return __builtin_elementwise_bitreverse(value); }
#endif

#if KIND(S) == UNSIGNED_KIND && WIDTH != 3
#undef TYPED
#if BITS(S) == 32
#define TYPED(name) PASTE(name, N)
#elif BITS(S) == 8
#define TYPED(name) PASTE3(name, _uc, N)
#elif BITS(S) == 16
#define TYPED(name) PASTE3(name, _us, N)
#else
#define TYPED(name) PASTE3(name, _ul, N)
#endif
#define IN_BLOCK p[i * get_max_sub_group_size() + __weft_sub_group_local_id()]
#define BLOCK_FUNCTIONS(space)                                                                               \
  BUILTIN T TYPED(intel_sub_group_block_read)(const space S* p) {                                            \
    T result;                                                                                                \
    EACH_ELEMENT(((__private S*)&result)[i] = IN_BLOCK)                                                      \
    return result;                                                                                           \
  }                                                                                                          \
  BUILTIN void TYPED(intel_sub_group_block_write)(space S * p, T value) {                                    \
    EACH_ELEMENT(IN_BLOCK = ((__private S*)&value)[i])                                                       \
  }
BLOCK_FUNCTIONS(__global)
BLOCK_FUNCTIONS(__local)
#endif

#endif
