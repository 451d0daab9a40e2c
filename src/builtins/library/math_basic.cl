// Maths that takes a few operations, done on whole vectors.
#ifndef BODY
#include "primitives.h"
#define BODY "library/math_basic.cl"
#include "generic/each_float.h"
#else

BUILTIN T fabs(T x) { return __builtin_elementwise_abs(x); }
BUILTIN T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); }
BUILTIN T ceil(T x) { return __builtin_elementwise_ceil(x); }
BUILTIN T floor(T x) { return __builtin_elementwise_floor(x); }
BUILTIN T trunc(T x) { return __builtin_elementwise_trunc(x); }
BUILTIN T rint(T x) { return __builtin_elementwise_roundeven(x); }
BUILTIN T round(T x) { return __builtin_elementwise_round(x); }
BUILTIN T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
BUILTIN T mad(T x, T y, T z) { return x * y + z; }
BUILTIN T fdim(T x, T y) { return x <= y ? (T)0 : x - y; }

BUILTIN T fmin(T x, T y) { return __builtin_elementwise_minnum(x, y); }
BUILTIN T fmax(T x, T y) { return __builtin_elementwise_maxnum(x, y); }
BUILTIN T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
BUILTIN T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
#if WIDTH > 1
BUILTIN T fmin(T x, S y) { return fmin(x, (T)y); }
BUILTIN T fmax(T x, S y) { return fmax(x, (T)y); }
#endif

#if BITS(S) == 16
BUILTIN T rsqrt(T x) { return CAST(half, rsqrt(CAST(float, x))); }
// A sum that is inexact in double is too far from a tie between halves for that to matter.
BUILTIN T fma(T x, T y, T z) {
  return VEC(convert_half)(CAST(double, x) * CAST(double, y) + CAST(double, z));
}
#else
BUILTIN T rsqrt(T x) {
#if BITS(S) == 32
  return PASTE(__weft_math_rsqrt_, T)(x);
#else
  return 1 / __builtin_elementwise_sqrt(x);
#endif
}
BUILTIN T fma(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); }
#endif

BUILTIN T nan(U code) {
  U payload = code & (U)((1UL << (DIGITS(S) - 1)) - 1);
  U bits = AS(UNSIGNED(S), (T)INFINITY) | (U)(1UL << (DIGITS(S) - 2)) | payload;
  return AS(S, bits);
}

BUILTIN T nextafter(T x, T y) {
  U bits = AS(UNSIGNED(S), x);
  bits += (x < y) == (x > (T)0) ? (U)1 : (U)-1;
  T next = x == (T)0 ? copysign(AS(S, (U)1), y) : AS(S, bits);
  return isunordered(x, y) ? x + y : x == y ? y : next;
}

#define SPLITS(space)                                                                                        \
  BUILTIN T modf(T x, space T* whole) {                                                                      \
    *whole = trunc(x);                                                                                       \
    return copysign(isinf(x) ? (T)0 : x - trunc(x), x);                                                      \
  }                                                                                                          \
  BUILTIN T fract(T x, space T* whole) {                                                                     \
    *whole = floor(x);                                                                                       \
    T part = x - floor(x), limit = (S)(1 - 1.0 / (1UL << DIGITS(S)));                                        \
    return (isinf(x) | (x == (T)0)) ? copysign((T)0, x) : part > limit ? limit : part;                       \
  }
EACH_WRITABLE_SPACE(SPLITS)

#if BITS(S) == 32
// The native_ and half_ functions are the accurate ones.
#define REDUCED_PRECISION(prefix)                                                                            \
  BUILTIN T prefix##_cos(T x) { return cos(x); }                                                             \
  BUILTIN T prefix##_divide(T x, T y) { return x / y; }                                                      \
  BUILTIN T prefix##_exp(T x) { return exp(x); }                                                             \
  BUILTIN T prefix##_exp2(T x) { return exp2(x); }                                                           \
  BUILTIN T prefix##_exp10(T x) { return exp10(x); }                                                         \
  BUILTIN T prefix##_log(T x) { return log(x); }                                                             \
  BUILTIN T prefix##_log2(T x) { return log2(x); }                                                           \
  BUILTIN T prefix##_log10(T x) { return log10(x); }                                                         \
  BUILTIN T prefix##_powr(T x, T y) { return powr(x, y); }                                                   \
  BUILTIN T prefix##_recip(T x) { return 1 / x; }                                                            \
  BUILTIN T prefix##_rsqrt(T x) { return rsqrt(x); }                                                         \
  BUILTIN T prefix##_sin(T x) { return sin(x); }                                                             \
  BUILTIN T prefix##_sqrt(T x) { return sqrt(x); }                                                           \
  BUILTIN T prefix##_tan(T x) { return tan(x); }
REDUCED_PRECISION(native)
REDUCED_PRECISION(half)
#endif

#endif
