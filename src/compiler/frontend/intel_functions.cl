// The functions of Intel's extensions, which Clang does not declare by itself. Only a program that names one
// gets this header, since it takes as long to parse as a small kernel.
#pragma clang system_header

#define __WEFT_DECLARE __attribute__((overloadable, convergent))

#define __WEFT_SHUFFLES(T)                                                                                   \
  __WEFT_DECLARE T intel_sub_group_shuffle(T, uint);                                                         \
  __WEFT_DECLARE T intel_sub_group_shuffle_xor(T, uint);                                                     \
  __WEFT_DECLARE T intel_sub_group_shuffle_down(T, T, uint);                                                 \
  __WEFT_DECLARE T intel_sub_group_shuffle_up(T, T, uint);
#define __WEFT_BROADCAST(T) __WEFT_DECLARE T intel_sub_group_broadcast(T, uint);
#define __WEFT_WIDTHS(declare, S) declare(S) declare(S##2) declare(S##3) declare(S##4) declare(S##8) declare(S##16)
#define __WEFT_COLLECTIVES(S, form)                                                                          \
  __WEFT_DECLARE S intel_sub_group_##form##_add(S);                                                          \
  __WEFT_DECLARE S intel_sub_group_##form##_min(S);                                                          \
  __WEFT_DECLARE S intel_sub_group_##form##_max(S);
#define __WEFT_NARROW(S)                                                                                     \
  __WEFT_WIDTHS(__WEFT_SHUFFLES, S) __WEFT_WIDTHS(__WEFT_BROADCAST, S)                                       \
  __WEFT_COLLECTIVES(S, reduce) __WEFT_COLLECTIVES(S, scan_inclusive) __WEFT_COLLECTIVES(S, scan_exclusive)

__WEFT_NARROW(char)
__WEFT_NARROW(uchar)
__WEFT_NARROW(short)
__WEFT_NARROW(ushort)
__WEFT_WIDTHS(__WEFT_SHUFFLES, int)
__WEFT_WIDTHS(__WEFT_SHUFFLES, uint)
__WEFT_WIDTHS(__WEFT_SHUFFLES, long)
__WEFT_WIDTHS(__WEFT_SHUFFLES, ulong)
__WEFT_WIDTHS(__WEFT_SHUFFLES, half)
__WEFT_WIDTHS(__WEFT_SHUFFLES, float)
__WEFT_WIDTHS(__WEFT_SHUFFLES, double)

#ifdef __opencl_c_read_write_images
#define __WEFT_BOTH_WAYS(T, suffix)                                                                          \
  __WEFT_DECLARE T intel_sub_group_block_read##suffix(__read_write image2d_t, int2);                         \
  __WEFT_DECLARE void intel_sub_group_block_write##suffix(__read_write image2d_t, int2, T);
#else
#define __WEFT_BOTH_WAYS(T, suffix)
#endif
#define __WEFT_BLOCK(S, T, suffix)                                                                           \
  __WEFT_DECLARE T intel_sub_group_block_read##suffix(const __global S*);                                    \
  __WEFT_DECLARE T intel_sub_group_block_read##suffix(const __local S*);                                     \
  __WEFT_DECLARE T intel_sub_group_block_read##suffix(__read_only image2d_t, int2);                          \
  __WEFT_DECLARE void intel_sub_group_block_write##suffix(__global S*, T);                                   \
  __WEFT_DECLARE void intel_sub_group_block_write##suffix(__local S*, T);                                    \
  __WEFT_DECLARE void intel_sub_group_block_write##suffix(__write_only image2d_t, int2, T);                  \
  __WEFT_BOTH_WAYS(T, suffix)
#define __WEFT_BLOCKS(S, suffix)                                                                             \
  __WEFT_BLOCK(S, S, suffix) __WEFT_BLOCK(S, S##2, suffix##2) __WEFT_BLOCK(S, S##4, suffix##4)               \
  __WEFT_BLOCK(S, S##8, suffix##8) __WEFT_BLOCK(S, S##16, suffix##16)

__WEFT_BLOCKS(uchar, _uc)
__WEFT_BLOCKS(ushort, _us)
__WEFT_BLOCKS(uint, )
__WEFT_BLOCKS(uint, _ui)
__WEFT_BLOCKS(ulong, _ul)

#define __WEFT_BFLOAT16(n)                                                                                   \
  __attribute__((overloadable, const)) ushort##n intel_convert_bfloat16##n##_as_ushort##n(float##n);         \
  __attribute__((overloadable, const)) float##n intel_convert_as_bfloat16##n##_float##n(ushort##n);
__WEFT_BFLOAT16()
__WEFT_BFLOAT16(2)
__WEFT_BFLOAT16(3)
__WEFT_BFLOAT16(4)
__WEFT_BFLOAT16(8)
__WEFT_BFLOAT16(16)
