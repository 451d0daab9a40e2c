#pragma once

#include "compiler/pipeline/lowering.h"
#include "compiler/pipeline/optimiser.h"

namespace weft::compiler {

bool hasReadingLoop(const llvm::LoopInfo& loops);

/// Asks for the full unrolling of those that have few turns. Returns whether there are any.
bool markShortReadingLoops(llvm::Function& item, Lowering& lowering);

/// Unrolls the innermost loops that read global memory and write nothing, so that a thread can wait for the
/// loads of several turns at once. The fewer `threads` there are, the more each must have in flight. Other
/// loops that load are unrolled less. Requires: loops are rotated.
void unrollReadingLoops(llvm::Function& item, std::optional<uint64_t> threads, Lowering& lowering);
void unrollKernelLoops(Kernel& kernel, Lowering& lowering);

/// In such loops, moves the loads that every turn makes above the branches in the body.
void hoistLoadsInReadingLoops(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
