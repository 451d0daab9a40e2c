// cl_khr_integer_dot_product.
#include "primitives.h"

#define DOT_PRODUCT(result, first, second, signs, product)                                                   \
  BUILTIN result dot_4x8packed_##signs##_##result(uint a, uint b) { return product; }                        \
  BUILTIN result dot_acc_sat_4x8packed_##signs##_##result(uint a, uint b, result sum) {                      \
    return add_sat((result)product, sum);                                                                    \
  }                                                                                                          \
  BUILTIN result dot(first a, second b) { return dot_4x8packed_##signs##_##result(as_uint(a), as_uint(b)); } \
  BUILTIN result dot_acc_sat(first a, second b, result sum) { return add_sat(dot(a, b), sum); }

DOT_PRODUCT(uint, uchar4, uchar4, uu, __weft_dot_uu(a, b))
DOT_PRODUCT(int, char4, char4, ss, __weft_dot_ss(a, b))
DOT_PRODUCT(int, uchar4, char4, us, __weft_dot_us(a, b))
DOT_PRODUCT(int, char4, uchar4, su, __weft_dot_us(b, a))
