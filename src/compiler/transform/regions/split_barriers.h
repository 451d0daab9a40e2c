#pragma once

#include "compiler/report/decisions.h"
#include "compiler/transform/optimiser.h"
#include "compiler/transform/prepare/make_item_function.h"
#include "compiler/transform/regions/barrier_values.h"
#include "image/image.h"

namespace weft::compiler {

/// All that one work-item can run from the kernel's start, or from a barrier, up to the next.
struct Region {
  llvm::Function* function = nullptr;
  llvm::DebugLoc start;
  /// The regions that may follow.
  llvm::SmallVector<unsigned, 2> successors;
  /// The slots of the group's state that the region may write.
  llvm::SmallVector<Slot> written;
};

struct Regions {
  std::vector<Region> regions;
  /// The size of the group's state. It starts with an `i32` in which a work-item that reaches a barrier
  /// leaves the number of the next region; region 0 is the start, and never comes again.
  uint64_t stateBytes = 8;
};

/// Cuts an item function at its barriers into regions that each run once for each work-item. A work-item that
/// returns early takes no part in later regions, as on a GPU.
/// In `checked` code, a barrier that only part of a group reaches is reported.
/// Requires: private memory is laid out.
/// Ensures: no barrier remains; values that cross one are recomputed, or kept in the context or the state.
/// The item function has become the only region, or is erased.
Regions splitBarriers(const ItemKernel& kernel, ContextLayout& context, Optimiser& optimiser,
                      Decisions& decisions, image::KernelCode* checked = nullptr);

} // namespace weft::compiler
