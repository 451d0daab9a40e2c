// An IR builder for values that hold several work-items.
#pragma once

#include "compiler/common/components.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// The wide form of a scalar `T` is `<width x T>`. That of `<n x T>` is `<width * n x T>`, one work-item
/// after another, and that of an aggregate is the aggregate of its members' wide forms. A mask is `<width x
/// i1>`; a null mask means every lane.
class LaneBuilder : public llvm::IRBuilder<> {
public:
  LaneBuilder(llvm::LLVMContext& context, unsigned width) : IRBuilder(context), lanes(width) {}

  unsigned width() const { return lanes; }
  llvm::Type* wideType(llvm::Type* type) const;
  llvm::Type* maskType() { return wideType(getInt1Ty()); }

  llvm::Value* splat(llvm::Value* value);
  /// The constant `0, stride, 2 * stride, ...`.
  llvm::Constant* steps(llvm::Type* type, int64_t stride) const;
  /// Repeats each lane of a wide scalar `count` times, to match a wide vector.
  llvm::Value* repeat(llvm::Value* wide, unsigned count);
  /// The wide scalar that holds one component of a wide vector.
  llvm::Value* component(llvm::Value* wide, unsigned index);
  /// The opposite of `component`.
  llvm::Value* interleave(llvm::ArrayRef<llvm::Value*> components);

  llvm::Value* blend(llvm::Value* mask, llvm::Value* active, llvm::Value* idle);
  /// The lanes of `mask` in which `condition` holds. It may be poison in the others.
  llvm::Value* narrow(llvm::Value* mask, llvm::Value* condition);
  llvm::Value* explicitMask(llvm::Value* mask);
  /// An integer with a bit for each lane.
  llvm::Value* bitsOf(llvm::Value* mask);
  llvm::Value* any(llvm::Value* mask);
  llvm::Value* all(llvm::Value* mask);
  llvm::Value* firstLane(llvm::Value* mask);
  /// The conjunction of two scalar conditions, where null is true.
  llvm::Value* both(llvm::Value* first, llvm::Value* second);

  /// Emits `condition ? likely() : otherwise()`. Without `isLikely`, neither arm is laid out as rare.
  llvm::Value* either(llvm::Value* condition, llvm::function_ref<llvm::Value*()> likely,
                      llvm::function_ref<llvm::Value*()> otherwise, bool isLikely = true);

  /// The same for code without a value.
  void branch(llvm::Value* condition, llvm::function_ref<void()> likely,
              llvm::function_ref<void()> otherwise);

  /// An input of `forEachLane`: wide if its type differs from `type`, and else the same for every lane.
  struct Operand {
    llvm::Value* value;
    llvm::Type* type;
  };
  /// Emits a loop that runs `body` on each active lane in order, and returns the wide form of its results.
  /// Requires: some lane is active.
  llvm::Value* forEachLane(llvm::Value* mask, llvm::ArrayRef<Operand> operands, llvm::Type* result,
                           llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> body);

  llvm::BasicBlock* newBlock(const llvm::Twine& name);
  llvm::AllocaInst* newVariable(llvm::Type* type, const llvm::Twine& name = "");

private:
  unsigned lanes;
};

} // namespace weft::compiler
