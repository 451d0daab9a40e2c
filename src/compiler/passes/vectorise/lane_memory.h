// Vector forms of loads, stores and atomic updates.
#pragma once

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/shape_analysis.h"
#include "compiler/analysis/vector_unit.h"
#include "compiler/passes/vectorise/lane_values.h"

namespace weft::compiler {

/// No form writes a byte that no active lane writes, or reads beyond the span that active lanes read, unless
/// the memory is the thread's own. Every method requires that some lane is active.
class LaneMemory {
public:
  LaneMemory(const ShapeAnalysis& shapes, const VectorUnit& unit, LaneValues& values, LaneBuilder& builder)
      : shapes(shapes), unit(unit), values(values), builder(builder) {}

  llvm::Value* load(llvm::LoadInst& load, llvm::Value* mask);
  void store(llvm::StoreInst& store, llvm::Value* mask);
  llvm::Value* update(llvm::AtomicRMWInst& update, llvm::Value* mask);

private:
  llvm::Value* loadSpan(llvm::LoadInst& load, AccessPattern pattern, llvm::Value* mask);
  llvm::Value* loadInterleaved(llvm::LoadInst& load);
  llvm::Value* gather(llvm::LoadInst& load, llvm::Value* mask);
  void storeSpan(llvm::StoreInst& store, AccessPattern pattern, llvm::Value* mask);
  void scatter(llvm::StoreInst& store, llvm::Value* mask);
  /// Lanes with the same address share one update.
  void countByAddress(llvm::AtomicRMWInst& update, llvm::Value* mask);
  /// The compact form, for a path that few vectors take.
  llvm::Value* accessRarely(llvm::Instruction& access, llvm::Value* mask);

  /// One gather or scatter, which the CPU must have.
  llvm::Value* accessByInstruction(llvm::Instruction& access, llvm::Value* mask);
  llvm::Value* addresses(llvm::Value* pointer);
  llvm::Value* addressInLane(llvm::Value* part, unsigned lane, unsigned steps = 0);
  llvm::Value* spanStart(llvm::Value* pointer, AccessPattern pattern);
  llvm::Value* inMemoryOrder(llvm::Value* wide, AccessPattern pattern);
  bool canMaskSpan(const llvm::Instruction& access, AccessPattern pattern) const;

  const ShapeAnalysis& shapes;
  const VectorUnit& unit;
  LaneValues& values;
  LaneBuilder& builder;
};

} // namespace weft::compiler
