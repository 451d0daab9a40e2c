// The operations of reductions and scans on the scalar type S, and their identities.
#pragma once

// Integers wrap, since those of SPIR-V have no sign and may be given to the signed overloads.
#define WRAPPING(a, operator, b)                                                                             \
  (IS_FLOAT(S)     ? (S)((a) operator(b))                                                                    \
   : BITS(S) == 64 ? (S)((ulong)(a) operator(ulong)(b))                                                      \
                   : (S)((uint)(a) operator(uint)(b)))

#define COMBINE_add(a, b) WRAPPING(a, +, b)
#define COMBINE_min(a, b) min(a, b)
#define COMBINE_max(a, b) max(a, b)
#define COMBINE_mul(a, b) WRAPPING(a, *, b)
#define COMBINE_bitwise_and(a, b) ((S)((a) & (b)))
#define COMBINE_bitwise_or(a, b) ((S)((a) | (b)))
#define COMBINE_bitwise_xor(a, b) ((S)((a) ^ (b)))

#define IDENTITY_add ((S)0)
#define IDENTITY_min (IS_FLOAT(S) ? (S)__builtin_inff() : (S)HIGHEST(S))
#define IDENTITY_max (IS_FLOAT(S) ? (S) - __builtin_inff() : (S)LOWEST(S))
#define IDENTITY_mul ((S)1)
#define IDENTITY_bitwise_and ((S) - 1)
#define IDENTITY_bitwise_or ((S)0)
#define IDENTITY_bitwise_xor ((S)0)

// Only SPIR-V can ask for those after the first three.
#define EACH_OPERATION(define) define(add) define(min) define(max) define(mul)
#define EACH_BITWISE_OPERATION(define) define(bitwise_and) define(bitwise_or) define(bitwise_xor)

// The forms on truth values, for the functions whose names start with `prefix`.
#define LOGICAL_FORM(prefix, form, operation, on_bits)                                                       \
  BUILTIN int prefix##_##form##_logical_##operation(int value) {                                             \
    return prefix##_##form##_##on_bits((int)(value != 0)) != 0;                                              \
  }
#define LOGICAL_FORMS(prefix, form)                                                                          \
  LOGICAL_FORM(prefix, form, and, bitwise_and)                                                               \
  LOGICAL_FORM(prefix, form, or, bitwise_or) LOGICAL_FORM(prefix, form, xor, bitwise_xor)
#define LOGICAL_COLLECTIVES(prefix)                                                                          \
  LOGICAL_FORMS(prefix, reduce) LOGICAL_FORMS(prefix, scan_inclusive) LOGICAL_FORMS(prefix, scan_exclusive)
