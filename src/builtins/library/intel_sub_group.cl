// cl_intel_subgroups, with its forms for other types and for local memory.
#ifndef BODY
#include "library/texel.h"
#include "primitives.h"

#define DESCRIBE(access)                                                                                     \
  BUILTIN global void* __weft_reinterpret(access image2d_t image);                                           \
  HELPER Image describe(access image2d_t image) { return (Image)(size_t)__weft_reinterpret(image); }
DESCRIBE(read_only)
DESCRIBE(write_only)
DESCRIBE(read_write)

HELPER long row_bytes(Image image) { return (long)image->size[0] * image->format.bytes; }
HELPER global uchar* row_at(Image image, long y) {
  return image->data + clamp(y, 0L, image->size[1] - 1L) * image->pitch[0];
}

// Beyond either end of a row, its outermost texel repeats.
HELPER ulong read_past_edge(Image image, long x, long y, int bytes) {
  long texel = image->format.bytes;
  ulong value = 0;
  for (long at = x + bytes - 1; at >= x; --at)
    value = value << 8 | row_at(image, y)[clamp(at & -texel, 0L, row_bytes(image) - texel) + (at & (texel - 1))];
  return value;
}

HELPER void write_past_edge(Image image, long x, long y, int bytes, ulong value) {
  for (long at = x; at < x + bytes; ++at, value >>= 8)
    if (at >= 0 && at < row_bytes(image)) row_at(image, y)[at] = value;
}

#define BODY "library/intel_sub_group.cl"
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

#if !IS_FLOAT(S) && BITS(S) < 32
BUILTIN T intel_sub_group_broadcast(T value, uint from) { return sub_group_broadcast(value, from); }
#if WIDTH == 1
#define ALIAS(name)                                                                                          \
  BUILTIN S intel_sub_group_##name(S value) { return sub_group_##name(value); }
#define ALIASES(form) ALIAS(form##_add) ALIAS(form##_min) ALIAS(form##_max)
ALIASES(reduce)
ALIASES(scan_inclusive)
ALIASES(scan_exclusive)
#endif
#endif

#if KIND(S) == UNSIGNED_KIND && WIDTH != 3
#if WIDTH == 1
#define UNALIGNED PASTE(unaligned_, S)
typedef S UNALIGNED __attribute__((aligned(1)));

HELPER S PASTE(read_, S)(Image image, long x, long y) {
  x += __weft_sub_group_local_id() * sizeof(S);
  if (RARELY(x < 0 || x + sizeof(S) > row_bytes(image))) return read_past_edge(image, x, y, sizeof(S));
  return *(global UNALIGNED*)(row_at(image, y) + x);
}

HELPER void PASTE(write_, S)(Image image, long x, long y, S value) {
  x += __weft_sub_group_local_id() * sizeof(S);
  if (y < 0 || y >= image->size[1]) return;
  if (RARELY(x < 0 || x + sizeof(S) > row_bytes(image))) return write_past_edge(image, x, y, sizeof(S), value);
  *(global UNALIGNED*)(row_at(image, y) + x) = value;
}
#endif

#define ELEMENT(value) ((__private S*)&value)[i]
#define IN_BLOCK p[i * (long)get_max_sub_group_size() + __weft_sub_group_local_id()]
#define BUFFER_BLOCKS(suffix, space)                                                                         \
  BUILTIN T PASTE3(intel_sub_group_block_read, suffix, N)(const space S* p) {                                \
    T result;                                                                                                \
    EACH_ELEMENT(ELEMENT(result) = IN_BLOCK)                                                                 \
    return result;                                                                                           \
  }                                                                                                          \
  BUILTIN void PASTE3(intel_sub_group_block_write, suffix, N)(space S * p, T value) {                        \
    EACH_ELEMENT(IN_BLOCK = ELEMENT(value))                                                                  \
  }
#define IMAGE_READ(suffix, access)                                                                           \
  BUILTIN T PASTE3(intel_sub_group_block_read, suffix, N)(access image2d_t image, int2 at) {                 \
    T result;                                                                                                \
    EACH_ELEMENT(ELEMENT(result) = PASTE(read_, S)(describe(image), at.x, (long)at.y + i))                   \
    return result;                                                                                           \
  }
#define IMAGE_WRITE(suffix, access)                                                                          \
  BUILTIN void PASTE3(intel_sub_group_block_write, suffix, N)(access image2d_t image, int2 at, T value) {    \
    EACH_ELEMENT(PASTE(write_, S)(describe(image), at.x, (long)at.y + i, ELEMENT(value)))                    \
  }
#define BLOCKS(suffix)                                                                                       \
  BUFFER_BLOCKS(suffix, __global)                                                                            \
  BUFFER_BLOCKS(suffix, __local)                                                                             \
  IMAGE_READ(suffix, read_only)                                                                              \
  IMAGE_READ(suffix, read_write)                                                                             \
  IMAGE_WRITE(suffix, write_only)                                                                            \
  IMAGE_WRITE(suffix, read_write)

#if BITS(S) == 8
BLOCKS(_uc)
#elif BITS(S) == 16
BLOCKS(_us)
#elif BITS(S) == 32
BLOCKS()
BLOCKS(_ui)
#else
BLOCKS(_ul)
#endif
#endif

#endif
