// Conversions from each type S to each floating-point type D.
#ifndef BODY
#define BODY "library/convert_to_float.cl"
#define D half
#include "generic/each_type.h"
#undef D
#define D float
#include "generic/each_type.h"
#undef D
#define D double
#include "generic/each_type.h"
#undef D
#else

#define CONVERT(type, suffix) PASTE3(convert_, VEC(type), suffix)
#define CONVERSION(mode, value)                                                                              \
  BUILTIN VEC(D) CONVERT(D, mode)(T x) { return value; }
#define STEPS VEC(SIGNED(D))

#if DIGITS(S) <= DIGITS(D)
// Every value is exact.
CONVERSION(, CAST(D, x))
CONVERSION(_rtz, CAST(D, x))
CONVERSION(_rtp, CAST(D, x))
CONVERSION(_rtn, CAST(D, x))

#elif BITS(D) == 16 && !(IS_FLOAT(S) && BITS(S) == 32)
// Through float. Two roundings in one direction are the same as one.
CONVERSION(_rtz, CONVERT(half, _rtz)(CONVERT(float, _rtz)(x)))
CONVERSION(_rtp, CONVERT(half, _rtp)(CONVERT(float, _rtp)(x)))
CONVERSION(_rtn, CONVERT(half, _rtn)(CONVERT(float, _rtn)(x)))
#if IS_FLOAT(S)
// Two roundings to nearest are not, so the first rounds to odd: its last bit records that something was lost.
BUILTIN VEC(half) CONVERT(half, )(T x) {
  VEC(float) truncated = CONVERT(float, _rtz)(x);
  VEC(int) inexact = CAST(int, CAST(double, truncated) != x) & 1;
  return CAST(half, AS(float, AS(int, truncated) | inexact));
}
#else
// An integer that is inexact as a float overflows a half.
CONVERSION(, CAST(half, CAST(float, x)))
#endif

#else
CONVERSION(, CAST(D, x))

// 1 in each element where `nearest` is above x, -1 where it is below, and otherwise 0.
HELPER STEPS rounding_error(VEC(D) nearest, T x) {
#if IS_FLOAT(S)
  T back = CAST(S, nearest);
  STEPS above = CAST(SIGNED(D), back > x);
#else
  T back = CONVERT(S, _sat)(nearest);
  STEPS above = CAST(SIGNED(D), back > x) | CAST(SIGNED(D), nearest >= (VEC(D))HIGHEST(S));
#endif
  return above ? (STEPS)1 : CAST(SIGNED(D), back < x) ? (STEPS)-1 : (STEPS)0;
}

// Rounds to nearest, and moves to the neighbour if that erred in the direction `wrong`. Adding 1 to the bits
// moves away from zero, and `outward` is that direction.
#define DIRECTED_CONVERSION(mode, wrong)                                                                     \
  BUILTIN VEC(D) CONVERT(D, mode)(T x) {                                                                     \
    VEC(D) nearest = CAST(D, x);                                                                             \
    STEPS bits = AS(SIGNED(D), nearest), error = rounding_error(nearest, x);                                 \
    STEPS outward = bits < (STEPS)0 ? (STEPS)(-1) : (STEPS)1;                                                \
    bits += error != (STEPS)(wrong) ? (STEPS)0 : error == outward ? (STEPS)(-1) : (STEPS)1;                  \
    return AS(D, bits);                                                                                      \
  }
DIRECTED_CONVERSION(_rtz, outward)
DIRECTED_CONVERSION(_rtp, -1)
DIRECTED_CONVERSION(_rtn, 1)
#endif

CONVERSION(_rte, CONVERT(D, )(x))

#endif
