// The commonest maths, short enough to inline. Each needs fused multiply-add, and a function with a `_covers`
// companion is right only where that holds.
//
// The coefficients minimise the greatest relative error, which is given for exact arithmetic.
#pragma once

#include "library/polynomial.h"

// Adding one of these to a small number rounds it to an integer, and leaves that in the low bits.
#define FLOAT_SHIFTER 0x1.8p23f
#define DOUBLE_SHIFTER 0x1.8p52

// Unlike clamp, these pass a NaN on.
#define AT_LEAST(x, limit) ((x) < (limit) ? (limit) : (x))
#define AT_MOST(x, limit) ((x) > (limit) ? (limit) : (x))

// 2^k exp(r) for |r| <= 0.347, where `shifted` is the shifter plus k plus twice the exponent's bias. Two
// factors reach the results that are denormal or infinite.
HELPER float scaled_exp(float r, float shifted) {
  // Within 2^-28.
  float e = POLYNOMIAL(r, 0.001381487f, 0.00836879401f, 0.0416683886f, 0.1666652f, 0.499999934f, 1.0f, 1.0f);
  uint both = as_uint(shifted), first = both >> 1;
  return e * as_float(first << 23) * as_float((both - first) << 23);
}

HELPER double scaled_exp(double r, double shifted) {
  // Within 2^-57.
  double high = POLYNOMIAL(r, 2.5000465200256282e-08, 2.7630388241311375e-07, 2.755758594228625e-06,
                           2.4801492753389255e-05, 0.00019841269506182466, 0.0013888888943911044);
  double e = POLYNOMIAL(r, high, 0.008333333333495, 0.04166666666652934, 0.1666666666666641,
                        0.5000000000000011, 1.0, 1.0);
  ulong both = as_ulong(shifted), first = both >> 1;
  return e * as_double(first << 52) * as_double((both - first) << 52);
}

HELPER float inline_exp(float x) {
  x = AT_LEAST(x, -105.0f), x = AT_MOST(x, 89.0f);
  float shifted = fma(x, M_LOG2E_F, FLOAT_SHIFTER + 254), k = shifted - (FLOAT_SHIFTER + 254);
  return scaled_exp(fma(k, 0x1.05c61p-29f, fma(k, -0x1.62e43p-1f, x)), shifted);
}

HELPER double inline_exp(double x) {
  x = AT_LEAST(x, -747.0), x = AT_MOST(x, 710.0);
  double shifted = fma(x, M_LOG2E, DOUBLE_SHIFTER + 2046), k = shifted - (DOUBLE_SHIFTER + 2046);
  return scaled_exp(fma(k, -0x1.abc9e3b39803fp-56, fma(k, -0x1.62e42fefa39efp-1, x)), shifted);
}

HELPER float inline_exp2(float x) {
  x = AT_LEAST(x, -152.0f), x = AT_MOST(x, 129.0f);
  float shifted = x + (FLOAT_SHIFTER + 254);
  return scaled_exp((x - (shifted - (FLOAT_SHIFTER + 254))) * M_LN2_F, shifted);
}

HELPER double inline_exp2(double x) {
  x = AT_LEAST(x, -1077.0), x = AT_MOST(x, 1025.0);
  double shifted = x + (DOUBLE_SHIFTER + 2046);
  return scaled_exp((x - (shifted - (DOUBLE_SHIFTER + 2046))) * M_LN2, shifted);
}

// Positive, normal and finite.
HELPER bool log_covers(float x) {
  return as_uint(x) - as_uint(FLT_MIN) < as_uint(INFINITY) - as_uint(FLT_MIN);
}
HELPER bool log_covers(double x) { return (x >= DBL_MIN) & (x <= DBL_MAX); }

// x = 2^exponent * (1 + f), with 1 + f between the roots of a half and of two. Returns (f, exponent).
HELPER float2 split_for_log(float x) {
  int exponent = (int)(as_uint(x) - as_uint(M_SQRT1_2_F)) >> 23;
  return (float2)(as_float(as_uint(x) - ((uint)exponent << 23)) - 1, exponent);
}

// (log(1 + f) - f) / f^2, such that the logarithm is within 2^-25.
HELPER float log_tail(float f) {
  return POLYNOMIAL(f, 0.0898239879f, -0.144285245f, 0.148834113f, -0.165515933f, 0.199634917f, -0.250025894f,
                    0.333339326f, -0.499999831f);
}

HELPER float inline_log(float x) {
  float2 parts = split_for_log(x);
  float f = parts.x;
  return fma(parts.y, M_LN2_F, fma(f * f, log_tail(f), f));
}

HELPER double inline_log(double x) {
  ulong biased = (as_ulong(x) + (as_ulong(1.0) - as_ulong(M_SQRT1_2))) >> 52;
  double exponent = as_double(biased | as_ulong(0x1p52)) - (0x1p52 + 1023);
  double f = as_double(as_ulong(x) - ((biased - 1023) << 52)) - 1;
  // log(1 + f) = 2 atanh(s) = f - s (f - tail), within 2^-59.
  double s = f / (2 + f), z = s * s;
  double tail =
      z * POLYNOMIAL(z, 0.14795638778172748, 0.15314089991945595, 0.18183562393233837, 0.22222198619751077,
                     0.2857142874181357, 0.39999999999418034, 0.6666666666666734);
  return fma(exponent, M_LN2, fma(s, tail - f, f));
}

HELPER bool pow_covers(float x, float y) { return log_covers(x) & (fabs(y) < INFINITY); }

// In double, whose spare digits absorb the error that a large exponent multiplies.
HELPER float inline_pow(float x, float y) {
  float2 parts = split_for_log(x);
  double s = (double)parts.x / (2 + (double)parts.x);
  // Within 2^-37.
  double logarithm = parts.y + s * POLYNOMIAL(s * s, 0.3407449125680004, 0.4116718788089232,
                                              0.5770835998505112, 0.9617966732574372, 2.885390081790161);
  double power = y * logarithm;
  power = AT_LEAST(power, -200.0), power = AT_MOST(power, 200.0);
  double shifted = power + (DOUBLE_SHIFTER + 1023), r = power - (shifted - (DOUBLE_SHIFTER + 1023));
  // Within 2^-28.
  double e = POLYNOMIAL(r, 0.00015476139847264166, 0.0013399932931104747, 0.009618004605006943,
                        0.055503289444206294, 0.24022651338287979, 0.6931472053829487, 1.0);
  return e * as_double(as_ulong(shifted) << 52);
}

// Three parts of pi / 2 reduce an angle of this size with no loss.
HELPER bool sine_covers(float x) { return fabs(x) < 0x1p16f; }
HELPER bool sine_covers(double x) { return fabs(x) < 0x1p23; }

// sin(a + quarters * pi / 2) for a >= 0. The sine and cosine of one angle share all but the last few steps.
HELPER float turned_sine(float a, uint quarters) {
  float shifted = fma(a, M_2_PI_F, FLOAT_SHIFTER), k = shifted - FLOAT_SHIFTER;
  float r = fma(k, 0x1.ee59dap-50f, fma(k, 0x1.777a5cp-25f, fma(k, -0x1.921fb6p+0f, a))), z = r * r;
  // Within 2^-28 and 2^-34.
  float s = POLYNOMIAL(z, -0.000195135536f, 0.00833215128f, -0.166666545f);
  float c = POLYNOMIAL(z, 2.43857033e-05f, -0.00138867144f, 0.0416666218f, -0.499999997f);
  float sine = fma(z * s, r, r), cosine = fma(z, c, 1);
  quarters += as_uint(shifted);
  return as_float(as_uint(quarters & 1 ? cosine : sine) ^ (quarters & 2) << 30);
}

HELPER double turned_sine(double a, ulong quarters) {
  double shifted = fma(a, M_2_PI, DOUBLE_SHIFTER), k = shifted - DOUBLE_SHIFTER;
  double r = fma(k, 0x1.f1976b7ed8fbcp-110, fma(k, -0x1.1a62633145c07p-54, fma(k, -0x1.921fb54442d18p+0, a)));
  double z = r * r;
  // Within 2^-58 and 2^-64.
  double s = POLYNOMIAL(z, 1.589680629567571e-10, -2.505075834297804e-08, 2.755731369374134e-06,
                        -0.00019841269829814546, 0.008333333333322425, -0.16666666666666632);
  double c = POLYNOMIAL(z, -1.135450607553707e-11, 2.087560840343696e-09, -2.755731333790563e-07,
                        2.480158728500691e-05, -0.0013888888888863912, 0.04166666666666649, -0.5);
  double sine = fma(z * s, r, r), cosine = fma(z, c, 1);
  quarters += as_ulong(shifted);
  return as_double(as_ulong(quarters & 1 ? cosine : sine) ^ (quarters & 2) << 62);
}

HELPER float inline_sin(float x) {
  return as_float(as_uint(turned_sine(fabs(x), 0U)) ^ (as_uint(x) & 1U << 31));
}

HELPER double inline_sin(double x) {
  return as_double(as_ulong(turned_sine(fabs(x), 0UL)) ^ (as_ulong(x) & 1UL << 63));
}

HELPER float inline_cos(float x) { return turned_sine(fabs(x), 1U); }
HELPER double inline_cos(double x) { return turned_sine(fabs(x), 1UL); }
