// The operations of reductions and scans on the scalar type S, and their identities.
#pragma once

#define COMBINE_add(a, b) ((S)((a) + (b)))
#define COMBINE_min(a, b) min(a, b)
#define COMBINE_max(a, b) max(a, b)

#define IDENTITY_add ((S)0)
#define IDENTITY_min (IS_FLOAT(S) ? (S)__builtin_inff() : (S)HIGHEST(S))
#define IDENTITY_max (IS_FLOAT(S) ? (S) - __builtin_inff() : (S)LOWEST(S))

#define EACH_OPERATION(define) define(add) define(min) define(max)
