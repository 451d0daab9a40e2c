// Common functions.
#ifndef BODY
#define BODY "library/common.cl"
#include "generic/each_float.h"
#else

BUILTIN T min(T x, T y) { return y < x ? y : x; }
BUILTIN T max(T x, T y) { return x < y ? y : x; }
BUILTIN T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }
BUILTIN T mix(T x, T y, T a) { return (y - x) * a + x; }
BUILTIN T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }
BUILTIN T sign(T x) { return x != x ? (T)0 : x == (T)0 ? x : copysign((T)1, x); }
BUILTIN T degrees(T x) { return x * (S)(180 / M_PI); }
BUILTIN T radians(T x) { return x * (S)(M_PI / 180); }

BUILTIN T smoothstep(T edge0, T edge1, T x) {
#if BITS(S) == 16
  return CAST(half, smoothstep(CAST(float, edge0), CAST(float, edge1), CAST(float, x)));
#else
  T t = clamp((x - edge0) / (edge1 - edge0), (T)0, (T)1);
  return t * t * (3 - 2 * t);
#endif
}

#if WIDTH > 1
BUILTIN T min(T x, S y) { return min(x, (T)y); }
BUILTIN T max(T x, S y) { return max(x, (T)y); }
BUILTIN T clamp(T x, S low, S high) { return clamp(x, (T)low, (T)high); }
BUILTIN T mix(T x, T y, S a) { return mix(x, y, (T)a); }
BUILTIN T step(S edge, T x) { return step((T)edge, x); }
BUILTIN T smoothstep(S edge0, S edge1, T x) { return smoothstep((T)edge0, (T)edge1, x); }
#endif

#endif
