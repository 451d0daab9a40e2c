// Relational functions. As with the operators, true is 1 in a scalar and -1 in a vector.
#ifndef BODY
#define BODY "library/relational.cl"
#include "generic/each_type.h"
#else

BUILTIN T select(T no, T yes, I condition) { return condition ? yes : no; }
BUILTIN T select(T no, T yes, U condition) { return AS(SIGNED(S), condition) ? yes : no; }

BUILTIN T bitselect(T no, T yes, T mask) {
  U m = AS(UNSIGNED(S), mask);
  U bits = (AS(UNSIGNED(S), no) & ~m) | (AS(UNSIGNED(S), yes) & m);
  return AS(S, bits);
}

#if IS_SIGNED(S) && WIDTH == 1
BUILTIN int any(T x) { return x < 0; }
BUILTIN int all(T x) { return x < 0; }
#elif IS_SIGNED(S)
BUILTIN int any(T x) {
  S bits = 0;
  EACH_ELEMENT(bits |= x[i])
  return bits < 0;
}

BUILTIN int all(T x) {
  S bits = -1;
  EACH_ELEMENT(bits &= x[i])
  return bits < 0;
}
#endif

#if IS_FLOAT(S)
#undef TRUTH
#if WIDTH == 1
#define TRUTH int
#else
#define TRUTH I
#endif
BUILTIN TRUTH isequal(T x, T y) { return x == y; }
BUILTIN TRUTH isnotequal(T x, T y) { return x != y; }
BUILTIN TRUTH isgreater(T x, T y) { return x > y; }
BUILTIN TRUTH isgreaterequal(T x, T y) { return x >= y; }
BUILTIN TRUTH isless(T x, T y) { return x < y; }
BUILTIN TRUTH islessequal(T x, T y) { return x <= y; }
BUILTIN TRUTH islessgreater(T x, T y) { return (x < y) | (x > y); }
BUILTIN TRUTH isordered(T x, T y) { return (x == x) & (y == y); }
BUILTIN TRUTH isunordered(T x, T y) { return (x != x) | (y != y); }
BUILTIN TRUTH isnan(T x) { return x != x; }
BUILTIN TRUTH isinf(T x) { return fabs(x) == (T)INFINITY; }
BUILTIN TRUTH isfinite(T x) { return fabs(x) < (T)INFINITY; }
BUILTIN TRUTH isnormal(T x) { return isfinite(x) & (fabs(x) >= BY_PRECISION(HALF_MIN, FLT_MIN, DBL_MIN)); }
BUILTIN TRUTH signbit(T x) { return AS(SIGNED(S), x) < (I)0; }
#endif

#endif
