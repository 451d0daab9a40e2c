#pragma once

#include <llvm/IR/FMF.h>
#include <llvm/IR/Instruction.h>
#include <spirv/unified1/spirv.hpp>

namespace weft::compiler::spirv {

/// The instruction that has the same operands and meaning as an operator, a comparison, a cast or a `select`,
/// if there is one.
std::optional<spv::Op> arithmeticOpcode(const llvm::Instruction& instruction);

/// The bits of `FPFastMathMode` that grant no more than `flags` do.
uint32_t fastMathMode(llvm::FastMathFlags flags);

} // namespace weft::compiler::spirv
