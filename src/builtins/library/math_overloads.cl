// Derives the other overloads of the costly maths from those for one float or double and a private pointer:
// a half goes through float, and a vector an element at a time.
#ifndef BODY
#define BODY "library/math_overloads.cl"
#include "generic/each_float.h"
#else

#if WIDTH > 1
#define UNARY(name)                                                                                          \
  BUILTIN T name(T x) { RETURN_ELEMENTS(T, name(x[i])); }
#define BINARY(name)                                                                                         \
  BUILTIN T name(T x, T y) { RETURN_ELEMENTS(T, name(x[i], y[i])); }
#define WITH_INTEGER(name)                                                                                   \
  BUILTIN T name(T x, VEC(int) n) { RETURN_ELEMENTS(T, name(x[i], n[i])); }
#define WITH_OUTPUT(name, ...)                                                                               \
  T result = 0;                                                                                              \
  VEC(int) outputs = 0;                                                                                      \
  int one;                                                                                                   \
  EACH_ELEMENT(result[i] = name(__VA_ARGS__, &one); outputs[i] = one)                                        \
  *output = outputs;                                                                                         \
  return result
BUILTIN VEC(int) ilogb(T x) { RETURN_ELEMENTS(VEC(int), ilogb(x[i])); }
BUILTIN T ldexp(T x, int n) { return ldexp(x, (VEC(int))n); }
BUILTIN T frexp(T x, __private VEC(int) * output) { WITH_OUTPUT(frexp, x[i]); }
BUILTIN T lgamma_r(T x, __private VEC(int) * output) { WITH_OUTPUT(lgamma_r, x[i]); }
BUILTIN T remquo(T x, T y, __private VEC(int) * output) { WITH_OUTPUT(remquo, x[i], y[i]); }
#elif BITS(S) == 16
#define UNARY(name)                                                                                          \
  BUILTIN half name(half x) { return name((float)x); }
#define BINARY(name)                                                                                         \
  BUILTIN half name(half x, half y) { return name((float)x, (float)y); }
#define WITH_INTEGER(name)                                                                                   \
  BUILTIN half name(half x, int n) { return name((float)x, n); }
BUILTIN int ilogb(half x) { return ilogb((float)x); }
BUILTIN half frexp(half x, __private int* output) { return frexp((float)x, output); }
BUILTIN half lgamma_r(half x, __private int* output) { return lgamma_r((float)x, output); }
BUILTIN half remquo(half x, half y, __private int* output) { return remquo((float)x, (float)y, output); }
#endif

#ifdef UNARY
// clang-format off
UNARY(sin) UNARY(sinpi) UNARY(sinh) UNARY(asin) UNARY(asinpi) UNARY(asinh)
UNARY(cos) UNARY(cospi) UNARY(cosh) UNARY(acos) UNARY(acospi) UNARY(acosh)
UNARY(tan) UNARY(tanpi) UNARY(tanh) UNARY(atan) UNARY(atanpi) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb)
UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
BINARY(atan2) BINARY(atan2pi) BINARY(fmod) BINARY(remainder) BINARY(hypot) BINARY(pow) BINARY(powr)
WITH_INTEGER(ldexp) WITH_INTEGER(pown) WITH_INTEGER(rootn);
// clang-format on
#undef UNARY
#undef BINARY
#undef WITH_INTEGER
#endif

#define SINCOS(space)                                                                                        \
  BUILTIN T sincos(T x, space T* cosine) {                                                                   \
    *cosine = cos(x);                                                                                        \
    return sin(x);                                                                                           \
  }
EACH_WRITABLE_SPACE(SINCOS)

#define THROUGH_PRIVATE(name, ...)                                                                           \
  VEC(int) copy;                                                                                             \
  T result = name(__VA_ARGS__, &copy);                                                                       \
  *output = copy;                                                                                            \
  return result
#define OUTPUTS_IN(space)                                                                                    \
  BUILTIN T frexp(T x, space VEC(int) * output) { THROUGH_PRIVATE(frexp, x); }                               \
  BUILTIN T lgamma_r(T x, space VEC(int) * output) { THROUGH_PRIVATE(lgamma_r, x); }                         \
  BUILTIN T remquo(T x, T y, space VEC(int) * output) { THROUGH_PRIVATE(remquo, x, y); }
OUTPUTS_IN(__local)
OUTPUTS_IN(__global)
OUTPUTS_IN(__generic)

#endif
