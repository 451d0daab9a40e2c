// Integer functions.
#ifndef BODY
#define BODY "library/integer.cl"
#include "generic/each_integer.h"
#else

BUILTIN T min(T x, T y) { return __builtin_elementwise_min(x, y); }
BUILTIN T max(T x, T y) { return __builtin_elementwise_max(x, y); }
BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }
#if WIDTH > 1
BUILTIN T min(T x, S y) { return min(x, (T)y); }
BUILTIN T max(T x, S y) { return max(x, (T)y); }
BUILTIN T clamp(T x, S low, S high) { return clamp(x, (T)low, (T)high); }
#endif

#if IS_SIGNED(S)
BUILTIN U abs(T x) { return CAST(UNSIGNED(S), __builtin_elementwise_abs(x)); }
#else
BUILTIN U abs(T x) { return x; }
#endif
BUILTIN U abs_diff(T x, T y) { return AS(UNSIGNED(S), max(x, y)) - AS(UNSIGNED(S), min(x, y)); }

BUILTIN T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }
BUILTIN T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }
BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }

BUILTIN T clz(T x) { return __builtin_elementwise_clzg(x, (T)BITS(S)); }
BUILTIN T ctz(T x) { return __builtin_elementwise_ctzg(x, (T)BITS(S)); }
BUILTIN T popcount(T x) { return __builtin_elementwise_popcount(x); }
BUILTIN T rotate(T x, T count) { return __builtin_elementwise_fshl(x, x, count); }

#if BITS(S) < 64
#define WIDER_char short
#define WIDER_uchar ushort
#define WIDER_short int
#define WIDER_ushort uint
#define WIDER_int long
#define WIDER_uint ulong
#define WIDE PASTE(WIDER_, S)

BUILTIN T mul_hi(T x, T y) { return CAST(S, (CAST(WIDE, x) * CAST(WIDE, y)) >> BITS(S)); }

BUILTIN T mad_sat(T x, T y, T z) {
  VEC(WIDE) exact = CAST(WIDE, x) * CAST(WIDE, y) + CAST(WIDE, z);
  exact = __builtin_elementwise_max(exact, (VEC(WIDE))LOWEST(S));
  return CAST(S, __builtin_elementwise_min(exact, (VEC(WIDE))HIGHEST(S)));
}

BUILTIN VEC(WIDE) upsample(T high, U low) {
  return CAST(WIDE, (CAST(UNSIGNED(WIDE), high) << BITS(S)) | CAST(UNSIGNED(WIDE), low));
}
#else
// Built from 32-bit products, which vector units have.
BUILTIN T mul_hi(T x, T y) {
  U a = AS(ulong, x), b = AS(ulong, y);
  U a0 = a & UINT_MAX, a1 = a >> 32, b0 = b & UINT_MAX, b1 = b >> 32;
  U middle = a1 * b0 + ((a0 * b0) >> 32);
  U high = a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & UINT_MAX)) >> 32);
#if IS_SIGNED(S)
  high -= (AS(ulong, x >> 63) & b) + (AS(ulong, y >> 63) & a);
#endif
  return AS(S, high);
}

BUILTIN T mad_sat(T x, T y, T z) {
  U low = AS(ulong, x) * AS(ulong, y) + AS(ulong, z);
  T high = mul_hi(x, y) + (low < AS(ulong, z) ? (T)1 : (T)0);
#if IS_SIGNED(S)
  high += z >> 63;
  return high == AS(S, low) >> 63 ? AS(S, low) : (high >> 63) ^ LONG_MAX;
#else
  return high == 0 ? low : (T)ULONG_MAX;
#endif
}
#endif

BUILTIN T mad_hi(T x, T y, T z) { return CAST(S, AS(UNSIGNED(S), mul_hi(x, y)) + AS(UNSIGNED(S), z)); }

#if BITS(S) == 32
// A product of 24-bit numbers may need 48 bits, so even the signed forms must wrap.
BUILTIN T mul24(T x, T y) { return AS(S, AS(uint, x) * AS(uint, y)); }
BUILTIN T mad24(T x, T y, T z) { return AS(S, AS(uint, mul24(x, y)) + AS(uint, z)); }
#endif

#endif
