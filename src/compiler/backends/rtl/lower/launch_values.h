// A work-item's ids and its launch's sizes, from counters and control registers.
#pragma once

#include "image/image.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler::rtl {

bool isLaunchQuery(const llvm::Instruction& instruction);

/// The counters are variables of the kernel.
class LaunchValues {
public:
  /// The builder is at the start of the kernel. `lanes` work-items run side by side along dimension 0.
  LaunchValues(llvm::IRBuilder<>& builder, const image::KernelInfo& info, unsigned dimensions,
               unsigned lanes);

  /// Makes the first of the groups, or of a group's work-items, the present one.
  void startGroups(llvm::IRBuilder<>& builder) const;
  void startItems(llvm::IRBuilder<>& builder) const;
  /// These go on to the next, and return whether there was none.
  llvm::Value* nextGroup(llvm::IRBuilder<>& builder) const;
  llvm::Value* nextItems(llvm::IRBuilder<>& builder) const;

  llvm::Value* linearId(llvm::IRBuilder<>& builder, unsigned lane) const;
  /// Replaces a call of which `isLaunchQuery` holds.
  void answer(llvm::CallInst& query, unsigned lane) const;

private:
  using Three = std::array<llvm::Value*, 3>;

  llvm::Value* answer(llvm::IRBuilder<>& builder, llvm::StringRef name, unsigned dimension,
                      unsigned lane) const;
  llvm::Value* localSize(llvm::IRBuilder<>& builder, unsigned dimension) const;

  unsigned lanes;
  bool hasShortGroups;
  llvm::Value* workDimensions;
  Three offsets, globalSizes, enqueuedSizes, groupCounts;
  /// The group, the position of its first work-item, and the work-item. Along dimension 0 that counts lanes.
  Three groups, starts, items;
  llvm::Value* linear;
};

} // namespace weft::compiler::rtl
