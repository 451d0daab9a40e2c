// What Clang calls for complex arithmetic. As in Annex G of C99, a number with one infinite part is infinite
// even if the other is NaN. Clang calls the product only when the plain formula gave two NaNs.

// The direction of an infinite number's part, and a part with NaN taken for zero.
#define UNIT(x) copysign(__builtin_isinf(x) ? one : 0, x)
#define NUMBER(x) (__builtin_isnan(x) ? 0 : x)
#define IS_INFINITE(x, y) (__builtin_isinf(x) | __builtin_isinf(y))
#define IS_FINITE(x, y) (__builtin_isfinite(x) & __builtin_isfinite(y))
// The program may have functions of its own under the names of OpenCL's.
#define copysign __builtin_elementwise_copysign
#define fabs __builtin_elementwise_abs

#define COMPLEX_ARITHMETIC(T, product, quotient, large, small)                                               \
  T _Complex product(T a, T b, T c, T d) {                                                                   \
    T one = 1, x = a * c - b * d, y = a * d + b * c;                                                         \
    bool left = IS_INFINITE(a, b), right = IS_INFINITE(c, d);                                                \
    bool overflows = IS_INFINITE(a * c, b * d) | IS_INFINITE(a * d, b * c);                                  \
    if (!(__builtin_isnan(x) & __builtin_isnan(y) & (left | right | overflows)))                             \
      return __builtin_complex(x, y);                                                                        \
    a = left ? UNIT(a) : NUMBER(a);                                                                          \
    b = left ? UNIT(b) : NUMBER(b);                                                                          \
    c = right ? UNIT(c) : NUMBER(c);                                                                         \
    d = right ? UNIT(d) : NUMBER(d);                                                                         \
    return __builtin_complex(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c));                        \
  }                                                                                                          \
                                                                                                             \
  T _Complex quotient(T a, T b, T c, T d) {                                                                  \
    T one = 1;                                                                                               \
    /* Smith's method, which squares nothing, on operands scaled away from the ends of the range. */         \
    bool isSteep = fabs(c) < fabs(d);                                                                        \
    T greater = isSteep ? d : c, lesser = isSteep ? c : d, ratio = lesser / greater;                         \
    T down = (fabs(a) > large) | (fabs(b) > large) | (fabs(greater) > large) ? one / 4 : one;                \
    T scale = (fabs(greater) < small) & (fabs(a) < one) & (fabs(b) < one) ? one / small : down;              \
    T p = (isSteep ? b : a) * scale, q = (isSteep ? a : b) * scale;                                          \
    T divisor = greater * scale + lesser * scale * ratio;                                                    \
    T x = (p + q * ratio) / divisor, y = (isSteep ? p * ratio - q : q - p * ratio) / divisor;                \
    if (!(__builtin_isnan(x) & __builtin_isnan(y))) return __builtin_complex(x, y);                          \
    if ((c == 0) & (d == 0))                                                                                 \
      return __builtin_complex(copysign((T)INFINITY, c) * a, copysign((T)INFINITY, c) * b);                  \
    bool left = IS_INFINITE(a, b) & IS_FINITE(c, d), right = IS_FINITE(a, b) & IS_INFINITE(c, d);            \
    if (!(left | right)) return __builtin_complex(x, y);                                                     \
    a = left ? UNIT(a) : a / 2;                                                                              \
    b = left ? UNIT(b) : b / 2;                                                                              \
    c = right ? UNIT(c) : c;                                                                                 \
    d = right ? UNIT(d) : d;                                                                                 \
    T size = left ? INFINITY : 0;                                                                            \
    return __builtin_complex(size * (a * c + b * d), size * (b * c - a * d));                                \
  }

COMPLEX_ARITHMETIC(float, __mulsc3, __divsc3, (FLT_MAX / 4), (FLT_MIN / FLT_EPSILON))
COMPLEX_ARITHMETIC(double, __muldc3, __divdc3, (DBL_MAX / 4), (DBL_MIN / DBL_EPSILON))
