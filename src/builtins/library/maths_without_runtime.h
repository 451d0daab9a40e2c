// The maths that a CPU's code imports from the runtime, for targets that have none. The name of each function
// starts with OVERLAY.
#pragma once

#define OWN(name) PASTE(OVERLAY, __weft_math_##name)

#define FROM_LIBCLC_1(name, type, suffix)                                                                    \
  BUILTIN type libclc_##name(type);                                                                          \
  type OWN(name##suffix)(type x) { return libclc_##name(x); }
#define FROM_LIBCLC_2(name, type, suffix)                                                                    \
  BUILTIN type libclc_##name(type, type);                                                                    \
  type OWN(name##suffix)(type x, type y) { return libclc_##name(x, y); }
// The rare cases stay out of line, so that they cost the usual path neither registers nor build time.
#define RARE(name, type, suffix)                                                                             \
  __attribute__((cold)) type OWN(rare_##name##suffix)(type x) { return libclc_##name(x); }
// clang-format off
#define MATHS(type, suffix)                                                                                  \
  FROM_LIBCLC_1(sin, type, suffix) FROM_LIBCLC_1(cos, type, suffix) FROM_LIBCLC_1(tan, type, suffix)         \
  FROM_LIBCLC_1(tanh, type, suffix) FROM_LIBCLC_1(log, type, suffix) FROM_LIBCLC_1(log2, type, suffix)       \
  FROM_LIBCLC_1(log10, type, suffix) FROM_LIBCLC_1(exp10, type, suffix) FROM_LIBCLC_2(atan2, type, suffix)   \
  RARE(sin, type, suffix) RARE(cos, type, suffix) RARE(log, type, suffix)
// clang-format on
MATHS(double, _f64)
MATHS(float, _f32)

BUILTIN double libclc_pow(double, double);
double OWN(rsqrt_times_f64)(double x) { return __builtin_elementwise_sqrt(x); }

double OWN(pow_f64)(double x, double y) {
  // libclc overflows within, for exponents that give zero or infinity anyway. Those are all even.
  return libclc_pow(x, fabs(y) > 0x1p64 && fabs(y) < INFINITY ? copysign(0x1p64, y) : y);
}
__attribute__((cold)) float OWN(rare_pow_f32)(float x, float y) { return libclc_pow((double)x, (double)y); }
