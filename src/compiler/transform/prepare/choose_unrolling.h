// Which loops LLVM unrolls before vectorising.
#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

/// Asks for full unrolling of the short loops that index private arrays, which can then live in registers.
/// Returns whether there are any.
bool markPrivateArrayLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Asks for the full unrolling of short loops over the elements of a vector, or over neighbouring stores,
/// for `rebuildVectors` to find. Returns whether there are any.
bool markElementLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// Forbids the unrolling of loops that shift a long private array, whatever their pragma says. In hardware
/// that makes a shift register; on a CPU, far more values than registers, and minutes of compiling.
void keepLongShiftsRolled(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace weft::compiler
