// Exact remainders of one float or double.
#ifndef BODY
#define BODY "library/math_remainder.cl"
#include "generic/each_float.h"
#elif WIDTH == 1 && BITS(S) > 16

// One division finds this many bits of a quotient.
#define STEP_BITS (DIGITS(S) - 1)
#define STEP_RANGE ((S)(1UL << STEP_BITS))

// The remainder of magnitudes whose quotient is below STEP_RANGE.
HELPER S divide_once(S dividend, S divisor, __private S* quotient) {
  // The estimate is right or one too large, and either way the difference is exact.
  S estimate = trunc(dividend / divisor), rest = fma(-estimate, divisor, dividend);
  *quotient = rest < 0 ? estimate - 1 : estimate;
  return rest < 0 ? rest + divisor : dividend < divisor ? dividend : rest;
}

// The remainder of any magnitudes, by long division, with the low STEP_BITS bits of the quotient.
HELPER S divide(S dividend, S divisor, __private S* quotient) {
  if (RARELY(dividend >= divisor * STEP_RANGE)) {
    int high, low;
    frexp(dividend, &high);
    frexp(divisor, &low);
    int steps = (high - low) / STEP_BITS;
    for (S multiple = ldexp(divisor, steps * STEP_BITS); steps > 0; --steps, multiple /= STEP_RANGE)
      dividend = divide_once(dividend, multiple, quotient);
  }
  return divide_once(dividend, divisor, quotient);
}

BUILTIN S fmod(S x, S y) {
  S quotient;
  return copysign(divide(fabs(x), fabs(y), &quotient), x);
}

BUILTIN S remquo(S x, S y, __private int* quotient) {
  S whole, rest = divide(fabs(x), fabs(y), &whole), gap = fabs(y) - rest;
  bool odd = whole != 2 * trunc(whole / 2), up = (rest > gap) | ((rest == gap) & odd);
  // OpenCL asks for seven bits, and for 0 when the result is a NaN.
  int bits = (convert_int_sat(whole - 128 * trunc(whole / 128)) + up) & 127;
  *quotient = signbit(x) == signbit(y) ? bits : -bits;
  return (up ? -gap : rest) * copysign((S)1, x);
}

BUILTIN S remainder(S x, S y) {
  int quotient;
  return remquo(x, y, &quotient);
}

#endif
