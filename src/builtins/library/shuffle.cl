// shuffle and shuffle2. With a constant mask, each folds to one LLVM shuffle.
#ifndef BODY
#define BODY "library/shuffle.cl"
#include "generic/each_type.h"
#else

#if WIDTH != 1 && WIDTH != 3
#define SHUFFLES_FROM(size)                                                                                  \
  BUILTIN T shuffle(PASTE(S, size) x, U mask) { RETURN_ELEMENTS(T, x[mask[i] % size]); }                     \
  BUILTIN T shuffle2(PASTE(S, size) x, PASTE(S, size) y, U mask) {                                           \
    return AS(SIGNED(S), mask & (U)size) == (I)0 ? shuffle(x, mask) : shuffle(y, mask);                      \
  }
SHUFFLES_FROM(2)
SHUFFLES_FROM(4)
SHUFFLES_FROM(8)
SHUFFLES_FROM(16)
#endif

#endif
