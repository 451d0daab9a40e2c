// Taking apart and scaling the exponent of one float or double.
#ifndef BODY
#define BODY "library/math_exponent.cl"
#include "generic/each_float.h"
#elif WIDTH == 1 && BITS(S) > 16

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
