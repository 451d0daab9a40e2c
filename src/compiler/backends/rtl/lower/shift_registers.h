// Long shift registers, found before their loops are unrolled.
#pragma once

#include "compiler/pipeline/optimiser.h"

namespace weft::compiler::rtl {

/// Metadata on the accesses of a circular buffer: `!{i32 length}`. No load needs a store of fewer shifts ago.
constexpr llvm::StringLiteral delayTag = "weft.delay";

/// Takes each private array that loops only shift or fill, and whose other accesses have constant indices.
/// Those taps stay, and each long stretch between two becomes a circular buffer.
/// Requires: loops are rotated, and in loop-simplify form.
void compressShiftRegisters(llvm::Function& kernel, Optimiser& optimiser);

} // namespace weft::compiler::rtl
