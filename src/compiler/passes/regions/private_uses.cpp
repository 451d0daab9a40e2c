#include "compiler/passes/regions/private_uses.h"

#include "compiler/analysis/routines.h"
#include "compiler/common/components.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// An unaligned access that would fall into more pieces than this keeps its array in one block.
constexpr uint64_t mostPieces = 16;

bool derivesPointer(const User* user) {
  return isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(user);
}

/// What the amount that `step` adds to its pointer is a multiple of.
Align alignmentOfStep(const GetElementPtrInst& step) {
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  if (step.getType()->isVectorTy() || !step.collectOffset(step.getDataLayout(), 64, terms, constant))
    return {};
  unsigned zeros = std::min(constant.countr_zero(), Log2(widestGrain));
  for (auto& [index, scale] : terms)
    zeros = std::min(zeros, scale.countr_zero() +
                                computeKnownBits(index, step.getDataLayout()).countMinTrailingZeros());
  return Align(uint64_t{1} << zeros);
}

void findAlignments(Uses& uses) {
  SmallVector<std::pair<const User*, Align>> pending;
  for (const Value* pointer : uses.pointers)
    if (const auto* step = dyn_cast<GetElementPtrInst>(pointer))
      pending.emplace_back(step, alignmentOfStep(*step));
  while (!pending.empty()) {
    auto [pointer, alignment] = pending.pop_back_val();
    if (alignment >= uses.alignments.lookup_or(pointer, widestGrain)) continue;
    uses.alignments[pointer] = alignment;
    for (const User* user : pointer->users())
      if (derivesPointer(user)) pending.emplace_back(user, alignment);
  }
}

} // namespace

Uses findUses(Value& root, Align mostAlignment) {
  Uses uses;
  uses.mostAlignment = mostAlignment;
  uses.pointers.insert(&root);
  for (size_t next = 0; next < uses.pointers.size(); ++next) {
    for (Use& use : uses.pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (derivesPointer(user))
        uses.pointers.insert(user);
      else
        uses.accesses.insert(user);
      if (calledRoutine(*user)) uses.passed.push_back(&use);
      bool isAddress = isa<LoadInst, MemIntrinsic, ICmpInst>(user) || calledRoutine(*user) ||
                       (isa<StoreInst>(user) && use.getOperandNo() == 1);
      uses.escapes |= !isAddress && !uses.pointers.contains(user);
    }
  }
  findAlignments(uses);
  return uses;
}

Type* piecesOf(const Instruction& access, const Uses& uses) {
  Type* type = getLoadStoreType(&access);
  const DataLayout& layout = access.getDataLayout();
  uint64_t piece = uses.alignmentOf(getLoadStorePointerOperand(&access)).value();
  if (layout.getTypeStoreSize(type->getScalarType()) <= piece) return type;
  return FixedVectorType::get(IntegerType::get(type->getContext(), 8 * piece),
                              layout.getTypeStoreSize(type) / piece);
}

bool lastsAcrossBarrier(const Uses& uses, ArrayRef<Instruction*> barriers) {
  if (barriers.empty() || uses.escapes) return !barriers.empty();
  SetVector<BasicBlock*> after;
  SetVector<BasicBlock*> before;
  auto note = [&](Value* use) {
    after.insert(cast<Instruction>(use)->getParent());
    before.insert(cast<Instruction>(use)->getParent());
  };
  for_each(uses.accesses, note);
  for_each(make_filter_range(uses.pointers, IsaPred<PHINode>), note);
  for (size_t next = 0; next < after.size(); ++next) after.insert_range(successors(after[next]));
  for (size_t next = 0; next < before.size(); ++next) before.insert_range(predecessors(before[next]));
  return any_of(barriers, [&](Instruction* barrier) {
    return after.contains(barrier->getParent()) && before.contains(barrier->getParent());
  });
}

std::optional<uint64_t> interleavingGrain(const Uses& uses) {
  auto isOwn = [&](Value* pointer) { return uses.pointers.contains(pointer); };
  if (uses.escapes) return std::nullopt;
  for (Value* pointer : uses.pointers) {
    if (pointer->getType()->isVectorTy()) return std::nullopt;
    if (isa<PHINode, SelectInst>(pointer) &&
        !all_of(drop_begin(cast<User>(pointer)->operand_values(), isa<SelectInst>(pointer)), isOwn))
      return std::nullopt;
  }
  uint64_t grain = 0;
  for (Instruction* access : uses.accesses) {
    if (isa<CallInst>(access)) continue;
    if (isa<ICmpInst>(access)) {
      if (!all_of(access->operand_values(), isOwn)) return std::nullopt;
      continue;
    }
    Type* element = getLoadStoreType(access)->getScalarType();
    uint64_t bits = access->getDataLayout().getTypeSizeInBits(element);
    if (element->isAggregateType() || bits < 8 || bits > 64 || !isPowerOf2_64(bits)) return std::nullopt;
    Type* pieces = piecesOf(*access, uses);
    if (componentCount(pieces) > mostPieces) return std::nullopt;
    grain = std::max<uint64_t>(grain, access->getDataLayout().getTypeStoreSize(pieces->getScalarType()));
  }
  for (Instruction* access : uses.accesses)
    if (isa<MemIntrinsic>(access) &&
        (isa<MemMoveInst>(access) || !isa<ConstantInt>(cast<MemIntrinsic>(access)->getLength())))
      return std::nullopt;
  return grain;
}

} // namespace weft::compiler
