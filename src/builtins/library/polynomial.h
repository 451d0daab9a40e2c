// POLYNOMIAL(x, coefficients...) evaluates a polynomial by Horner's rule, highest power first.
#pragma once

#define HORNER_1(x, a) (a)
#define HORNER_2(x, a, b) ((a) * (x) + (b))
#define HORNER_3(x, a, b, ...) HORNER_2(x, HORNER_2(x, a, b), __VA_ARGS__)
#define HORNER_4(x, a, b, ...) HORNER_3(x, HORNER_2(x, a, b), __VA_ARGS__)
#define HORNER_5(x, a, b, ...) HORNER_4(x, HORNER_2(x, a, b), __VA_ARGS__)
#define HORNER_6(x, a, b, ...) HORNER_5(x, HORNER_2(x, a, b), __VA_ARGS__)
#define HORNER_7(x, a, b, ...) HORNER_6(x, HORNER_2(x, a, b), __VA_ARGS__)
#define HORNER_8(x, a, b, ...) HORNER_7(x, HORNER_2(x, a, b), __VA_ARGS__)
#define HORNER_9(x, a, b, ...) HORNER_8(x, HORNER_2(x, a, b), __VA_ARGS__)
#define TENTH(a, b, c, d, e, f, g, h, i, tenth, ...) tenth
#define POLYNOMIAL(x, ...) PASTE(HORNER_, TENTH(__VA_ARGS__, 9, 8, 7, 6, 5, 4, 3, 2, 1))(x, __VA_ARGS__)
