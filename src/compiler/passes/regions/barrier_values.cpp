#include "compiler/passes/regions/barrier_values.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned longestRecomputation = 24;

bool isIndexArithmetic(const Instruction& instruction) {
  if (!instruction.getType()->isIntOrPtrTy()) return false;
  return isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, MinMaxIntrinsic>(instruction);
}

} // namespace

BarrierValues::BarrierValues(const ShapeAnalysis& group, ArrayRef<BasicBlock*> resumes, bool hasOneWidth,
                             ContextLayout& context, uint64_t& stateBytes)
    : group(group), crossings(resumes.size()) {
  findLiveValues(resumes);
  findRecomputable(hasOneWidth);
  for (Crossing& crossing : crossings) findKeptValues(crossing);
  assignSlots(context, stateBytes);
}

void BarrierValues::findLiveValues(ArrayRef<BasicBlock*> resumes) {
  DenseMap<const BasicBlock*, Crossing*> crossingAt;
  for (auto [resume, crossing] : zip(resumes, crossings)) crossingAt[resume] = &crossing;
  for (Instruction& value : instructions(group.function())) {
    SmallSetVector<BasicBlock*, 16> liveIn;
    auto reach = [&](BasicBlock* block) {
      if (block != value.getParent()) liveIn.insert(block);
    };
    for (Use& use : value.uses()) {
      auto* phi = dyn_cast<PHINode>(use.getUser());
      reach(phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
    for (size_t next = 0; next < liveIn.size(); ++next) {
      if (Crossing* crossing = crossingAt.lookup(liveIn[next])) crossing->live.push_back(&value);
      for_each(predecessors(liveIn[next]), reach);
    }
  }
}

void BarrierValues::findRecomputable(bool hasOneWidth) {
  // Each region has its own stack and may have its own width, so what follows from those cannot be kept.
  DenseSet<const Value*> regional;
  if (!hasOneWidth)
    regional = {paramOf(group.function(), Param::Lane), paramOf(group.function(), Param::LaneCount)};
  for (const ControlPlan::Step& step : group.control().steps()) {
    if (!step.block) continue;
    for (Instruction& instruction : *step.block) {
      auto isRegional = [&](const Value* operand) { return regional.contains(operand); };
      if (isa<AllocaInst>(instruction) ||
          (isIndexArithmetic(instruction) && any_of(instruction.operands(), isRegional))) {
        regional.insert(&instruction);
        recomputable[&instruction] = 0;
        continue;
      }
      bool isShared = group(&instruction).isUniform();
      if (!isIndexArithmetic(instruction) || (isShared && instruction.isIntDivRem())) continue;
      unsigned length = 1;
      for (Value* operand : instruction.operands()) {
        auto* source = dyn_cast<Instruction>(operand);
        if (auto found = recomputable.find(source); found != recomputable.end())
          length += found->second;
        else if (source && (isShared || !group(source).isUniform()))
          length += longestRecomputation;
      }
      if (length <= longestRecomputation) recomputable[&instruction] = length;
    }
  }
}

void BarrierValues::findKeptValues(Crossing& crossing) {
  DenseSet<const Instruction*> visited;
  for (auto pending = to_vector(reverse(crossing.live)); !pending.empty();) {
    Instruction* value = pending.pop_back_val();
    if (!visited.insert(value).second) continue;
    if (!recomputable.contains(value)) {
      crossing.kept.insert(value);
      continue;
    }
    for (Value* operand : reverse(value->operands()))
      if (auto* source = dyn_cast<Instruction>(operand)) pending.push_back(source);
  }
}

void BarrierValues::assignSlots(ContextLayout& context, uint64_t& stateBytes) {
  MapVector<Instruction*, BitVector> barriersOf;
  for (auto [index, crossing] : enumerate(crossings))
    for (Instruction* value : crossing.kept)
      barriersOf.try_emplace(value, crossings.size()).first->second.set(index);

  const DataLayout& layout = group.function().getDataLayout();
  std::vector<BitVector> busy;
  for (auto& [value, barriers] : barriersOf) {
    SmallVector<unsigned> candidates;
    auto consider = [&](const Value* relative) {
      if (auto found = slotIndices.find(dyn_cast<Instruction>(relative)); found != slotIndices.end())
        candidates.push_back(found->second);
    };
    if (isa<PHINode>(value)) for_each(value->operand_values(), consider);
    for (User* user : value->users())
      if (isa<PHINode>(user)) consider(user);
    append_range(candidates, seq<unsigned>(slots.size()));

    Type* type = value->getType();
    bool isShared = group(value).isUniform();
    const auto* free = find_if(candidates, [&](unsigned index) {
      return slots[index].type == type && slots[index].isShared == isShared &&
             !busy[index].anyCommon(barriers);
    });
    unsigned index = free == candidates.end() ? slots.size() : *free;
    if (index == slots.size()) {
      uint64_t size = layout.getTypeAllocSize(type);
      uint64_t offset = isShared ? alignTo(stateBytes, 8) : context.allocate(size, Align(1));
      if (isShared) stateBytes = offset + size;
      slots.push_back({type, offset, isShared});
      busy.emplace_back(crossings.size());
    }
    busy[index] |= barriers;
    slotIndices[value] = index;
  }
}

} // namespace weft::compiler
