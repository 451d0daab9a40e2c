#include "compiler/backends/rtl/lower/work_items.h"

#include "abi/cpu.h"
#include "compiler/analysis/item_function.h"
#include "compiler/backends/fpga/analyse_design.h"
#include "compiler/backends/fpga/memory_accesses.h"
#include "compiler/backends/rtl/lower/array_uses.h"
#include "compiler/backends/rtl/lower/barriers.h"
#include "compiler/backends/rtl/lower/calls.h"
#include "compiler/backends/rtl/lower/launch_values.h"
#include "compiler/common/fpga_dialect.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// For a kernel with barriers that names none, as with aoc.
constexpr uint32_t usualGroupSize = 256;

/// Leaves only the variables in the entry block, and returns the block after it.
BasicBlock* splitOffVariables(Function& kernel) {
  BasicBlock& entry = kernel.getEntryBlock();
  SmallVector<AllocaInst*> variables = arraysOf(kernel);
  BasicBlock* body = SplitBlock(&entry, entry.begin());
  for (AllocaInst* variable : variables) variable->moveBefore(entry.getTerminator()->getIterator());
  return body;
}

bool endsKernel(const BasicBlock& block) { return succ_empty(&block); }

class ItemLoops {
public:
  ItemLoops(Function& kernel, const BarrierCuts& cuts, ArrayRef<AllocaInst*> arrays,
            const LaunchValues& launch, const LaunchLimits& limits)
      : kernel(kernel), context(kernel.getContext()), cuts(cuts), launch(launch), limits(limits),
        areIndependent(!hasGlobalFence(kernel)), variables(kernel.getEntryBlock().getTerminator()),
        builder(context) {
    if (DISubprogram* subprogram = kernel.getSubprogram())
      place = DILocation::get(context, subprogram->getLine(), 0, subprogram);
    builder.SetCurrentDebugLocation(place);
    next = variables.CreateAlloca(builder.getIntNTy(Log2_32(cuts.starts.size() + 1) + 1), nullptr,
                                  "next_region");
    if (cuts.starts.empty()) return;
    for (AllocaInst* variable : concat<AllocaInst* const>(cuts.own, arrays))
      contexts[variable] = makeContext(variable->getAllocatedType(), variable->getName());
    for (AllocaInst* array : arrays)
      contexts[array]->setMetadata(fpga::memoryTag, array->getMetadata(fpga::memoryTag));
    privateArrays.assign(arrays);
    for (AllocaInst* variable : cuts.shared)
      for (auto* versions : {&before, &after})
        (*versions)[variable] =
            variables.CreateAlloca(variable->getAllocatedType(), nullptr, variable->getName());
    if (cuts.mayLoseItems) isAlive = makeContext(builder.getInt1Ty(), "is_alive");
  }

  void build() {
    BasicBlock& entry = kernel.getEntryBlock();
    starts.push_back(entry.getSingleSuccessor());
    append_range(starts, cuts.starts);
    for (size_t count = 0; count < starts.size(); ++count) heads.push_back(block("region"));
    heads.push_back(block("next_group"));
    BasicBlock* group = block("group");
    for (size_t index : seq(starts.size())) buildRegion(index);

    launch.startGroups(variables);
    entry.getTerminator()->setSuccessor(0, group);
    builder.SetInsertPoint(group);
    builder.CreateBr(heads.front());
    builder.SetInsertPoint(heads.back());
    closeLoop(launch.nextGroup(builder), group, groupLoopTag);
    builder.CreateRetVoid();
    removeUnreachableBlocks(kernel);
  }

private:
  BasicBlock* block(const Twine& name) { return BasicBlock::Create(context, name, &kernel); }

  AllocaInst* makeContext(Type* type, StringRef name) {
    AllocaInst* array = variables.CreateAlloca(ArrayType::get(type, limits.groupSize), nullptr, name);
    array->setMetadata(contextTag, MDNode::get(context, {}));
    return array;
  }

  Value* partOf(AllocaInst* array, unsigned lane) {
    return builder.CreateGEP(array->getAllocatedType()->getArrayElementType(), array,
                             launch.linearId(builder, lane));
  }

  void copy(Value* from, Value* to, const AllocaInst* like) {
    builder.CreateStore(builder.CreateLoad(like->getAllocatedType(), from), to);
  }

  void closeLoop(Value* isDone, BasicBlock* header, const char* tag) {
    BasicBlock* exit = block("done");
    SmallVector<Metadata*> properties{nullptr};
    if (place) properties.push_back(place);
    properties.push_back(MDNode::get(
        context, {MDString::get(context, tag), ConstantAsMetadata::get(builder.getInt32(areIndependent))}));
    MDNode* loop = MDNode::getDistinct(context, properties);
    loop->replaceOperandWith(0, loop);
    builder.CreateCondBr(isDone, exit, header)->setMetadata(LLVMContext::MD_loop, loop);
    builder.SetInsertPoint(exit);
  }

  size_t regionAt(const BasicBlock* start) const { return find(starts, start) - starts.begin(); }
  ConstantInt* numberOf(size_t region) const {
    return ConstantInt::get(cast<IntegerType>(next->getAllocatedType()), region);
  }

  struct Region {
    size_t number;
    SetVector<BasicBlock*> blocks{};
    SetVector<size_t> successors{};
    SetVector<AllocaInst*> written{};
    MDNode* identity = nullptr;
  };

  void buildRegion(size_t number) {
    Region region{number};
    region.identity = MDNode::getDistinct(context, {});
    region.blocks.insert(starts[number]);
    for (size_t index = 0; index < region.blocks.size(); ++index) {
      for (BasicBlock* successor : successors(region.blocks[index]))
        regionAt(successor) < starts.size() ? region.successors.insert(regionAt(successor))
                                            : region.blocks.insert(successor);
      if (endsKernel(*region.blocks[index]) || isAlive) region.successors.insert(starts.size());
    }
    for (AllocaInst* variable : concat<AllocaInst* const>(cuts.own, cuts.shared))
      if (any_of(variable->users(), [&](User* user) {
            return isa<StoreInst>(user) && region.blocks.contains(cast<Instruction>(user)->getParent());
          }))
        region.written.insert(variable);

    BasicBlock* items = block("items");
    builder.SetInsertPoint(heads[number]);
    launch.startItems(builder);
    builder.CreateStore(numberOf(starts.size()), next);
    builder.CreateBr(items);
    builder.SetInsertPoint(items);
    for (unsigned lane : seq(limits.lanes)) buildLane(region, lane);
    closeLoop(launch.nextItems(builder), items, itemLoopTag);
    for (AllocaInst* variable : region.written)
      if (after.contains(variable)) copy(after[variable], before[variable], variable);
    if (region.successors.empty()) {
      builder.CreateUnreachable();
      return;
    }
    SwitchInst* choice = builder.CreateSwitch(builder.CreateLoad(next->getAllocatedType(), next),
                                              heads[region.successors.back()]);
    for (size_t successor : drop_end(region.successors))
      choice->addCase(numberOf(successor), heads[successor]);
  }

  void buildLane(const Region& region, unsigned lane) {
    BasicBlock* first = builder.GetInsertBlock();
    BasicBlock* end = block("item_end");
    ValueToValueMapTy copies;
    for (AllocaInst* variable : cuts.shared) copy(before[variable], variable, variable);
    for (AllocaInst* variable : cuts.own) copy(partOf(contexts[variable], lane), variable, variable);
    for (AllocaInst* array : privateArrays) copies[array] = partOf(contexts[array], lane);
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* original : region.blocks) {
      copies[original] = blocks.emplace_back(CloneBasicBlock(original, copies, "", &kernel));
      for (PHINode& phi : blocks.back()->phis())
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !region.blocks.contains(phi.getIncomingBlock(index)); }, false);
    }
    if (isAlive && region.number != 0)
      builder.CreateCondBr(builder.CreateLoad(builder.getInt1Ty(), partOf(isAlive, lane)), blocks.front(),
                           end);
    else
      builder.CreateBr(blocks.front());
    remapInstructionsInBlocks(blocks, copies);
    for (auto [original, own] : zip(region.blocks, blocks)) {
      size_t successor = endsKernel(*original) ? starts.size() : regionAt(original->getSingleSuccessor());
      if (endsKernel(*original) || successor < starts.size()) leave(*own, region, successor, lane, end);
    }
    blocks.push_back(first);
    MDNode* tag = MDNode::get(context, {region.identity, ConstantAsMetadata::get(builder.getInt32(lane))});
    for (BasicBlock* own : blocks)
      for (Instruction& instruction : make_early_inc_range(*own)) {
        if (isLaunchQuery(instruction))
          launch.answer(cast<CallInst>(instruction), lane);
        else if (limits.lanes > 1 && isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic())
          instruction.setMetadata(fpga::laneTag, tag);
      }
    builder.SetInsertPoint(end);
  }

  void leave(BasicBlock& last, const Region& region, size_t successor, unsigned lane, BasicBlock* end) {
    last.getTerminator()->eraseFromParent();
    builder.SetInsertPoint(&last);
    bool goesOn = successor < starts.size();
    if (isAlive) builder.CreateStore(builder.getInt1(goesOn), partOf(isAlive, lane));
    if (goesOn) {
      builder.CreateStore(numberOf(successor), next);
      for (AllocaInst* variable : region.written)
        copy(variable, after.contains(variable) ? after[variable] : partOf(contexts[variable], lane),
             variable);
    }
    builder.CreateBr(end);
  }

  Function& kernel;
  LLVMContext& context;
  const BarrierCuts& cuts;
  const LaunchValues& launch;
  const LaunchLimits& limits;
  bool areIndependent;
  IRBuilder<> variables, builder;
  DILocation* place = nullptr;
  /// Where each region starts in the kernel, and where its loop does. After the last comes the next group.
  SmallVector<BasicBlock*> starts, heads;
  SmallVector<AllocaInst*> privateArrays;
  /// A shared value must last until all work-items have read it, so it has two versions.
  DenseMap<AllocaInst*, AllocaInst*> contexts, before, after;
  AllocaInst* next = nullptr;
  AllocaInst* isAlive = nullptr;
};

/// Zero if the source names none.
uint32_t statedGroupSize(const Function& kernel, const image::KernelInfo& info) {
  auto [x, y, z] = info.requiredLocalSize;
  if (!x && kernel.hasFnAttribute(fpga::maxGroupSizeAttribute))
    std::tie(x, y, z) = std::tuple_cat(fpga::numbersOf(kernel, fpga::maxGroupSizeAttribute));
  return std::min<uint64_t>(SaturatingMultiply<uint64_t>(uint64_t{x} * y, z), abi::maxWorkGroupSize);
}

/// Lanes can have no loops of their own.
bool allowsLanes(Function& kernel, const BarrierCuts& cuts, Optimiser& optimiser) {
  return all_of(optimiser.analyses().getResult<LoopAnalysis>(kernel).getLoopsInPreorder(),
                [&](const Loop* loop) {
                  return any_of(cuts.starts, [&](const BasicBlock* start) { return loop->contains(start); });
                });
}

void restartAtEnd(Function& kernel) {
  BasicBlock* body = splitOffVariables(kernel);
  for (BasicBlock& block : kernel)
    if (endsKernel(block)) ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(body));
  kernel.removeFnAttr(Attribute::MustProgress);
  kernel.removeFnAttr(Attribute::WillReturn);
}

} // namespace

LaunchLimits wrapWorkItems(Function& kernel, const image::KernelInfo& info, const KernelOutline& outline,
                           Optimiser& optimiser) {
  LaunchLimits limits;
  if (StringRef stated = kernel.getFnAttribute(fpga::maxDimensionsAttribute).getValueAsString();
      !stated.empty())
    limits.dimensions = stated.front() - '0';
  bool hasBarrier = any_of(instructions(kernel), isBarrier);
  limits.runsOneItem = limits.dimensions == 0 || (outline.isSingleWorkItem && !hasBarrier &&
                                                  none_of(instructions(kernel), isLaunchQuery));
  uint32_t stated = statedGroupSize(kernel, info);
  limits.groupSize = stated ? stated : hasBarrier ? usualGroupSize : abi::maxWorkGroupSize;
  splitOffVariables(kernel);
  optimiser.forget(kernel);
  SmallVector<AllocaInst*> arrays = arraysOf(kernel);
  BarrierCuts cuts;
  if (!limits.runsOneItem) {
    unsigned lanes = outline.simdWorkItems;
    if (!stated || info.requiredLocalSize[0] == 0 || info.requiredLocalSize[0] % lanes != 0 ||
        info.allowsNonUniformGroups || hasGlobalFence(kernel))
      lanes = 1;
    interchangeWithItems(kernel, optimiser, (stated > 1 || hasBarrier) && arrays.empty(), lanes > 1);
    cuts = cutAtBarriers(kernel, optimiser);
    if (allowsLanes(kernel, cuts, optimiser) && (arrays.empty() || !cuts.starts.empty()))
      limits.lanes = lanes;
  }
  IRBuilder<> builder(kernel.getEntryBlock().getTerminator());
  LaunchValues launch(builder, info, limits.dimensions, limits.lanes);
  if (limits.runsOneItem) {
    launch.startGroups(builder);
    launch.startItems(builder);
    for (Instruction& call : make_early_inc_range(instructions(kernel))) {
      if (isLaunchQuery(call))
        launch.answer(cast<CallInst>(call), 0);
      else if (isBarrier(call))
        call.eraseFromParent();
    }
  } else {
    ItemLoops(kernel, cuts, arrays, launch, limits).build();
  }
  if (outline.isAutorun) restartAtEnd(kernel);
  optimiser.forget(kernel);
  return limits;
}

} // namespace weft::compiler::rtl
