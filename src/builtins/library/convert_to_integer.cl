// Conversions from each type S to each integer type D.
#ifndef BODY
#define BODY "library/convert_to_integer.cl"
#define D char
#include "generic/each_type.h"
#undef D
#define D uchar
#include "generic/each_type.h"
#undef D
#define D short
#include "generic/each_type.h"
#undef D
#define D ushort
#include "generic/each_type.h"
#undef D
#define D int
#include "generic/each_type.h"
#undef D
#define D uint
#include "generic/each_type.h"
#undef D
#define D long
#include "generic/each_type.h"
#undef D
#define D ulong
#include "generic/each_type.h"
#undef D
#else

#define CONVERT(suffix) PASTE3(convert_, VEC(D), suffix)
#define SATURATE PASTE(saturate_, D)

#if !IS_FLOAT(S)
HELPER VEC(D) SATURATE(T x) {
#if IS_SIGNED(S) && (!IS_SIGNED(D) || DIGITS(D) < DIGITS(S))
  x = __builtin_elementwise_max(x, (T)LOWEST(D));
#endif
#if DIGITS(D) < DIGITS(S)
  x = __builtin_elementwise_min(x, (T)HIGHEST(D));
#endif
  return CAST(D, x);
}
#define ROUNDED(function, x) x

#else
// Comparisons and selections, since LLVM's saturating conversion is done an element at a time on x86.
HELPER VEC(D) SATURATE(T x) {
#if BITS(S) == 16
  return CONVERT(_sat)(CAST(float, x));
#else
#if IS_SIGNED(D)
  x = x == x ? x : (T)0;
#endif
  x = x > (T)LOWEST(D) ? x : (T)LOWEST(D);
#if DIGITS(D) <= DIGITS(S)
  return CAST(D, x < (T)HIGHEST(D) ? x : (T)HIGHEST(D));
#else
  // The highest value rounds up to the first that is out of range.
  return CAST(SIGNED(D), x >= (T)HIGHEST(D)) ? (VEC(D))HIGHEST(D) : CAST(D, x);
#endif
#endif
}
#define ROUNDED(function, x) function(x)
#endif

#define CONVERSIONS(mode, value)                                                                             \
  BUILTIN VEC(D) CONVERT(mode)(T x) { return CAST(D, value); }                                               \
  BUILTIN VEC(D) CONVERT(_sat##mode)(T x) { return SATURATE(value); }
CONVERSIONS(, x)
CONVERSIONS(_rtz, x)
CONVERSIONS(_rte, ROUNDED(__builtin_elementwise_roundeven, x))
CONVERSIONS(_rtp, ROUNDED(__builtin_elementwise_ceil, x))
CONVERSIONS(_rtn, ROUNDED(__builtin_elementwise_floor, x))
#undef ROUNDED

#endif
