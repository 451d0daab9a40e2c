#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Two `Origin`s, one for each way of looking a pointer up.
constexpr unsigned parametersPerPointer = 10;

/// Gives a kernel its own copy of each routine that it reaches, since checks number their places by kernel. A
/// copy has more parameters, for which its calls pass poison: the origins of each pointer, and last the
/// epoch. Returns the copies, each after those that call it.
llvm::SmallVector<llvm::Function*> copyRoutinesForChecks(llvm::Function& kernel);

/// The first of the parameters that hold the origins of a copy's pointer.
unsigned firstOriginOf(const llvm::Argument& pointer);

} // namespace weft::compiler
