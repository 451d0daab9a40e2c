// The vector code's forms of each value of the scalar code.
#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/passes/vectorise/lane_builder.h"

namespace weft::compiler {

/// Which members a value has follows from its shape.
struct Lanes {
  /// A uniform value itself, or the base of an affine one: a pointer or an `i64`.
  llvm::Value* base = nullptr;
  /// Whether a guessed shape holds in this vector.
  llvm::Value* holds = nullptr;
  /// The wide value, if the shape needs one.
  llvm::Value* wide = nullptr;
};

/// What scalar code can tell about a guard.
struct Agreement {
  /// The condition in the first lane.
  llvm::Value* value;
  /// Whether all lanes have that value; null if they must.
  llvm::Value* holds;
};

class LaneValues {
public:
  /// Computes the wide forms of a guessed value and its parts again, and has those used while it lives. That
  /// keeps the work off the path where the guess holds.
  class Rematerialise {
  public:
    Rematerialise(LaneValues& values, llvm::Value* value, llvm::Value* mask) : values(values), mask(mask) {
      refresh(value);
    }
    Rematerialise(const Rematerialise&) = delete;
    ~Rematerialise();

  private:
    void refresh(llvm::Value* value);

    LaneValues& values;
    llvm::Value* mask;
    llvm::SmallDenseMap<llvm::Value*, llvm::Value*> originals;
  };

  LaneValues(const ShapeAnalysis& shapes, LaneBuilder& builder) : shapes(shapes), builder(builder) {}

  void set(const llvm::Value* value, Lanes lanes) { known[value] = lanes; }
  Lanes get(llvm::Value* value) const;

  /// A uniform value, or the first lane of an affine one.
  llvm::Value* scalar(llvm::Value* value) { return inLane(value, 0); }
  /// The value that an affine shape predicts for a lane.
  llvm::Value* inLane(llvm::Value* value, unsigned lane);
  llvm::Value* wide(llvm::Value* value);
  /// The value as `LaneBuilder::forEachLane` takes it.
  LaneBuilder::Operand operand(llvm::Value* value) {
    return {shapes(value).isUniform() ? scalar(value) : wide(value), value->getType()};
  }

  /// Emits an instruction that is no phi, no terminator and no access to varying memory.
  void emit(llvm::Instruction& instruction, llvm::Value* mask);

  /// Requires: `isGuard(condition)`. With `allActive`, every lane is known to have computed it.
  Agreement agreement(llvm::Value* condition, bool allActive);

  /// Inserts a copy of `instruction` with other operands.
  llvm::Instruction* copy(const llvm::Instruction& instruction, llvm::ArrayRef<llvm::Value*> operands);
  /// Runs a copy of `instruction` for each active lane.
  llvm::Value* serialise(llvm::Instruction& instruction, llvm::Value* mask);

private:
  Lanes linear(llvm::Instruction& instruction);
  Lanes monotonic(llvm::Instruction& instruction);
  Lanes selected(llvm::SelectInst& select);
  llvm::Value* staysInRange(llvm::Value* value, bool isSigned);
  Agreement compared(llvm::ICmpInst& comparison, bool allActive);

  const ShapeAnalysis& shapes;
  LaneBuilder& builder;
  llvm::DenseMap<const llvm::Value*, Lanes> known;
};

} // namespace weft::compiler
