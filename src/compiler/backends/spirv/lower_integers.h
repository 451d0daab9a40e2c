#pragma once

#include "compiler/backends/spirv/binary.h"

#include <llvm/IR/Function.h>

namespace weft::compiler::spirv {

/// Computes with one or two words of 64 bits where integers have a width that SPIR-V lacks. Those come from
/// `long long`, which has 128 bits, `_BitInt` and bit-fields.
/// Ensures: such values are only moved. The bits above their width in the words that hold them mean nothing.
void lowerOddIntegers(llvm::Function& function, Binary& binary);

} // namespace weft::compiler::spirv
