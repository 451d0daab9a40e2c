// tgamma. libclc takes the exponential of lgamma, which loses accuracy as the result grows.
#include "library/polynomial.h"

// For |x| < 12, the recurrence leads from gamma(1 + r), with |r| <= 1/2, through factors that are all exact.
HELPER double gamma_by_recurrence(double x) {
  double n = rint(x), r = x - n;
  // 1 / gamma(1 + r), interpolated at Chebyshev nodes.
  double p = POLYNOMIAL(r, 5.1041498417163275e-09, 4.939580133523849e-09, -2.056750434568255e-07,
                        1.1335045480626792e-06, -1.250484796492716e-06, -2.01349556850396e-05,
                        0.0001280502813722699, -0.00021524166229467653, -0.0011651675917944975);
  p = POLYNOMIAL(r, p, 0.007218943245911072, -0.00962197152787899, -0.04219773455552084, 0.1665386113822915,
                 -0.042002635034095515, -0.6558780715202539, 0.5772156649015329, 1.0);

  double product = 1;
  for (double k = min(n, 1.0); k < max(n, 1.0); ++k) product *= r + k;
  return n > 0 ? product / p : 1 / (product * p);
}

// Stirling's series. The power is applied in two halves, as it overflows before the result does.
HELPER double gamma_by_series(double x) {
  // Beyond this the result overflows, or on the negative side underflows.
  double a = min(fabs(x), 200.0), t = 1 / a;
  double series = t * POLYNOMIAL(t * t, 1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260,
                                 -1.0 / 360, 1.0 / 12);
  const double root_two_pi = 2.5066282746310007;
  double power = pow(a, a / 2 - 0.25), rest = root_two_pi * exp(series) * exp(-a) * power;
  return x > 0 ? rest * power : M_PI / (a * sinpi(x) * rest) / power;
}

BUILTIN double tgamma(double x) {
  if (RARELY(x == 0)) return 1 / x;
  if (RARELY(isnan(x) | ((x < 0) & (x == rint(x))))) return NAN;
  return fabs(x) < 12 ? gamma_by_recurrence(x) : gamma_by_series(x);
}

BUILTIN float tgamma(float x) { return tgamma((double)x); }
