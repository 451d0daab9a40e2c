// The costly maths for one float or double that is inlined or comes from the runtime, or is built on those.
#ifndef BODY
#define BODY "library/math_runtime.cl"
#include "generic/each_float.h"
#elif WIDTH == 1 && BITS(S) > 16

#include "library/math_inline.h"
#include "primitives.h"

#define IMPORTED(name) PASTE(__weft_math_##name##_f, BITS(S))
#define FROM_RUNTIME(name)                                                                                   \
  BUILTIN S name(S x) { return IMPORTED(name)(x); }

// clang-format off
FROM_RUNTIME(tan) FROM_RUNTIME(tanh) FROM_RUNTIME(exp10) FROM_RUNTIME(log2) FROM_RUNTIME(log10);
// clang-format on

// The runtime's version is for the arguments that the inline one does not cover.
#define MOSTLY_INLINE(name, covers)                                                                          \
  BUILTIN S name(S x) {                                                                                      \
    if (!__weft_has_fma()) return IMPORTED(name)(x);                                                         \
    S result = inline_##name(x);                                                                             \
    if (RARELY(!covers(x))) result = IMPORTED(rare_##name)(x);                                               \
    return result;                                                                                           \
  }
MOSTLY_INLINE(sin, sine_covers)
MOSTLY_INLINE(cos, sine_covers)
MOSTLY_INLINE(log, log_covers)

BUILTIN S exp2(S x) { return __weft_has_fma() ? inline_exp2(x) : IMPORTED(exp2)(x); }

BUILTIN S exp(S x) {
  if (__weft_has_fma()) return inline_exp(x);
  // SLEEF's double version overflows a little too early.
  bool large = BITS(S) == 64 && x > 709;
  return IMPORTED(exp)(large ? x - 1 : x) * (large ? (S)M_E : 1);
}

BUILTIN S atan2(S y, S x) { return IMPORTED(atan2)(y, x); }
BUILTIN S atan2pi(S y, S x) { return atan2(y, x) / (S)M_PI; }

BUILTIN S pow(S x, S y) {
  // A square is common, and the test for it folds away when the exponent is a constant.
  if (y == 2) return x * x;
#if BITS(S) == 32
  if (!__weft_has_fma()) return IMPORTED(pow)(x, y);
  S result = inline_pow(x, y);
  if (RARELY(!pow_covers(x, y))) result = IMPORTED(rare_pow)(x, y);
#else
  S result = IMPORTED(pow)(x, y);
  // SLEEF overflows a little too early.
  if (RARELY(isinf(result) & (fabs(y) > 0.5))) {
    S root = IMPORTED(pow)(fabs(x), y / 2);
    // This root is too coarse to tell whether the result overflows. It is exact only for a power of two.
    bool borderline = (root == 0x1p512) & (as_ulong(fabs(x) < 1 ? x * 0x1p52 : x) << 12 != 0);
    result = copysign(borderline ? DBL_MAX : root * root, result);
  }
#endif
  return result;
}

BUILTIN S pown(S x, int n) {
#if BITS(S) == 32
  if (RARELY(abs(n) > 1 << 24)) return pow((double)x, (double)n);
#endif
  return pow(x, (S)n);
}

BUILTIN S powr(S x, S y) {
  bool undefined = !(x >= 0) | isnan(y) | ((y == 0) & ((x == 0) | isinf(x))) | ((x == 1) & isinf(y));
  S result = pow(fabs(x), y);
  return undefined ? (S)NAN : result;
}

BUILTIN S hypot(S x, S y) {
  S result = length((PASTE(S, 2))(x, y));
  return isinf(x) | isinf(y) ? (S)INFINITY : result;
}

// (exp(x) + sign * exp(-x)) / 2 for positive x, where exp(x) itself may overflow.
HELPER S hyperbolic(S x, S sign) {
  bool large = x > BY_PRECISION(0, 88, 709);
  S e = exp(large ? x / 2 : x);
  return large ? e / 2 * e : e / 2 + sign / 2 / e;
}

BUILTIN S cosh(S x) { return hyperbolic(fabs(x), (S)1); }

BUILTIN S sinh(S x) {
  // Below 1 the exponentials cancel, and the Taylor series is short.
  S s = x * x, sum = 0;
#if BITS(S) == 64
  sum = 1.0 / 355687428096000;
  sum = sum * s + 1.0 / 1307674368000;
  sum = sum * s + 1.0 / 6227020800;
  sum = sum * s + 1.0 / 39916800;
  sum *= s;
#endif
  sum += (S)(1.0 / 362880);
  sum = sum * s + (S)(1.0 / 5040);
  sum = sum * s + (S)(1.0 / 120);
  sum = sum * s + (S)(1.0 / 6);
  return copysign(s < 1 ? x * s * sum + x : hyperbolic(fabs(x), (S)-1), x);
}

#endif
