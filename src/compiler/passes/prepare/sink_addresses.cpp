#include "compiler/passes/prepare/sink_addresses.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A longer chain is a computation of its own, and stays where it is.
constexpr unsigned mostMoves = 16;

class Sinker {
public:
  explicit Sinker(BasicBlock& block) {
    for (auto [position, instruction] : enumerate(block)) positions[&instruction] = position;
  }

  void sinkAddressOf(Instruction& access) {
    size_t target = positions.at(&access);
    // Latest first, so that all of a step's users have been decided when its turn comes.
    std::map<size_t, Instruction*, std::greater<>> candidates;
    auto consider = [&](Value* value) {
      if (isa<GetElementPtrInst, BinaryOperator, CastInst>(value) && positions.contains(value))
        candidates.emplace(positions.at(value), cast<Instruction>(value));
    };
    consider(getLoadStorePointerOperand(&access));
    while (!candidates.empty() && chosen.size() < mostMoves) {
      Instruction* step = candidates.extract(candidates.begin()).mapped();
      if (any_of(step->users(), [&](User* user) { return positions.lookup_or(user, target) < target; }))
        continue;
      positions[step] = target;
      chosen.insert(step);
      for_each(step->operand_values(), consider);
    }
    move(getLoadStorePointerOperand(&access), access);
  }

private:
  void move(Value* value, Instruction& access) {
    if (!chosen.erase(value)) return;
    auto* step = cast<Instruction>(value);
    for (Value* operand : step->operands()) move(operand, access);
    step->moveBefore(access.getIterator());
  }

  /// Kept apart from the block's own numbering, which each move would make LLVM compute again. A step that
  /// has moved takes the position of its access.
  DenseMap<const Value*, size_t> positions;
  SmallPtrSet<Value*, mostMoves> chosen;
};

bool accessesVector(const Instruction& access) {
  return isa<LoadInst, StoreInst>(access) && getLoadStoreType(&access)->isVectorTy();
}

} // namespace

void sinkVectorAddresses(Function& function, Lowering&) {

  for (BasicBlock& block : function) {
    if (none_of(block, accessesVector)) continue;
    Sinker sinker(block);
    for (Instruction& access : block)
      if (accessesVector(access)) sinker.sinkAddressOf(access);
  }
}

} // namespace weft::compiler
