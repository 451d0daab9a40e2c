// cl_khr_extended_bit_ops.
#ifndef BODY
#define BODY "library/bit_field.cl"
#include "generic/each_integer.h"
#else

// A count may be anything from none to all of the bits, so no single shift can make this.
#define FIELD ((UNSIGNED(S))(count == 0 ? 0 : HIGHEST(UNSIGNED(S)) >> (BITS(S) - count)))
#define PLACE ((UNSIGNED(S))(offset % BITS(S)))

BUILTIN T bitfield_insert(T base, T insert, uint offset, uint count) {
  U mask = (UNSIGNED(S))(FIELD << PLACE);
  return CAST(S, (AS(UNSIGNED(S), base) & ~mask) | (AS(UNSIGNED(S), insert) << PLACE & mask));
}

BUILTIN U bitfield_extract_unsigned(T base, uint offset, uint count) {
  return AS(UNSIGNED(S), base) >> PLACE & FIELD;
}

BUILTIN I bitfield_extract_signed(T base, uint offset, uint count) {
  U sign = (UNSIGNED(S))(FIELD ^ FIELD >> 1);
  return CAST(SIGNED(S), (bitfield_extract_unsigned(base, offset, count) ^ sign) - sign);
}

BUILTIN T bit_reverse(T value) { return __builtin_elementwise_bitreverse(value); }

#endif
