#include "compiler/backends/rtl/build/build_pipeline.h"

#include "compiler/analysis/item_function.h"
#include "compiler/backends/fpga/held_values.h"
#include "compiler/backends/fpga/unroll.h"
#include "compiler/backends/rtl/build/accesses.h"
#include "compiler/backends/rtl/build/arithmetic.h"
#include "compiler/backends/rtl/logic/carried.h"
#include "compiler/backends/rtl/logic/integers.h"
#include "compiler/backends/rtl/lower/calls.h"
#include "compiler/common/primitives.h"
#include "compiler/common/source_names.h"
#include "compiler/report/report.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// A loop with no more iterations would only wait for the latency that streaming hides.
constexpr unsigned fewIterations = 8;

class PipelineBuilder {
public:
  PipelineBuilder(const Region& region, KernelContext& context, Pipeline& pipeline)
      : region(region), context(context), pipeline(pipeline), graph(pipeline.graph),
        predicates(graph, region, context.loops), values(graph, region, context, predicates),
        accesses(region, context, predicates, values, pipeline, effects) {}

  Error run() {
    for (const BasicBlock* block : region.blocks) {
      const Loop* loop = context.loops.getLoopFor(block);
      graph.enter({"runs", loop && loop->getHeader() == block ? placeOf(loop->getStartLoc())
                                                              : placeOf(*block->getTerminator())});
      predicates.enter(block);
      for (const Instruction& instruction : *block) {
        graph.enter({nameOf(instruction), placeOf(instruction)});
        if (Error error = build(instruction)) return error;
      }
    }
    values.closeLoops();
    predicates.finish();
    Wire leaves = constant(graph, APInt(1, 0));
    for (auto [target, condition] : exits) {
      make(graph, Op::Exit, 0, condition, target);
      leaves = leaves | condition;
    }
    orderEffects(effects, leaves, region, predicates, context, pipeline);
    graph.tidy();
    readShiftRegistersAhead(graph);
    graph.tidy();
    return Error::success();
  }

private:
  Error build(const Instruction& instruction) {
    const BasicBlock* block = instruction.getParent();
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
      values.definePhi(*phi);
    } else if (instruction.isTerminator()) {
      leave(*block);
    } else if (const fpga::Access* access = context.accessOf.lookup(&instruction)) {
      values.define(instruction, accesses.build(*access));
    } else if (isGlobalFence(instruction)) {
      effects.push_back({Effect::Fence, block});
    } else if (!isa<AllocaInst, FenceInst, LoadInst, StoreInst>(instruction) &&
               !(isAssumeLikeIntrinsic(&instruction) && instruction.use_empty())) {
      std::optional<Wires> result = calleeName(instruction).starts_with(primitive::prefix)
                                        ? call(cast<CallInst>(instruction))
                                        : calculate(instruction);
      if (!result)
        return refuse(instruction, isa<CallInst>(instruction)
                                       ? "a call of '" + calleeName(instruction) + "'"
                                       : Twine("the operation '") + instruction.getOpcodeName() + "'");
      values.define(instruction, std::move(*result));
    }
    return Error::success();
  }

  std::optional<Wires> calculate(const Instruction& instruction) {
    SmallVector<Wires> operands;
    for (const Value* operand : drop_end(instruction.operand_values(), isa<CallInst>(instruction)))
      operands.push_back(values.of(operand, instruction.getParent()));
    return compute(instruction, operands, context.narrowing.bitsOf(instruction), context.layout,
                   context.operators);
  }

  std::optional<Wires> call(const CallInst& call) {
    StringRef name = calleeName(call);
    unsigned width = widthOf(call.getType());
    if (name.starts_with(primitive::controlPrefix))
      return Wires{
          values.control("launch", 8 * cast<ConstantInt>(call.getArgOperand(0))->getZExtValue(), width)};
    if (fpga::isHeld(call)) {
      Wires wires = values.of(call.getArgOperand(0), call.getParent());
      for (Wire& wire : wires) wire = hold(wire.low(context.narrowing.bitsOf(call))).resize(width);
      return wires;
    }
    for (auto [prefix, op] : {std::pair(primitive::takePrefix, Op::Take),
                              {primitive::givePrefix, Op::Give},
                              {primitive::tryTakePrefix, Op::TryTake},
                              {primitive::tryGivePrefix, Op::TryGive}})
      if (name.starts_with(prefix)) return useChannel(call, op, width);
    return std::nullopt;
  }

  /// Bits that are known need no register.
  static Wire hold(Wire value) {
    if (value.constant()) return value;
    bool isSigned = value.signedBits() < value.activeBits();
    Wire own = value.low(isSigned ? value.signedBits() : value.activeBits());
    Wire held = make(value.graph(), Op::Register, own.width(), own);
    return isSigned ? held.resizeSigned(value.width()) : held.resize(value.width());
  }

  /// Those that the pointer may name.
  SmallSetVector<uint32_t, 1> channelsAt(const Value* pointer) {
    SmallVector<const Value*> arrays;
    getUnderlyingObjects(pointer, arrays, nullptr, 0);
    Offset offset = offsetOf(pointer, context.layout);
    SmallSetVector<uint32_t, 1> numbers;
    for (const Value* array : arrays) {
      auto count =
          static_cast<int64_t>(context.layout.getTypeAllocSize(cast<GlobalVariable>(array)->getValueType()));
      bool isKnown = offset.base == array &&
                     all_of(offset.terms, [](const Offset::Term& term) { return term.bound != 0; });
      SmallVector<int64_t> elements = isKnown ? SmallVector<int64_t>{offset.constant} : to_vector(seq(count));
      for (const Offset::Term& term : isKnown ? offset.terms : decltype(offset.terms)())
        for (int64_t element : to_vector(elements))
          for (int64_t index : seq<int64_t>(1, static_cast<int64_t>(term.bound)))
            elements.push_back(element + index * term.scale);
      for (int64_t element : elements)
        if (element >= 0 && element < count) numbers.insert(context.channels.at(array) + element);
    }
    return numbers;
  }

  Wires useChannel(const CallInst& call, Op op, unsigned width) {
    const BasicBlock* block = call.getParent();
    bool writes = op == Op::Give || op == Op::TryGive;
    Wire address = values.scalar(call.getArgOperand(0), block);
    Wire result = address.number(width, 0);
    bool isFirst = true;
    for (uint32_t number : channelsAt(call.getArgOperand(0))) {
      Wire isChosen = equal(address, number);
      if (isChosen.isZero()) continue;
      Wires operands{predicates.of(block) & isChosen};
      if (writes) operands.push_back(values.scalar(call.getArgOperand(1), block));
      Wire own = useLink(pipeline, op, {writes ? Link::Write : Link::Read, number}, width, operands);
      effects.push_back({Effect::Channel, block, number, writes, own.id()});
      if (width) result = std::exchange(isFirst, false) ? own : select(isChosen, own, result);
    }
    return width ? Wires{result} : Wires();
  }

  void leave(const BasicBlock& block) {
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    predicates.leave(&block, branch && branch->isConditional() ? values.scalar(branch->getCondition(), &block)
                                                               : Wire());
    auto addExit = [&](uint32_t target, Wire condition) {
      auto [entry, isNew] = exits.try_emplace(target, condition);
      if (!isNew) entry->second = entry->second | condition;
    };
    if (!branch) return addExit(endOfKernel, predicates.of(&block));
    for (const BasicBlock* next : successors(&block)) {
      if (predicates.contains(next)) continue;
      values.leave(&block, next);
      addExit(context.positions.at(next), predicates.ofEdge(&block, next));
    }
  }

  const Region& region;
  KernelContext& context;
  Pipeline& pipeline;
  Graph& graph;
  std::vector<Effect> effects;
  Predicates predicates;
  Values values;
  Accesses accesses;
  std::map<uint32_t, Wire> exits;
};

/// Zero if no pragma asks for one.
unsigned requestedInterval(const Loop& nest) {
  unsigned interval = 0;
  for (const Loop* loop : nest.getLoopsInPreorder())
    for (const std::string& pragma : fpga::pragmasOf(*loop))
      if (unsigned own = 0;
          pragma.starts_with("ii ") && !StringRef(pragma).drop_front(3).trim("() ").getAsInteger(0, own))
        interval = std::max(interval, std::min(own, 1U << 16));
  return interval;
}

} // namespace

Expected<Pipeline> buildPipeline(const Region& region, KernelContext& context) {
  Pipeline pipeline;
  if (Error error = PipelineBuilder(region, context, pipeline).run()) return error;
  const Loop* loop = region.loop;
  pipeline.isLoop = loop != nullptr;
  pipeline.place = loop ? placeOf(loop->getStartLoc()) : placeOf(*region.blocks.front()->getTerminator());
  unsigned trips = loop && loop->isInnermost() ? context.evolution.getSmallConstantMaxTripCount(loop) : 0;
  setPortLatencies(pipeline, loop && (trips == 0 || trips > fewIterations));
  pipeline.schedule =
      schedule(pipeline.graph, context.operators.clock(), loop ? requestedInterval(*loop) : 0);
  if (loop && is_contained(fpga::pragmasOf(*loop), "disable_loop_pipelining")) {
    pipeline.schedule.interval = std::max(pipeline.schedule.interval, pipeline.schedule.depth);
    pipeline.schedule.limit.reset();
  }
  return pipeline;
}

} // namespace weft::compiler::rtl
