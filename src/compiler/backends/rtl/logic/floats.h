// IEEE 754 arithmetic as integer logic. A wire's width gives its format: half, float or double. Results round
// to the nearest even, subnormal numbers are kept, and every NaN that is made is the same quiet one.
#pragma once

#include "compiler/backends/rtl/logic/wire.h"

namespace weft::compiler::rtl {

Wire addFloats(Wire left, Wire right);
Wire multiplyFloats(Wire left, Wire right);
Wire fuseMultiplyAdd(Wire left, Wire right, Wire addend);
Wire divideFloats(Wire left, Wire right);
Wire rootOfFloat(Wire value);

Wire resizeFloat(Wire value, unsigned width);
Wire floatOfInteger(Wire value, bool isSigned, unsigned width);
/// Rounds towards zero, saturates, and makes zero of a NaN.
Wire integerOfFloat(Wire value, bool isSigned, unsigned width);

enum class Rounding : uint8_t { Down, Up, ToZero, ToEven, AwayAtTies };
Wire roundFloat(Wire value, Rounding rounding);

/// A bit for each outcome, in the order of LLVM's predicates: equal, greater, less and unordered.
Wire compareFloats(Wire left, Wire right);
/// A bit for each class, in the order of LLVM's `FPClassTest`.
Wire classifyFloat(Wire value);
/// A NaN loses.
Wire extremeOfFloats(Wire left, Wire right, bool wantsGreater);

inline Wire withSign(Wire value, Wire sign) { return join({value.low(value.width() - 1), sign}); }

} // namespace weft::compiler::rtl
