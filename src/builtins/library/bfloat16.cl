// cl_intel_bfloat16_conversions. A bfloat16 is the upper half of a float.
#ifndef BODY
#define BODY "library/bfloat16.cl"
#define S float
#include "generic/each_width.h"
#else

BUILTIN VEC(ushort) PASTE3(VEC(intel_convert_bfloat16), _as_ushort, N)(T value) {
  U bits = AS(uint, value);
  U nearest = bits + 0x7fff + (bits >> 16 & 1);
  // A NaN may have no bit of its own in the upper half.
  return CAST(ushort, ((bits & INT_MAX) > 0x7f800000 ? bits | 0x400000 : nearest) >> 16);
}

BUILTIN T PASTE3(VEC(intel_convert_as_bfloat16), _float, N)(VEC(ushort) value) {
  return AS(float, CAST(uint, value) << 16);
}

#endif
