// The vocabulary for writing a function once for many types.
//
// A source names a file in BODY and includes one of the each_*.h headers, which includes that file once per
// type and width, with S set to the element type and N to the width's suffix (nothing for a scalar).
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE3(a, b, c) PASTE(PASTE(a, b), c)

// Each element type's bits, signed and unsigned integers of its size, kind, and bits of magnitude.
#define SIGNED_KIND 1
#define UNSIGNED_KIND 2
#define FLOAT_KIND 3
#define TRAITS_char(pick) pick(8, char, uchar, SIGNED_KIND, 7)
#define TRAITS_uchar(pick) pick(8, char, uchar, UNSIGNED_KIND, 8)
#define TRAITS_short(pick) pick(16, short, ushort, SIGNED_KIND, 15)
#define TRAITS_ushort(pick) pick(16, short, ushort, UNSIGNED_KIND, 16)
#define TRAITS_int(pick) pick(32, int, uint, SIGNED_KIND, 31)
#define TRAITS_uint(pick) pick(32, int, uint, UNSIGNED_KIND, 32)
#define TRAITS_long(pick) pick(64, long, ulong, SIGNED_KIND, 63)
#define TRAITS_ulong(pick) pick(64, long, ulong, UNSIGNED_KIND, 64)
#define TRAITS_half(pick) pick(16, short, ushort, FLOAT_KIND, 11)
#define TRAITS_float(pick) pick(32, int, uint, FLOAT_KIND, 24)
#define TRAITS_double(pick) pick(64, long, ulong, FLOAT_KIND, 53)
#define PICK_BITS(bits, signed_type, unsigned_type, kind, digits) bits
#define PICK_SIGNED(bits, signed_type, unsigned_type, kind, digits) signed_type
#define PICK_UNSIGNED(bits, signed_type, unsigned_type, kind, digits) unsigned_type
#define PICK_KIND(bits, signed_type, unsigned_type, kind, digits) kind
#define PICK_DIGITS(bits, signed_type, unsigned_type, kind, digits) digits
#define BITS(type) PASTE(TRAITS_, type)(PICK_BITS)
#define SIGNED(type) PASTE(TRAITS_, type)(PICK_SIGNED)
#define UNSIGNED(type) PASTE(TRAITS_, type)(PICK_UNSIGNED)
#define KIND(type) PASTE(TRAITS_, type)(PICK_KIND)
#define DIGITS(type) PASTE(TRAITS_, type)(PICK_DIGITS)
#define IS_SIGNED(type) (KIND(type) == SIGNED_KIND)
#define IS_FLOAT(type) (KIND(type) == FLOAT_KIND)

// The range of an integer type.
#define HIGHEST(type) (~0UL >> (64 - DIGITS(type)))
#define LOWEST(type) (IS_SIGNED(type) ? -(long)(HIGHEST(type) >> 1) * 2 - 2 : 0)

// The value that suits the floating-point type S.
#define BY_PRECISION(h, f, d) ((S)(BITS(S) == 16 ? (h) : BITS(S) == 32 ? (f) : (d)))

// Types of the current width: T itself, and the signed and unsigned integers of its size.
#define VEC(type) PASTE(type, N)
#define T VEC(S)
#define I VEC(SIGNED(S))
#define U VEC(UNSIGNED(S))

// Conversion, as by a C cast, and reinterpretation, to elements of another type at the current width.
#define CAST(type, x) PASTE(CAST_, FORM)(VEC(type), x)
#define CAST_scalar(type, x) ((type)(x))
#define CAST_vector(type, x) __builtin_convertvector(x, type)
#define AS(type, x) __builtin_astype(x, VEC(type))

// Repeats a statement for each element's index `i`. A loop would reach the vectoriser with a variable index.
#define EACH_ELEMENT(...) PASTE(REPEAT_, WIDTH)(0, __VA_ARGS__)
#define REPEAT_1(first, ...)                                                                                 \
  {                                                                                                          \
    enum { i = first };                                                                                      \
    __VA_ARGS__;                                                                                             \
  }
#define REPEAT_2(first, ...) REPEAT_1(first, __VA_ARGS__) REPEAT_1(first + 1, __VA_ARGS__)
#define REPEAT_3(first, ...) REPEAT_2(first, __VA_ARGS__) REPEAT_1(first + 2, __VA_ARGS__)
#define REPEAT_4(first, ...) REPEAT_2(first, __VA_ARGS__) REPEAT_2(first + 2, __VA_ARGS__)
#define REPEAT_8(first, ...) REPEAT_4(first, __VA_ARGS__) REPEAT_4(first + 4, __VA_ARGS__)
#define REPEAT_16(first, ...) REPEAT_8(first, __VA_ARGS__) REPEAT_8(first + 8, __VA_ARGS__)

// The body of a vector function whose element `i` is `value`.
#define RETURN_ELEMENTS(type, value)                                                                         \
  type result = 0;                                                                                           \
  EACH_ELEMENT(result[i] = value)                                                                            \
  return result

#define EACH_WRITABLE_SPACE(define, ...)                                                                     \
  define(__private __VA_OPT__(, ) __VA_ARGS__) define(__local __VA_OPT__(, ) __VA_ARGS__)                    \
      define(__global __VA_OPT__(, ) __VA_ARGS__) define(__generic __VA_OPT__(, ) __VA_ARGS__)
#define EACH_SPACE(define, ...)                                                                              \
  EACH_WRITABLE_SPACE(define, __VA_ARGS__) define(__constant __VA_OPT__(, ) __VA_ARGS__)
