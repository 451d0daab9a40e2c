// The later steps of the checks that `insertChecks` makes.
#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// Removes the checks that the optimiser has shown to pass.
void dropPassedChecks(llvm::Function& function, Lowering&);

/// Tells each check its work-item. That waits until rows are chosen, since it uses every dimension.
void identifyWorkItems(Kernel& kernel, Lowering&);

/// Reports that this work-item is at another barrier than the one that its group goes on from, or has
/// returned. Both are given as sites.
void reportAbsence(llvm::IRBuilder<>& builder, llvm::Value* groupSite, llvm::Value* ownSite);

/// Calls the runtime only where a test of bounds fails.
void lowerChecks(llvm::Function& entry, Lowering&);

} // namespace weft::compiler
