// The costly maths for one float or double: from the runtime, from libclc, or built on those.
#ifndef BODY
#define BODY "library/math_scalar.cl"
#include "generic/each_float.h"
#else

#if WIDTH == 1 && BITS(S) > 16
#include "primitives.h"

#define IMPORTED(name) PASTE(__weft_math_##name##_f, BITS(S))
#define FROM_RUNTIME(name)                                                                                   \
  BUILTIN S name(S x) { return IMPORTED(name)(x); }
// The packing tool binds a function named libclc_f to libclc's f.
#define FROM_LIBCLC(name)                                                                                    \
  BUILTIN S libclc_##name(S);                                                                                \
  BUILTIN S name(S x) { return libclc_##name(x); }

// clang-format off
FROM_RUNTIME(sin) FROM_RUNTIME(cos) FROM_RUNTIME(tan) FROM_RUNTIME(tanh)
FROM_RUNTIME(exp) FROM_RUNTIME(exp2) FROM_RUNTIME(exp10)
FROM_RUNTIME(log) FROM_RUNTIME(log2) FROM_RUNTIME(log10)

FROM_LIBCLC(sinpi) FROM_LIBCLC(asin) FROM_LIBCLC(asinpi) FROM_LIBCLC(asinh)
FROM_LIBCLC(cospi) FROM_LIBCLC(acos) FROM_LIBCLC(acospi) FROM_LIBCLC(acosh)
FROM_LIBCLC(tanpi) FROM_LIBCLC(atan) FROM_LIBCLC(atanpi) FROM_LIBCLC(atanh)
FROM_LIBCLC(expm1) FROM_LIBCLC(log1p) FROM_LIBCLC(cbrt) FROM_LIBCLC(lgamma)
#if BITS(S) == 64
FROM_LIBCLC(erf) FROM_LIBCLC(erfc)
#endif
    // clang-format on

    BUILTIN S libclc_lgamma_r(S, __private int*);
BUILTIN double libclc_rootn(double, int);
BUILTIN double libclc_fmod(double, double);
BUILTIN double libclc_remquo(double, double, __private int*);

BUILTIN S lgamma_r(S x, __private int* sign) { return libclc_lgamma_r(x, sign); }
BUILTIN S rootn(S x, int n) { return libclc_rootn((double)x, n); }

BUILTIN S atan2(S y, S x) { return IMPORTED(atan2)(y, x); }
BUILTIN S atan2pi(S y, S x) { return atan2(y, x) / (S)M_PI; }

// A square is common, and the test for it folds away when the exponent is a constant.
BUILTIN S pow(S x, S y) { return y == 2 ? x * x : IMPORTED(pow)(x, y); }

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

BUILTIN S fmod(S x, S y) {
  S dividend = fabs(x), divisor = fabs(y), quotient = trunc(dividend / divisor);
  // libclc's float version flushes denormals.
  if (RARELY(!(quotient < (S)(1UL << (DIGITS(S) - 1))) | isinf(y))) return libclc_fmod((double)x, (double)y);
  // The quotient is right or one too large, and either way the difference is exact.
  S rest = fma(-quotient, divisor, dividend);
  return copysign(rest < 0 ? rest + divisor : rest, x);
}

BUILTIN S remquo(S x, S y, __private int* quotient) { return libclc_remquo((double)x, (double)y, quotient); }

BUILTIN S remainder(S x, S y) {
  int quotient;
  return remquo(x, y, &quotient);
}

#define FRACTION_BITS (DIGITS(S) - 1)
#define BIAS (BITS(S) == 32 ? 127 : 1023)
#define POWER_OF_TWO(n) AS(S, (I)((n) + BIAS) << FRACTION_BITS)

BUILTIN S frexp(S x, __private int* exponent) {
  bool denormal = fabs(x) < POWER_OF_TWO(1 - BIAS), special = (x == 0) | !isfinite(x);
  I bits = AS(SIGNED(S), denormal ? x * POWER_OF_TWO(DIGITS(S)) : x), field = AS(SIGNED(S), (S)INFINITY);
  *exponent = special ? 0 : (int)((bits & field) >> FRACTION_BITS) - (BIAS - 1) - (denormal ? DIGITS(S) : 0);
  return special ? x : AS(S, (bits & ~field) | AS(SIGNED(S), (S)0.5));
}

BUILTIN int ilogb(S x) {
  int exponent;
  frexp(x, &exponent);
  return x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : isinf(x) ? INT_MAX : exponent - 1;
}

BUILTIN S logb(S x) { return x == 0 ? -(S)INFINITY : isfinite(x) ? (S)ilogb(x) : fabs(x); }

BUILTIN S ldexp(S x, int n) {
  if (RARELY((n < 1 - BIAS) | (n > BIAS))) {
    // Scaling the fraction in two steps, of which the first is exact, rounds a denormal result only once.
    int exponent;
    x = frexp(x, &exponent);
    n = clamp(add_sat(n, exponent), -BIAS - 2 * DIGITS(S), BIAS + 2);
    x *= POWER_OF_TWO(n / 2);
    n -= n / 2;
  }
  return x * POWER_OF_TWO(n);
}
#endif

#endif
