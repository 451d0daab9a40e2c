#include "compiler/passes/regions/split_barriers.h"

#include "compiler/analysis/checks.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/check/finish_checks.h"
#include "compiler/passes/check/insert_checks.h"
#include "compiler/passes/regions/barrier_values.h"
#include "compiler/passes/regions/separate_counters.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A block that more regions would share gets a barrier of its own, which keeps the code linear in size.
constexpr unsigned mostCopies = 3;

bool endsInBarrier(const BasicBlock& block) {
  const Instruction* last = block.getTerminator()->getPrevNode();
  return last && isBarrier(*last);
}

/// Barriers with no access to memory between them do the work of one.
void removeRedundantBarriers(Function& function) {
  for (BasicBlock& block : function) {
    bool isOrdered = block.isEntryBlock();
    for (Instruction& instruction : make_early_inc_range(block)) {
      if (!isBarrier(instruction))
        isOrdered &= !instruction.mayReadOrWriteMemory();
      else if (std::exchange(isOrdered, true))
        instruction.eraseFromParent();
    }
    if (isa<ReturnInst>(block.getTerminator()) && endsInBarrier(block))
      block.getTerminator()->getPrevNode()->eraseFromParent();
  }
}

void cutSharedBlocks(const ShapeAnalysis& group) {
  FunctionCallee barrier = group.function().getParent()->getFunction(primitive::barrier);
  DenseMap<BasicBlock*, SmallDenseSet<BasicBlock*, 4>> startsReaching;
  for (const ControlPlan::Step& step : group.control().steps()) {
    if (!step.block) continue;
    SmallDenseSet<BasicBlock*, 4> starts;
    for (BasicBlock* earlier : predecessors(step.block)) starts.insert_range(startsReaching[earlier]);
    if (starts.size() > mostCopies && step.hasAllLanes && !succ_empty(step.block))
      IRBuilder<>(&*step.block->getFirstInsertionPt()).CreateCall(barrier);
    if (step.block->isEntryBlock() || any_of(*step.block, isBarrier)) starts = {step.block};
    startsReaching[step.block] = std::move(starts);
  }
}

/// Ends a block at each barrier, and returns the blocks that follow.
SmallVector<BasicBlock*> isolateBarriers(Function& function) {
  SmallVector<BasicBlock*> resumes;
  for (Instruction* barrier :
       to_vector(make_pointer_range(make_filter_range(instructions(function), isBarrier))))
    resumes.push_back(barrier->getParent()->splitBasicBlock(barrier->getNextNode(), "resume"));
  return resumes;
}

struct Split {
  const ShapeAnalysis& group;
  const BarrierValues& values;
  ArrayRef<BasicBlock*> resumes;
  /// Where each work-item is to go on, or 0 once it has returned. Absent if all reach every barrier together.
  std::optional<Slot> nextRegion;
  /// In checked code with that slot: adding its value to this gives the site of the barrier.
  std::optional<uint32_t> firstSite;
};

class RegionBuilder {
public:
  RegionBuilder(const Split& split, unsigned number)
      : split(split), source(split.group.function()), number(number), builder(source.getContext()) {}

  Region build() {
    region.function = Function::Create(source.getFunctionType(), GlobalValue::InternalLinkage,
                                       source.getName() + ".region" + Twine(number), source.getParent());
    region.function->copyAttributesFrom(&source);
    for (auto [from, to] : zip(source.args(), region.function->args())) {
      to.setName(from.getName());
      clones[&from] = &to;
    }
    builder.SetInsertPoint(BasicBlock::Create(source.getContext(), "entry", region.function));
    BasicBlock* first = number ? split.resumes[number - 1] : &source.getEntryBlock();
    if (number) enter(*first->getSinglePredecessor());
    BasicBlock* entry = builder.GetInsertBlock();
    cloneBlocks(*first);
    builder.SetInsertPoint(entry);
    builder.CreateBr(cast<BasicBlock>(clones[first]));
    connect(*entry);
    return std::move(region);
  }

private:
  Value* address(const Slot& slot, Param state) {
    Function& function = *region.function;
    Value* start = builder.CreateInBoundsPtrAdd(paramOf(function, slot.isShared ? state : Param::Context),
                                                builder.getInt64(slot.offset));
    return slot.isShared ? start
                         : builder.CreateInBoundsGEP(slot.type, start, paramOf(function, Param::Item));
  }

  Align alignment(const Slot& slot) const {
    return std::min(source.getDataLayout().getABITypeAlign(slot.type), Align(8));
  }

  Value* load(const Slot& slot) {
    // A vector of truth values has a bit for each lane, which consecutive work-items could not address.
    bool isFlag = slot.type->isIntegerTy(1);
    Value* value = builder.CreateAlignedLoad(isFlag ? builder.getInt8Ty() : slot.type,
                                             address(slot, Param::StateIn), alignment(slot));
    return isFlag ? builder.CreateIsNotNull(value) : value;
  }

  StoreInst* store(const Slot& slot, Value* value) {
    if (slot.type->isIntegerTy(1)) value = builder.CreateZExt(value, builder.getInt8Ty());
    if (slot.isShared && !is_contained(region.written, slot)) region.written.push_back(slot);
    return builder.CreateAlignedStore(value, address(slot, Param::StateOut), alignment(slot));
  }

  void enter(const BasicBlock& barrier) {
    region.start = barrier.getTerminator()->getPrevNode()->getDebugLoc().get();
    if (!split.group.control().stepOf(&barrier).hasAllLanes || split.firstSite) {
      BasicBlock* present = BasicBlock::Create(source.getContext(), "present", region.function);
      BasicBlock* absent = BasicBlock::Create(source.getContext(), "absent", region.function);
      Value* nextRegion = load(*split.nextRegion);
      builder.CreateCondBr(builder.CreateICmpEQ(nextRegion, builder.getInt32(number)), present, absent)
          ->setMetadata(coherentBranchTag, MDNode::get(source.getContext(), {}));
      builder.SetInsertPoint(absent);
      if (split.firstSite)
        reportAbsence(builder, builder.getInt32(*split.firstSite + number),
                      builder.CreateAdd(nextRegion, builder.getInt32(*split.firstSite)));
      builder.CreateRetVoid();
      builder.SetInsertPoint(present);
    }
    for (Instruction* value : split.values.kept(number - 1)) {
      arriving.insert(value);
      restored[value] = load(split.values.slotOf(value));
    }
    for (Instruction* value : split.values.live(number - 1)) {
      arriving.insert(value);
      restore(value);
    }
  }

  Value* restore(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return isa<Argument>(value) ? &*clones[value] : value;
    if (Value* known = restored.lookup(instruction)) return known;
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands()) operand = restore(operand);
    BasicBlock& entry = region.function->getEntryBlock();
    if (isa<AllocaInst>(copy))
      copy->insertInto(&entry, entry.begin());
    else
      builder.Insert(copy);
    return restored[instruction] = copy;
  }

  void cloneBlocks(BasicBlock& first) {
    blocks.insert(&first);
    for (size_t next = 0; next < blocks.size(); ++next) {
      clones[blocks[next]] = CloneBasicBlock(blocks[next], clones, "", region.function);
      if (!endsInBarrier(*blocks[next])) blocks.insert_range(successors(blocks[next]));
    }
    for (BasicBlock* block : blocks) {
      auto* clone = cast<BasicBlock>(clones[block]);
      for (PHINode& phi : clone->phis())
        phi.removeIncomingValueIf([&](unsigned edge) { return !blocks.contains(phi.getIncomingBlock(edge)); },
                                  false);
      builder.SetInsertPoint(clone->getTerminator());
      if (endsInBarrier(*block))
        leave(*clone, find(split.resumes, block->getSingleSuccessor()) - split.resumes.begin());
      else if (succ_empty(block) && split.nextRegion)
        store(*split.nextRegion, builder.getInt32(0));
    }
  }

  void leave(BasicBlock& clone, unsigned barrier) {
    Instruction* branch = clone.getTerminator();
    branch->getPrevNode()->eraseFromParent();
    for (Instruction* value : split.values.kept(barrier)) {
      // A value that only passes through is in its slot already.
      if (blocks.contains(value->getParent()))
        saves.emplace_back(value, store(split.values.slotOf(value), value));
    }
    store({builder.getInt32Ty(), 0, true}, builder.getInt32(barrier + 1));
    if (split.nextRegion) store(*split.nextRegion, builder.getInt32(barrier + 1));
    builder.CreateRetVoid();
    branch->eraseFromParent();
    region.successors.push_back(barrier + 1);
  }

  /// Makes the cloned code use the cloned and restored values.
  void connect(BasicBlock& entry) {
    SmallVector<Instruction*> redefined;
    for (Instruction* value : arriving) {
      if (blocks.contains(value->getParent()))
        redefined.push_back(value);
      else
        clones[value] = restored[value];
    }
    for (BasicBlock* block : blocks)
      for (Instruction& instruction : *cast<BasicBlock>(clones[block]))
        RemapInstruction(&instruction, clones, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);

    // In a loop a use may see the value from before the barrier or the one from this round.
    for (Instruction* value : redefined) {
      auto* clone = cast<Instruction>(clones[value]);
      SSAUpdater updater;
      updater.Initialize(value->getType(), value->getName());
      updater.AddAvailableValue(&entry, restored[value]);
      updater.AddAvailableValue(clone->getParent(), clone);
      for (Use* use : to_vector(make_pointer_range(clone->uses()))) {
        auto* user = cast<Instruction>(use->getUser());
        if (isa<PHINode>(user) || user->getParent() != clone->getParent()) updater.RewriteUse(*use);
      }
    }
    for (auto [value, save] : saves) {
      Value* saved = save->getValueOperand();
      while (isa<PHINode>(saved) && cast<PHINode>(saved)->hasConstantValue())
        saved = cast<PHINode>(saved)->hasConstantValue();
      auto isUnchanged = [&](Instruction* old) {
        return restored[old] == saved && split.values.slotOf(old) == split.values.slotOf(value);
      };
      if (number && any_of(split.values.kept(number - 1), isUnchanged)) save->eraseFromParent();
    }
  }

  const Split& split;
  Function& source;
  unsigned number;
  IRBuilder<> builder;
  Region region;
  ValueToValueMapTy clones;
  SetVector<BasicBlock*> blocks;
  SetVector<Instruction*> arriving;
  DenseMap<Instruction*, Value*> restored;
  SmallVector<std::pair<Instruction*, StoreInst*>> saves;
};

/// The kernel's end, and barriers that are not the source's, have empty sites.
uint32_t addBarrierSites(ArrayRef<BasicBlock*> resumes, image::KernelCode& code) {
  uint32_t first = code.checked.sites.size();
  code.checked.sites.emplace_back();
  for (BasicBlock* resume : resumes) {
    const Instruction* barrier = resume->getSinglePredecessor()->getTerminator()->getPrevNode();
    addCheckedSite(barrier->getDebugLoc(), code);
    if (!barrier->hasMetadata(checkedBarrierTag)) code.checked.sites.back().clear();
  }
  return first;
}

void describe(const Split& split, Decisions& decisions) {
  for (auto [barrier, resume] : enumerate(split.resumes)) {
    ArrayRef<Instruction*> kept = split.values.kept(barrier);
    size_t shared = count_if(kept, [&](Instruction* value) { return split.values.slotOf(value).isShared; });
    decisions.record(
        "barrier", resume->getSinglePredecessor()->getTerminator()->getPrevNode()->getDebugLoc(),
        formatv("values kept: {0} for each work-item, {1} for the group", kept.size() - shared, shared));
  }
}

/// Requires a barrier.
void buildRegions(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  Optimiser& optimiser = lowering.optimiser;
  ContextLayout& context = kernel.context;
  normalise(function, optimiser);
  {
    ShapeAnalysis group(function, {});
    cutSharedBlocks(group);
    separateCounters(group);
  }
  SmallVector<BasicBlock*> resumes = isolateBarriers(function);
  {
    ShapeAnalysis group(function, {});
    BarrierValues values(group, resumes, kernel.subGroupWidth != 0, context, kernel.stateBytes);
    Split split{group, values, resumes, {}, {}};
    if (any_of(resumes, [&](BasicBlock* resume) { return !group.control().stepOf(resume).hasAllLanes; }))
      split.nextRegion = Slot{Type::getInt32Ty(function.getContext()), context.allocate(4, Align(4)), false};
    if (lowering.options.variant.isChecked && split.nextRegion)
      split.firstSite = addBarrierSites(resumes, kernel.code);
    describe(split, lowering.decisions);
    for (unsigned number = 0; number <= resumes.size(); ++number)
      kernel.regions.push_back(RegionBuilder(split, number).build());
  }
  optimiser.erase(function);
}

/// A pointer that one region saves is, to the next, not based on the parameter that it came from.
void markUnaliased(const Kernel& kernel, unsigned parameter) {
  auto saves = [&](const Region& region) {
    const Argument* pointer = region.function->getArg(parameter);
    return !region.successors.empty() && !pointer->onlyReadsMemory() &&
           capturesAnything(PointerMayBeCaptured(pointer, false, CaptureComponents::Provenance,
                                                 capturesAnything, std::numeric_limits<unsigned>::max()));
  };
  ArrayRef<Region> regions = kernel.regions;
  for (const Region& region : any_of(regions, saves) ? regions.take_front() : regions)
    region.function->addParamAttr(parameter, Attribute::NoAlias);
}

} // namespace

void splitBarriers(Kernel& kernel, Lowering& lowering) {
  if (!lowering.options.variant.isChecked) removeRedundantBarriers(*kernel.function);
  if (hasBarriers(*kernel.function))
    buildRegions(kernel, lowering);
  else
    kernel.regions.emplace_back().function = kernel.function;
  kernel.function = nullptr;
  for (unsigned parameter : kernel.restricted) markUnaliased(kernel, parameter);
  for (Param own : {Param::Context, Param::StateIn, Param::StateOut}) markUnaliased(kernel, indexOf(own));
}

} // namespace weft::compiler
