// Integer operations that take several steps of logic, between which the scheduler may put registers.
#pragma once

#include "compiler/backends/rtl/logic/wire.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace weft::compiler::rtl {

/// Combines neighbours, level by level.
Wire reduce(Wires values, llvm::function_ref<Wire(Wire, Wire)> combine);
/// `choices[index]`, or any of them if there are too few.
Wire pick(Wire index, llvm::ArrayRef<Wire> choices);

inline Wire negateIf(Wire condition, Wire value) {
  return (value ^ repeat(condition, value.width())) + condition.resize(value.width());
}
inline Wire magnitude(Wire value) { return negateIf(value.sign(), value); }
inline Wire minimum(Wire left, Wire right) { return select(less(left, right), left, right); }

/// The amount has any width, and may be more than that of the value.
Wire shiftLeft(Wire value, Wire amount);
Wire shiftRight(Wire value, Wire amount, bool isSigned = false);
/// The lowest bit of the result is also set if any that was shifted out is.
Wire shiftRightSticky(Wire value, Wire amount);
/// The highest `count` bits after the shift, of which the lowest is also set if any below it is.
Wire shiftLeftSticky(Wire value, Wire amount, unsigned count);

/// These are just wide enough to hold the value's width.
Wire leadingZeros(Wire value);
Wire countOnes(Wire value);
Wire reverseParts(Wire value, unsigned partWidth);

/// Operands and result have one width.
Wire multiply(Wire left, Wire right);

/// Unsigned. The quotient is as wide as the dividend, and the remainder as the divisor.
struct Division {
  Wire quotient;
  Wire remainder;
};
/// `start`, which is less than the divisor, stands above the dividend.
Division divideLong(Wire start, Wire dividend, Wire divisor);
Division divideByConstant(Wire dividend, const llvm::APInt& divisor);
/// Of a value with an even width.
Division squareRoot(Wire value);

} // namespace weft::compiler::rtl
