#pragma once

#include "image/image.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

enum class ItemOrder : uint8_t {
  /// Work-items may run in any order.
  Any,
  /// They run group by group, in the order of their linear local ids.
  Linear,
  /// So, and vectors run on from one row into the next.
  Flat,
};

/// A kernel on its way to becoming an entry point.
struct ItemKernel {
  const image::KernelInfo* info;
  /// The item function. After the kernel's arguments it takes a pointer to each `local` variable.
  llvm::Function* function;
  /// The kernel's debug information, which belongs to no function until the entry point takes it.
  llvm::DISubprogram* subprogram;
  llvm::SmallVector<uint64_t> localOffsets;
  uint64_t localBytes = 0;
  /// Known at build time; zeros otherwise.
  std::array<uint32_t, 3> localSize{};
  bool hasUniformGroups = false;
  /// No id or size is above this.
  uint64_t idLimit = 0;
  /// The size of the type in `vec_type_hint`, if any.
  uint64_t hintedVectorBits = 0;
  ItemOrder order = ItemOrder::Any;
  /// The width that the kernel's sub-groups need every region to have; 0 if it uses none.
  unsigned subGroupWidth = 0;
  /// Pointer parameters that alias no other within a region.
  llvm::SmallVector<unsigned> restricted;

  /// Whether the work-items would do the same however they were grouped, given the same ids.
  bool sharesNothing() const;
  /// For a kernel whose work-items exchange data through those pointers within a region.
  void forgetRestrict();
};

/// Moves the body of `kernel` to an item function, and turns work-item queries and `local` variables into its
/// parameters. Parameters carry the ranges of ids, so that casts of them to `int` fold away.
/// Requires: calls are inlined.
ItemKernel makeItemFunction(llvm::Function& kernel, const image::KernelInfo& info,
                            const image::Variant& variant);

/// Rewrites `group id * local size + local id` as a global id. If work-items share nothing, also derives the
/// group and local ids of groups known to be narrow from global ids. Both let groups be fused into rows.
/// Requires: InstCombine has run.
void preferGlobalIds(ItemKernel& kernel);

} // namespace weft::compiler
