// The maths for one float or double that comes from libclc, with repairs to its special cases.
//
// The packing tool binds a function named libclc_f to libclc's f.
#ifndef BODY
#define BODY "library/math_libclc.cl"
#include "generic/each_float.h"
#elif WIDTH == 1 && BITS(S) > 16

#define FROM_LIBCLC(name, result)                                                                            \
  BUILTIN S libclc_##name(S);                                                                                \
  BUILTIN S name(S x) {                                                                                      \
    S y = libclc_##name(x);                                                                                  \
    return result;                                                                                           \
  }

FROM_LIBCLC(acos, y);
FROM_LIBCLC(acosh, y);
FROM_LIBCLC(acospi, y);
FROM_LIBCLC(asinh, y);
FROM_LIBCLC(atanh, y);
FROM_LIBCLC(cbrt, y);
FROM_LIBCLC(log1p, y);

// These lose the sign of a zero.
FROM_LIBCLC(asin, copysign(y, x));
FROM_LIBCLC(asinpi, copysign(y, x));
FROM_LIBCLC(atan, copysign(y, x));
FROM_LIBCLC(atanpi, copysign(y, x));
FROM_LIBCLC(expm1, copysign(y, x));
FROM_LIBCLC(sinpi, y == 0 ? copysign(y, x) : y);
FROM_LIBCLC(cospi, y == 0 ? 0 : y);
FROM_LIBCLC(tanpi, y == 0 ? copysign(y, 2 * trunc(x / 2) == x ? x : -x) : y);
#if BITS(S) == 64
FROM_LIBCLC(erf, copysign(y, x));
FROM_LIBCLC(erfc, y);
#endif

BUILTIN S lgamma_r(S x, __private int* sign) {
  *sign = x > 0 ? 1 : x == floor(x) ? 0 : floor(x) == 2 * floor(floor(x) / 2) ? 1 : -1;
  return lgamma(x);
}

// The double versions serve for float too: the float ones are wrong for denormal or tiny arguments.
BUILTIN double libclc_lgamma(double);
BUILTIN double libclc_rootn(double, int);

BUILTIN S lgamma(S x) { return isinf(x) ? INFINITY : libclc_lgamma((double)x); }
BUILTIN S rootn(S x, int n) { return libclc_rootn((double)x, n); }

#endif
