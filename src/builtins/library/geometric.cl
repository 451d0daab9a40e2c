// Geometric functions.
#ifndef BODY
#define BODY "library/geometric.cl"
#include "generic/each_float.h"
#else

#if WIDTH <= 4 && BITS(S) == 16

// No product of halves overflows or underflows in float.
BUILTIN S dot(T p, T q) { return dot(CAST(float, p), CAST(float, q)); }
BUILTIN S length(T p) { return fast_length(CAST(float, p)); }
BUILTIN S distance(T p, T q) { return fast_distance(CAST(float, p), CAST(float, q)); }
BUILTIN T normalize(T p) { return CAST(half, normalize(CAST(float, p))); }
#if WIDTH >= 3
BUILTIN T cross(T p, T q) { return CAST(half, cross(CAST(float, p), CAST(float, q))); }
#endif

#elif WIDTH <= 4

#include "primitives.h"

#if WIDTH == 1
BUILTIN S dot(T p, T q) { return p * q; }
BUILTIN S length(T p) { return fabs(p); }
BUILTIN T normalize(T p) { return p == 0 || p != p ? p : copysign((S)1, p); }

// Whether a sum of squares has neither overflowed nor lost bits to underflow, in one comparison.
HELPER bool is_safe(S squares) {
  U low = AS(UNSIGNED(S), BY_PRECISION(0, 0x1p-120, 0x1p-1000)), high = AS(UNSIGNED(S), (S)INFINITY);
  return AS(UNSIGNED(S), squares) - low < high - low;
}

// A power of two that makes safe any finite vector but zero, given its unsafe sum of squares. It scales
// down no further than it must, so that small elements keep their bits.
#define SCALE_UP BY_PRECISION(0, 0x1p90, 0x1p600)
#define SCALE_DOWN BY_PRECISION(0, 0x1p-66, 0x1p-514)
HELPER S safe_scale(S squares) { return squares < 1 ? SCALE_UP : SCALE_DOWN; }
#else
BUILTIN S dot(T p, T q) {
  S sum = p[0] * q[0];
  EACH_ELEMENT(if (i > 0) sum = p[i] * q[i] + sum)
  return sum;
}

BUILTIN S length(T p) {
  S squares = dot(p, p);
#if BITS(S) == 64
  S result = __weft_math_rsqrt_times_f64(squares);
#else
  S result = sqrt(squares);
#endif
  if (RARELY(!is_safe(squares))) {
    p *= safe_scale(squares);
    result = sqrt(dot(p, p)) * (squares < 1 ? 1 / SCALE_UP : 1 / SCALE_DOWN);
  }
  return result;
}

BUILTIN T normalize(T p) {
  S squares = dot(p, p);
  if (RARELY(!is_safe(squares))) {
    p *= safe_scale(squares);
    if (dot(p, p) == INFINITY) p = copysign(isinf(p) ? (T)1 : (T)0, p);
    squares = dot(p, p);
    if (squares == 0) squares = 1;
  }
  return p * rsqrt(squares);
}
#endif

BUILTIN S distance(T p, T q) { return length(p - q); }

#if WIDTH == 3
BUILTIN T cross(T p, T q) { return p.yzx * q.zxy - p.zxy * q.yzx; }
#elif WIDTH == 4
BUILTIN T cross(T p, T q) { return (T)(cross(p.xyz, q.xyz), 0); }
#endif

#if BITS(S) == 32
BUILTIN S fast_length(T p) { return sqrt(dot(p, p)); }
BUILTIN S fast_distance(T p, T q) { return fast_length(p - q); }

BUILTIN T fast_normalize(T p) {
  S squares = dot(p, p);
  return p * rsqrt(squares == 0 ? 1 : squares);
}
#endif

#endif

#endif
