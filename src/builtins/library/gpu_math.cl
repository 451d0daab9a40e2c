// The maths for which GPUs have instructions. There, a function named gpu_f takes the place of f.
#ifndef BODY
#include "primitives.h"

HELPER float fast_exp(float x) {
  x = __builtin_elementwise_minimum(__builtin_elementwise_maximum(x, -105.f), 89.f);
  // 2^k in two factors, which reach the results that are denormal or infinite.
  float shifted = fma(x, M_LOG2E_F, 0x1.8p23f + 254), k = shifted - (0x1.8p23f + 254);
  float power = __weft_approximate_exp2_normal(fma(x, 0x1.4ae0cp-26f, fma(x, M_LOG2E_F, -k)));
  uint both = as_uint(shifted), first = both >> 1;
  return power * as_float(first << 23) * as_float((both - first) << 23);
}

#define BODY "library/gpu_math.cl"
#include "generic/each_float.h"
#else

#undef DEFINE
#undef AT
#if WIDTH == 1
#define AT(x) x
#define DEFINE(name, value, ...)                                                                             \
  BUILTIN T gpu_##name(T x __VA_OPT__(, T __VA_ARGS__)) { return value; }
#else
#define AT(x) x[i]
#define DEFINE(name, value, ...)                                                                             \
  BUILTIN T gpu_##name(T x __VA_OPT__(, T __VA_ARGS__)) { RETURN_ELEMENTS(T, value); }
#endif

#if BITS(S) == 32
DEFINE(sqrt, __weft_approximate_sqrt(AT(x)))
DEFINE(exp, fast_exp(AT(x)))
DEFINE(exp2, __weft_approximate_exp2(AT(x)))
DEFINE(native_sqrt, __weft_approximate_sqrt(AT(x)))
DEFINE(native_exp2, __weft_approximate_exp2(AT(x)))
DEFINE(native_exp, __weft_approximate_exp2(AT(x) * M_LOG2E_F))
DEFINE(native_exp10, __weft_approximate_exp2(AT(x) * (M_LN10_F * M_LOG2E_F)))
DEFINE(native_log2, __weft_approximate_log2(AT(x)))
DEFINE(native_log, __weft_approximate_log2(AT(x)) * M_LN2_F)
DEFINE(native_log10, __weft_approximate_log2(AT(x)) * (M_LN2_F * M_LOG10E_F))
DEFINE(native_sin, __weft_approximate_sin(AT(x)))
DEFINE(native_cos, __weft_approximate_cos(AT(x)))
DEFINE(native_tan, __weft_approximate_divide(__weft_approximate_sin(AT(x)), __weft_approximate_cos(AT(x))))
DEFINE(native_recip, __weft_approximate_divide(1, AT(x)))
DEFINE(native_divide, __weft_approximate_divide(AT(x), AT(y)), y)
DEFINE(native_powr, __weft_approximate_exp2(AT(y) * __weft_approximate_log2(AT(x))), y)
#elif BITS(S) == 64
DEFINE(rsqrt, __weft_approximate_rsqrt(AT(x)))
#endif

#endif
