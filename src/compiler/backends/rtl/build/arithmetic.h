// The logic for LLVM's instructions that only compute.
#pragma once

#include "compiler/backends/rtl/logic/operators.h"

#include <llvm/IR/Instruction.h>

namespace weft::compiler::rtl {

/// `operands` has the leaves of each, and only the low `bits` of each leaf of the result need be right.
/// Nothing if there is no such logic.
std::optional<Wires> compute(const llvm::Instruction& instruction, llvm::ArrayRef<Wires> operands,
                             unsigned bits, const llvm::DataLayout& layout, Operators& operators);

} // namespace weft::compiler::rtl
