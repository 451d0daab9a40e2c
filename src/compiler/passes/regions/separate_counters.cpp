#include "compiler/passes/regions/separate_counters.h"

#include "compiler/analysis/item_function.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Longer ways from a counter to its next value are not followed.
constexpr size_t mostSteps = 128;

/// The operand that `step` adds an amount to which the group shares, if that is all it does.
Value* steppedFrom(Instruction& step, const ShapeAnalysis& group) {
  if (step.getOpcode() != Instruction::Add && !isa<GetElementPtrInst>(step)) return nullptr;
  auto own = to_vector(
      make_filter_range(step.operand_values(), [&](Value* operand) { return !group(operand).isUniform(); }));
  return own.size() == 1 && own.front()->getType() == step.getType() ? own.front() : nullptr;
}

/// A phi of a loop's header, and the steps and phis within the loop that lead from it to its next value.
struct SharedCounter {
  Loop* loop;
  /// With what each step starts from, or null for a phi. The header's phi comes first.
  MapVector<Instruction*, Value*> parts;
};

std::optional<SharedCounter> findCounter(PHINode& phi, Loop& loop, const ShapeAnalysis& group) {
  Type* type = phi.getType();
  if (group(&phi).isUniform() ||
      !(type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64)))
    return {};
  SharedCounter counter{&loop, {}};
  counter.parts[&phi] = nullptr;
  for (SmallVector<Value*> pending{phi.getIncomingValueForBlock(loop.getLoopLatch())}; !pending.empty();) {
    auto* part = dyn_cast<Instruction>(pending.pop_back_val());
    if (counter.parts.contains(part)) continue;
    if (!part || !loop.contains(part) || counter.parts.size() == mostSteps) return {};
    Value* from = steppedFrom(*part, group);
    if (from)
      pending.push_back(from);
    else if (isa<PHINode>(part) && !group.control().stepOf(part->getParent()).joins)
      append_range(pending, part->operand_values());
    else
      return {};
    counter.parts[part] = from;
  }
  // Another counter of this loop, or of one around it, is no part of this one.
  bool isAlone = none_of(drop_begin(counter.parts), [&](auto& part) {
    return isa<PHINode>(part.first) && part.first->getParent() == loop.getHeader();
  });
  return isAlone ? std::optional(std::move(counter)) : std::nullopt;
}

void separate(const SharedCounter& counter) {
  auto* phi = cast<PHINode>(counter.parts.front().first);
  Value* start = phi->getIncomingValueForBlock(counter.loop->getLoopPreheader());
  IRBuilder<> builder(phi);
  Type* wide = builder.getInt64Ty();
  bool isExact = true;
  DenseMap<Value*, Instruction*> totals;
  for (auto [part, from] : counter.parts) {
    builder.SetInsertPoint(part);
    if (!from) {
      totals[part] = builder.CreatePHI(wide, part->getNumOperands(), part->getName() + ".shared");
      continue;
    }
    bool isAddress = isa<GetElementPtrInst>(part);
    isExact &= isAddress || part->hasNoSignedWrap();
    Value* amount = isAddress ? emitGEPOffset(&builder, part->getDataLayout(), part, true)
                              : builder.CreateSExt(part->getOperand(part->getOperand(0) == from), wide);
    totals[part] = builder.Insert(BinaryOperator::CreateAdd(PoisonValue::get(wide), amount));
  }
  for (auto [part, from] : counter.parts) {
    if (from) {
      totals[part]->setOperand(0, totals[from]);
      continue;
    }
    for (auto [incoming, block] : zip(part->operand_values(), cast<PHINode>(part)->blocks()))
      cast<PHINode>(totals[part])
          ->addIncoming(incoming == start ? builder.getInt64(0) : static_cast<Value*>(totals[incoming]),
                        block);
  }
  for (auto [part, from] : counter.parts) {
    if (from) continue;
    builder.SetInsertPoint(part->getParent(), part->getParent()->getFirstInsertionPt());
    part->replaceAllUsesWith(
        start->getType()->isPointerTy()
            ? builder.CreatePtrAdd(start, totals[part])
            : builder.CreateTrunc(builder.CreateAdd(builder.CreateSExt(start, wide), totals[part]),
                                  start->getType(), "", false, isExact));
    part->eraseFromParent();
  }
}

} // namespace

void separateCounters(const ShapeAnalysis& group) {
  SmallVector<SharedCounter> found;
  DenseSet<const Instruction*> taken;
  for (Loop* loop : group.loops().getLoopsInPreorder()) {
    if (none_of(loop->blocks(), [](BasicBlock* block) { return any_of(*block, isBarrier); })) continue;
    for (PHINode& phi : loop->getHeader()->phis()) {
      std::optional<SharedCounter> counter = findCounter(phi, *loop, group);
      if (!counter || any_of(counter->parts, [&](auto& part) { return taken.contains(part.first); }))
        continue;
      taken.insert_range(make_first_range(counter->parts));
      found.push_back(std::move(*counter));
    }
  }
  // Inner loops first, since a counter's start may be a phi of an outer one.
  for (const SharedCounter& counter : reverse(found)) separate(counter);
}

} // namespace weft::compiler
