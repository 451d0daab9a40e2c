// `__fpga_reg`, as an operation on values.
#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler::fpga {

/// Turns each call of `primitive::fpgaRegister` into one of `primitive::heldPrefix` for each scalar or vector
/// in the variable. Requires the front end's IR.
void holdValues(llvm::Module& module);

bool isHeld(const llvm::Instruction& instruction);

} // namespace weft::compiler::fpga
