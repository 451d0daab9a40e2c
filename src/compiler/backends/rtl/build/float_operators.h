// LLVM's floating-point operations, as operators.
#pragma once

#include "compiler/backends/rtl/logic/operators.h"

#include <llvm/IR/Instruction.h>

namespace weft::compiler::rtl {

/// One element of the result. Null if the instruction is no such operation.
Wire computeFloat(const llvm::Instruction& instruction, llvm::ArrayRef<Wire> operands, Operators& operators);

} // namespace weft::compiler::rtl
