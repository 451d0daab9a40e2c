#include "compiler/passes/vectorise/merge_accesses.h"

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/explain_access.h"
#include "compiler/analysis/item_function.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral mergedTag = "weft.merged";
constexpr size_t longestRun = 16;
/// Bounds the search for conflicting accesses, which would otherwise be quadratic in long blocks.
constexpr size_t farthestMove = 256;

struct Member {
  int64_t offset;
  Instruction* access;
};

/// Splits an address into a symbolic part and a constant.
std::pair<const SCEV*, int64_t> splitOffset(const SCEV* address, ScalarEvolution& evolution) {
  const SCEV* start = address;
  while (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(start)) start = recurrence->getStart();
  const auto* sum = dyn_cast<SCEVAddExpr>(start);
  const auto* constant = sum ? dyn_cast<SCEVConstant>(sum->getOperand(0)) : nullptr;
  if (!constant) return {address, 0};
  return {evolution.getMinusSCEV(address, constant), constant->getAPInt().getSExtValue()};
}

/// What keeps all of `run` from happening at its first load or last store. Each member is told of it.
Cause findObstacle(ArrayRef<Member> run, Instruction& first, Instruction& last, AAResults& aliases) {
  auto refuse = [&](Cause cause, const Twine& why) {
    for (const Member& member : run)
      noteRefusedMerge(*member.access, cause,
                       Twine(run.size()) + " neighbouring accesses are not merged, " + why);
    return cause;
  };
  if (static_cast<size_t>(std::distance(first.getIterator(), last.getIterator())) > farthestMove)
    return refuse(Cause::FarApart, "as too much code lies between them");
  bool isLoad = isa<LoadInst>(first);
  for (Instruction& other : make_range(first.getIterator(), last.getIterator())) {
    if (isBarrier(other)) return refuse(Cause::FarApart, "as a barrier lies between them");
    if (!(isLoad ? other.mayWriteToMemory() : other.mayReadOrWriteMemory())) continue;
    if (any_of(run, [&](const Member& member) { return member.access == &other; })) continue;
    for (const Member& member : run) {
      bool crosses = isLoad ? other.comesBefore(member.access) : member.access->comesBefore(&other);
      if (crosses && isModOrRefSet(aliases.getModRefInfo(&other, MemoryLocation::get(member.access))))
        return refuse(Cause::Aliasing, Twine("by possible aliasing with the ") + other.getOpcodeName() +
                                           " at line " + Twine(placeOf(other).line));
    }
  }
  return Cause::None;
}

/// Returns what prevented it.
Cause merge(ArrayRef<Member> run, AAResults& aliases) {
  auto [first, last] =
      std::minmax_element(run.begin(), run.end(), [](const Member& left, const Member& right) {
        return left.access->comesBefore(right.access);
      });
  if (Cause obstacle = findObstacle(run, *first->access, *last->access, aliases); obstacle != Cause::None)
    return obstacle;
  const Member& anchor = isa<LoadInst>(first->access) ? *first : *last;
  IRBuilder<> builder(anchor.access);
  Value* start = builder.CreatePtrAdd(getLoadStorePointerOperand(anchor.access),
                                      builder.getInt64(run.front().offset - anchor.offset));
  Type* element = getLoadStoreType(run.front().access);
  auto* type = FixedVectorType::get(element, run.size());
  MDNode* tag = MDNode::get(builder.getContext(), {});
  Align alignment = getLoadStoreAlignment(run.front().access);
  if (isa<LoadInst>(anchor.access)) {
    LoadInst* whole = builder.CreateAlignedLoad(type, start, alignment);
    whole->setMetadata(mergedTag, tag);
    for (auto [index, member] : enumerate(run))
      member.access->replaceAllUsesWith(
          builder.CreateBitCast(builder.CreateExtractElement(whole, index), member.access->getType()));
  } else {
    Value* whole = PoisonValue::get(type);
    for (auto [index, member] : enumerate(run))
      whole = builder.CreateInsertElement(whole, builder.CreateBitCast(member.access->getOperand(0), element),
                                          index);
    builder.CreateAlignedStore(whole, start, alignment)->setMetadata(mergedTag, tag);
  }
  for (const Member& member : run) member.access->eraseFromParent();
  return Cause::None;
}

void takeApart(Instruction& access) {
  IRBuilder<> builder(&access);
  auto* type = cast<FixedVectorType>(getLoadStoreType(&access));
  Type* element = type->getElementType();
  Align alignment = commonAlignment(getLoadStoreAlignment(&access), element->getScalarSizeInBits() / 8);
  Value* loaded = PoisonValue::get(type);
  for (unsigned index = 0; index < type->getNumElements(); ++index) {
    Value* address = builder.CreateConstInBoundsGEP1_32(element, getLoadStorePointerOperand(&access), index);
    if (isa<StoreInst>(access))
      builder.CreateAlignedStore(builder.CreateExtractElement(access.getOperand(0), index), address,
                                 alignment);
    else
      loaded =
          builder.CreateInsertElement(loaded, builder.CreateAlignedLoad(element, address, alignment), index);
  }
  if (isa<LoadInst>(access)) access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

size_t bufferCount(const image::KernelInfo& info) {
  return count_if(info.arguments, [](const image::KernelArgument& argument) {
    return argument.kind == image::ArgumentKind::Global || argument.kind == image::ArgumentKind::Constant;
  });
}

} // namespace

void mergeAccesses(Kernel& kernel, Lowering& lowering) {
  const ShapeAnalysis& shapes =
      lowering.optimiser.shapes(*kernel.function, {kernel.schedule.dimension, true});
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  Function& function = shapes.function();
  // Accesses that could merge: by block, opcode, element size and the symbolic part of the address.
  MapVector<std::tuple<BasicBlock*, unsigned, int64_t, const SCEV*>, SmallVector<Member>> families;
  for (BasicBlock& block : function) {
    if (kernel.schedule.fillsRowVectors && shapes.loops().getLoopFor(&block)) continue;
    for (Instruction& access : block) {
      if (!isa<LoadInst, StoreInst>(access)) continue;
      Type* type = getLoadStoreType(&access);
      if (!type->isIntegerTy() && !type->isFloatingPointTy()) continue;
      if (!is_contained({AccessPattern::Interleaved, AccessPattern::Strided, AccessPattern::Gather},
                        classifyAccess(access, shapes).pattern))
        continue;
      auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
      auto [base, offset] = splitOffset(evolution.getSCEV(getLoadStorePointerOperand(&access)), evolution);
      families[{&block, access.getOpcode(), type->getScalarSizeInBits() / 8, base}].push_back(
          {offset, &access});
    }
  }
  bool metAliasing = false;
  for (auto& [family, members] : families) {
    sort(members, [](const Member& left, const Member& right) {
      return left.offset != right.offset ? left.offset < right.offset
                                         : left.access->comesBefore(right.access);
    });
    for (ArrayRef<Member> rest = members; !rest.empty();) {
      size_t length = 1;
      while (length < std::min(rest.size(), longestRun) &&
             rest[length].offset == rest[length - 1].offset + std::get<2>(family))
        ++length;
      if (length > 1)
        metAliasing |=
            merge(rest.take_front(length), analyses.getResult<AAManager>(function)) == Cause::Aliasing;
      rest = rest.drop_front(length);
    }
  }
  if (metAliasing && !hasBarriers(function) && bufferCount(kernel.info) > 1)
    kernel.code.tuning.gainsFromDistinctBuffers |= kernel.mayUseDistinctBuffers;
}

void unmergeAccesses(Kernel& kernel, Lowering& lowering) {
  for (const Region& region : kernel.regions) {
    if (region.schedule.maskedWidth) continue;
    auto merged = to_vector(
        make_pointer_range(make_filter_range(instructions(*region.function), [](Instruction& access) {
          return access.hasMetadata(mergedTag) && getLoadStoreType(&access)->isVectorTy();
        })));
    for (Instruction* access : merged) takeApart(*access);
    if (!merged.empty()) lowering.optimiser.run(*region.function, "instsimplify,early-cse,dce");
  }
}

} // namespace weft::compiler
