// Turns a kernel into a program that runs its whole launch.
#pragma once

#include "compiler/common/fpga_design.h"
#include "compiler/pipeline/optimiser.h"
#include "image/image.h"

namespace weft::compiler::rtl {

/// Properties of the new loops. Their iterations depend on each other only through atomic operations and
/// private arrays, and groups through `local` memory too.
constexpr const char* itemLoopTag = "weft.items";
constexpr const char* groupLoopTag = "weft.groups";
/// Metadata of a private array in which each work-item has its own part.
constexpr llvm::StringLiteral contextTag = "weft.context";

/// What a launch must keep to.
struct LaunchLimits {
  /// The hardware runs one work-item, so the host starts it once for each.
  bool runsOneItem = false;
  uint32_t dimensions = 3;
  uint32_t groupSize = 0;
  /// The work-items that it runs side by side.
  unsigned lanes = 1;
};

/// An NDRange kernel gets a loop over its groups, and in that a loop over work-items from each barrier to the
/// next. What a work-item keeps across a barrier goes in arrays. An autorun kernel starts again at its end.
LaunchLimits wrapWorkItems(llvm::Function& kernel, const image::KernelInfo& info,
                           const KernelOutline& outline, Optimiser& optimiser);

} // namespace weft::compiler::rtl
