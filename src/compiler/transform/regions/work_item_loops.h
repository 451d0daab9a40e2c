#pragma once

#include "compiler/transform/prepare/make_item_function.h"
#include "compiler/transform/regions/split_barriers.h"

namespace weft::compiler {

/// The bodies that run one region along a row of work-items.
struct RegionBodies {
  /// Runs `mainWidth` work-items: the scalar region itself if that is 1. May be absent if there is a masked
  /// body.
  llvm::Function* main = nullptr;
  unsigned mainWidth = 1;
  /// Runs up to `maskedWidth` work-items where the main body does not fit or gives up.
  llvm::Function* masked = nullptr;
  unsigned maskedWidth = 1;
  /// The region does the same for every work-item, so one run of the main body serves the group.
  bool runsOnce = false;
};

struct RowLayout {
  /// Rows lie along this dimension.
  unsigned dimension = 0;
  /// A row runs through all the groups of a range.
  bool fusesGroups = false;
  /// As `image::KernelCode::prefersStrips`.
  bool prefersStrips = false;
};

/// Builds the kernel's `abi::KernelEntry`: loops over groups, regions and work-items, with the bodies
/// inlined.
llvm::Function* buildEntryPoint(const ItemKernel& kernel, const Regions& regions,
                                llvm::ArrayRef<RegionBodies> bodies, RowLayout rows);

llvm::Argument& workspaceOf(const llvm::Function& entry);

} // namespace weft::compiler
