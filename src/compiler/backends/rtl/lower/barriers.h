// Prepares an NDRange kernel to be cut at its barriers.
#pragma once

#include "compiler/pipeline/optimiser.h"

#include <llvm/IR/Instructions.h>

namespace weft::compiler::rtl {

/// Puts a barrier in loops that all work-items run alike, so that the loop over work-items comes inside.
/// Those that keep using one channel always get one, since that decides the order of packets. With
/// `forSpeed`, so do those that carry a floating-point value, and with `forLanes` all.
void interchangeWithItems(llvm::Function& kernel, Optimiser& optimiser, bool forSpeed, bool forLanes);

struct BarrierCuts {
  /// The blocks that came after a barrier. Each has one predecessor.
  llvm::SmallVector<llvm::BasicBlock*> starts;
  /// The only way in which values now cross them: variables that the whole group agrees on, and others.
  llvm::SmallVector<llvm::AllocaInst*> shared, own;
  /// Some work-items may have returned when others reach one.
  bool mayLoseItems = false;
};

/// Removes the barriers. Index arithmetic is computed again after one.
BarrierCuts cutAtBarriers(llvm::Function& kernel, Optimiser& optimiser);

} // namespace weft::compiler::rtl
