#include "compiler/passes/check/used_parts.h"

#include "abi/checks.h"
#include "compiler/common/components.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool onlyComputes(const Instruction& instruction) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return isTriviallyVectorizable(call->getIntrinsicID());
  return !isa<CallInst, AllocaInst>(instruction) && !instruction.mayReadOrWriteMemory() &&
         !instruction.isTerminator();
}

/// The components of an operand that go into the `wanted` components of the result.
APInt sourcesOf(const Use& use, const APInt& wanted) {
  const User* user = use.getUser();
  unsigned count = componentCount(use->getType());
  APInt none = APInt::getZero(count);
  if (wanted.isZero()) return none;
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(user)) {
    std::array<APInt, 2> sides;
    getShuffleDemandedElts(count, shuffle->getShuffleMask(), wanted, sides[0], sides[1],
                           /*AllowUndefElts=*/true);
    return sides[use.getOperandNo()];
  }
  if (isa<ExtractElementInst, InsertElementInst>(user)) {
    const auto* index = dyn_cast<ConstantInt>(user->getOperand(user->getNumOperands() - 1));
    unsigned all = componentCount(user->getOperand(0)->getType());
    if (index && index->getValue().ult(all)) {
      APInt named = APInt::getOneBitSet(all, index->getZExtValue());
      if (use.getOperandNo() != 0)
        return APInt(1, wanted.intersects(wanted.getBitWidth() == all ? named : wanted));
      return isa<ExtractElementInst>(user) ? named : wanted & ~named;
    }
  }
  unsigned results = wanted.getBitWidth();
  return count % results == 0 || results % count == 0 ? APIntOps::ScaleBitMask(wanted, count) : ~none;
}

/// The subscript, if `user` reads one component that only the running kernel knows.
Instruction* subscriptOf(Instruction& user) {
  // Three components are loaded as four.
  auto* shuffle = dyn_cast<ShuffleVectorInst>(&user);
  auto* extract = dyn_cast<ExtractElementInst>(
      shuffle && shuffle->isIdentityWithExtract() && shuffle->hasOneUse() ? shuffle->user_back() : &user);
  return extract && !isa<Constant>(extract->getIndexOperand()) ? extract : nullptr;
}

} // namespace

UsedParts::UsedParts(Function& function) : paddedObjects(function) {
  SetVector<Instruction*> pending;
  for (Instruction& instruction : instructions(function)) {
    demands[&instruction].fill(APInt::getZero(componentCount(instruction.getType())));
    if (!onlyComputes(instruction)) pending.insert(&instruction);
  }
  while (!pending.empty())
    for (const Use& use : pending.pop_back_val()->operands()) {
      auto* source = dyn_cast<Instruction>(use);
      if (!source || !onlyComputes(*source)) continue;
      Demand added = demandOf(use);
      for (auto [known, more] : zip(demands[source], added)) {
        if (!more.isSubsetOf(known)) pending.insert(source);
        known |= more;
      }
    }
}

UsedParts::Demand UsedParts::demandOf(const Use& use) const {
  const auto& user = *cast<Instruction>(use.getUser());
  Demand demand;
  if (onlyComputes(user)) {
    for (auto [own, wanted] : zip(demand, demands.at(&user))) own = sourcesOf(use, wanted);
    return demand;
  }
  demand.fill(APInt::getZero(componentCount(use->getType())));
  bool isStored = isa<StoreInst>(user) && use.getOperandNo() == 0;
  demand[isStored && isPartOfCopy(user)             ? Copied
         : isStored && use->getType()->isVectorTy() ? Stored
                                                    : Used]
      .setAllBits();
  return demand;
}

void UsedParts::addParts(LoadInst& load, Instruction& place, Demand demand,
                         SmallVectorImpl<Part>& parts) const {
  uint64_t size = load.getDataLayout().getTypeStoreSize(load.getType()->getScalarType());
  auto add = [&](APInt components, unsigned flags) {
    while (!components.isZero()) {
      unsigned first = components.countr_zero();
      unsigned count = components.lshr(first).countr_one();
      parts.push_back({&place, nullptr, first * size, count * size, flags});
      components.clearLowBits(first + count);
    }
  };
  // A piece of a copy may be wider than the member of a union that was written.
  bool isPiece = isPartOfCopy(load);
  add(demand[Used], abi::Reads | (isPiece ? abi::MayHaveGaps : 0));
  APInt moved = (demand[Stored] | demand[Copied]) & ~demand[Used];
  bool mayAllBeUnwritten = !demand[Used].isZero() || (isPiece && demand[Stored].isZero());
  if (!mayAllBeUnwritten && moved.isShiftedMask()) return add(moved, abi::Reads | abi::MayHaveGaps);
  add(moved, 0);
  if (!mayAllBeUnwritten && !moved.isZero())
    add(APInt::getBitsSet(moved.getBitWidth(), moved.countr_zero(), moved.getActiveBits()),
        abi::Reads | abi::MayHaveGaps | abi::OnlyProbes);
}

SmallVector<Part> UsedParts::of(LoadInst& load) const {
  Type* type = load.getType();
  auto whole = [&](unsigned flags) -> SmallVector<Part> {
    return {{&load, nullptr, 0, load.getDataLayout().getTypeStoreSize(type), flags}};
  };
  if (!isPartOfCopy(load) && paddedObjects.isCopiedBy(load))
    return whole(paddedObjects.mayReadOnlyPadding(load) ? 0 : abi::Reads | abi::MayHaveGaps);
  if (type->isAggregateType() ||
      (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0 && !type->isPtrOrPtrVectorTy()))
    return whole(abi::Reads | abi::MayHaveGaps);
  if (!type->isVectorTy() && !isPartOfCopy(load)) return whole(abi::Reads);

  SmallVector<Part> parts;
  // For each block, its first use, and what all its uses need.
  MapVector<BasicBlock*, std::pair<Instruction*, Demand>> blocks;
  for (Use& use : load.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    if (Instruction* subscript = type->isVectorTy() ? subscriptOf(*user) : nullptr) {
      Value* index = subscript->getOperand(1);
      auto* computed = dyn_cast<Instruction>(index);
      bool isEarly = subscript->getParent() == load.getParent() &&
                     (!computed || computed->getParent() != load.getParent() || computed->comesBefore(&load));
      parts.push_back({isEarly ? &load : subscript, index, 0,
                       load.getDataLayout().getTypeStoreSize(type->getScalarType()), abi::Reads});
      continue;
    }
    Instruction* place = isa<PHINode>(user) || user->getParent() == load.getParent() ? &load : user;
    Demand demand = demandOf(use);
    auto& [first, all] = blocks.try_emplace(place->getParent(), place, demand).first->second;
    if (place->comesBefore(first)) first = place;
    for (auto [known, more] : zip(all, demand)) known |= more;
  }
  for (auto& [first, all] : make_second_range(blocks)) addParts(load, *first, all, parts);
  return parts;
}

} // namespace weft::compiler
