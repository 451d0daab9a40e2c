// Which values cross each barrier, and where they wait.
#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/pipeline/context_layout.h"
#include "compiler/pipeline/kernel.h"

#include <llvm/ADT/SetVector.h>

namespace weft::compiler {

/// Cheap functions of ids, arguments and shared values are computed again rather than kept, which also
/// preserves their shapes. Values that meet in a phi share a slot where they can, so that a loop updates it
/// in place.
class BarrierValues {
public:
  /// Each of `resumes` is the block that follows a barrier. The state's first `stateBytes` are taken.
  /// With `hasOneWidth`, a work-item has the same lane in every region.
  BarrierValues(const ShapeAnalysis& group, llvm::ArrayRef<llvm::BasicBlock*> resumes, bool hasOneWidth,
                ContextLayout& context, uint64_t& stateBytes);

  /// The values that are used after a barrier but defined before it.
  llvm::ArrayRef<llvm::Instruction*> live(unsigned barrier) const { return crossings[barrier].live; }
  /// The values from which those can be restored.
  llvm::ArrayRef<llvm::Instruction*> kept(unsigned barrier) const {
    return crossings[barrier].kept.getArrayRef();
  }
  const Slot& slotOf(const llvm::Instruction* value) const { return slots[slotIndices.at(value)]; }

private:
  struct Crossing {
    llvm::SmallVector<llvm::Instruction*> live;
    llvm::SetVector<llvm::Instruction*> kept;
  };

  void findLiveValues(llvm::ArrayRef<llvm::BasicBlock*> resumes);
  void findRecomputable(bool hasOneWidth);
  void findKeptValues(Crossing& crossing);
  void assignSlots(ContextLayout& context, uint64_t& stateBytes);

  const ShapeAnalysis& group;
  std::vector<Crossing> crossings;
  /// The number of instructions that it takes to compute each such value again.
  llvm::DenseMap<const llvm::Instruction*, unsigned> recomputable;
  std::vector<Slot> slots;
  llvm::DenseMap<const llvm::Instruction*, unsigned> slotIndices;
};

} // namespace weft::compiler
