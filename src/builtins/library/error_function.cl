// erf and erfc for float, each with one division and no branch or table.
//
// The coefficients minimise the greatest relative error, which is given for exact arithmetic.
#include "library/polynomial.h"

BUILTIN float erf(float x) {
  // erf(x) / x as a rational function of x^2, within 2^-25 up to 3.92, where erf rounds to 1.
  float s = x * x;
  float p = POLYNOMIAL(s, 2.05008678e-06f, 0.000284883572f, 0.00376564148f, 0.0527487993f, 0.190406993f,
                       1.12837911f);
  float q = POLYNOMIAL(s, 3.80917554e-05f, 0.00116254203f, 0.0149692651f, 0.114109337f, 0.502076566f, 1.0f);
  float magnitude = fabs(x) > 3.92f ? 1 : fabs(x) * (p / q);
  return copysign(magnitude > 1 ? 1 : magnitude, x);
}

// 2^64 * exp(-x^2), for |x| <= 10.5. The factor keeps it from being denormal.
HELPER float scaled_gaussian(float x) {
  // Adding this leaves an integer in the low bits, biased as an exponent and raised by 64.
  const float shifter = 0x1.8p23f + 127 + 64;
  float shifted = fma(x * x, -M_LOG2E_F, shifter), k = shifted - shifter;
  // r = -x^2 - k ln 2. The first part of ln 2 is short, so its product is exact, and so is x^2 inside fma.
  float r = fma(-x, x, k * -0x1.62e4p-1f) - k * 0x1.7f7d1cp-20f;
  // Within 2^-23 for |r| <= 0.35.
  float e = POLYNOMIAL(r, 0.00828946847f, 0.0419025049f, 0.166676745f, 0.499991149f, 0.999999702f, 1.0f);
  return e * as_float(as_uint(shifted) << 23);
}

BUILTIN float erfc(float x) {
  // erfc rounds to 0 beyond 10.1.
  float a = fabs(x) > 10.1f ? 10.1f : fabs(x);
  // (a + 2) exp(a^2) erfc(a) as a polynomial in a / (a + 2), within 2^-24.
  float t = 1 / (a + 2), q = a * t;
  float p = POLYNOMIAL(q, -0.117011175f, 0.371868938f, -0.29210341f, -0.0510199703f, -0.235775381f,
                       0.429189175f, 0.972532332f, -2.51350546f, 2.0f);
  // Choosing before the last product spares a negative argument a denormal, which is slow on some CPUs.
  float scaled = p * t * scaled_gaussian(a);
  return (x < 0 ? 0x1p65f - scaled : scaled) * 0x1p-64f;
}
