// The maths for which GPUs have instructions. There, a function named gpu_f takes the place of f.
#ifndef BODY
#include "library/math_inline.h"
#include "primitives.h"

HELPER float fast_exp(float x) {
  x = __builtin_elementwise_minimum(__builtin_elementwise_maximum(x, -105.f), 89.f);
  // 2^k in two factors, which reach the results that are denormal or infinite.
  float shifted = fma(x, M_LOG2E_F, 0x1.8p23f + 254), k = shifted - (0x1.8p23f + 254);
  float power = __weft_approximate_exp2_normal(fma(x, 0x1.4ae0cp-26f, fma(x, M_LOG2E_F, -k)));
  uint both = as_uint(shifted), first = both >> 1;
  return power * as_float(first << 23) * as_float((both - first) << 23);
}

// As `split_for_log`, for any positive finite number.
HELPER float2 split_any(float x) {
  float2 parts = split_for_log(x < FLT_MIN ? x * 0x1p24f : x);
  return (float2)(parts.x, x < FLT_MIN ? parts.y - 24 : parts.y);
}

// The logarithm to the base in which those of e and of 2 are given. The first has two parts.
HELPER float fast_log(float x, float of_e, float rest_of_e, float of_two) {
  float2 parts = split_any(x);
  float f = parts.x, tail = f * f * log_tail(f);
  float near_one = of_e == 1 ? f + tail : fma(f, of_e, fma(f, rest_of_e, tail * of_e));
  // The hardware is exact for zeros, infinities, NaNs and negative numbers.
  return as_uint(x) - 1 < as_uint(FLT_MAX) ? fma(parts.y, of_two, near_one) : __weft_approximate_log2(x);
}

HELPER float fast_tanh(float x) {
  float a = fabs(x), z = x * x;
  // Within 2^-26 below 0.625.
  float small = fma(
      a * z, POLYNOMIAL(z, -0.00570498872f, 0.0206390887f, -0.0537397155f, 0.133314422f, -0.333332819f), a);
  float e = __weft_approximate_exp2_normal(a * (2 * M_LOG2E_F));
  return copysign(a < 0.625f ? small : fma(__weft_approximate_reciprocal_normal(e + 1), -2.f, 1.f), x);
}

// `magnitude` is that of x to the power of y.
HELPER float with_sign_of_power(float magnitude, float x, float y) {
  if (!signbit(x)) return magnitude;
  float half_y = y / 2;
  if (y == trunc(y)) return half_y == trunc(half_y) ? magnitude : -magnitude;
  return (x == 0) | isinf(x) ? magnitude : NAN;
}

// In pairs of floats, since most GPUs are slow with doubles.
HELPER float fast_pow(float x, float y) {
  if (y == 2) return x * x;
  float a = fabs(x);
  float2 parts = split_any(a);
  // log2(1 + f) is 2 atanh(s) / ln 2.
  const float scale = 2 * M_LOG2E_F, rest_of_scale = 0x1.4ae0cp-25f;
  float f = parts.x, inverse = __weft_approximate_reciprocal_normal(2 + f), s = f * inverse, z = s * s;
  float rest_of_s = inverse * fma(-s, f, fma(-2.f, s, f));
  float high = fma(s, scale, parts.y);
  float low = fma(s, rest_of_scale, fma(s, scale, parts.y - high));
  low = fma(rest_of_s, fma(z, scale, scale), low);
  low = fma(s * z, POLYNOMIAL(z, 0.340744913f, 0.411671879f, 0.5770836f, 0.961796673f), low);
  float logarithm = high + low;
  low -= logarithm - high;
  if (as_uint(a) - 1 >= as_uint(FLT_MAX)) logarithm = __weft_approximate_log2(a);
  float power = y * logarithm, rest = fabs(power) < 256 ? fma(y, low, fma(y, logarithm, -power)) : 0;
  // Two factors reach the results that are denormal, or all but infinite.
  float shift = fabs(power) > 100 ? copysign(64.f, power) : 0;
  float magnitude = __weft_approximate_exp2_normal(power - shift) * fma(rest, M_LN2_F, 1.f) *
                    (shift == 0  ? 1
                     : shift > 0 ? 0x1p64f
                                 : 0x1p-64f);
  bool is_one = (y == 0) | ((a == 1) & (!isnan(y) | (x == 1)));
  return with_sign_of_power(is_one ? 1 : magnitude, x, y);
}

HELPER float relaxed_pow(float x, float y) {
  if (y == 2) return x * x;
  return y == 0 ? 1
                : with_sign_of_power(
                      __weft_approximate_exp2_normal(y * __weft_approximate_log2_normal(fabs(x))), x, y);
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
DEFINE(log, fast_log(AT(x), 1, 0, M_LN2_F))
DEFINE(log2, fast_log(AT(x), M_LOG2E_F, 0x1.4ae0cp-26f, 1))
DEFINE(log10, fast_log(AT(x), M_LOG10E_F, -0x1.5b235ep-27f, 0x1.344136p-2f))
DEFINE(tanh, fast_tanh(AT(x)))
DEFINE(pow, fast_pow(AT(x), AT(y)), y)

// These flush denormals, and so are one instruction each. Unsafe maths calls them too, and alone the last
// two.
#define EXP2 __weft_approximate_exp2_normal
#define LOG2 __weft_approximate_log2_normal
#define RECIPROCAL __weft_approximate_reciprocal_normal
DEFINE(native_sqrt, __weft_approximate_sqrt_normal(AT(x)))
DEFINE(native_rsqrt, __weft_approximate_rsqrt_float_normal(AT(x)))
DEFINE(native_exp2, EXP2(AT(x)))
DEFINE(native_exp, EXP2(AT(x) * M_LOG2E_F))
DEFINE(native_exp10, EXP2(AT(x) * (M_LN10_F * M_LOG2E_F)))
DEFINE(native_log2, LOG2(AT(x)))
DEFINE(native_log, LOG2(AT(x)) * M_LN2_F)
DEFINE(native_log10, LOG2(AT(x)) * (M_LN2_F * M_LOG10E_F))
DEFINE(native_sin, __weft_approximate_sin(AT(x)))
DEFINE(native_cos, __weft_approximate_cos(AT(x)))
DEFINE(native_tan, __weft_approximate_sin(AT(x)) * RECIPROCAL(__weft_approximate_cos(AT(x))))
DEFINE(native_recip, RECIPROCAL(AT(x)))
DEFINE(native_divide, AT(x) * RECIPROCAL(AT(y)), y)
DEFINE(native_powr, EXP2(AT(y) * LOG2(AT(x))), y)
DEFINE(native_pow, relaxed_pow(AT(x), AT(y)), y)
#define NATIVE_SINCOS(space)                                                                                 \
  BUILTIN T gpu_native_sincos(T x, space T* cosine) {                                                        \
    *cosine = gpu_native_cos(x);                                                                             \
    return gpu_native_sin(x);                                                                                \
  }
EACH_WRITABLE_SPACE(NATIVE_SINCOS)
#elif BITS(S) == 64
DEFINE(rsqrt, __weft_approximate_rsqrt(AT(x)))
#endif

#endif
