#include "compiler/passes/vectorise/vectorise_loops.h"

#include "compiler/passes/vectorise/vectorise.h"
#include "compiler/pipeline/loop_iteration.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace weft::compiler {
namespace {

struct Plan {
  LoopSplit split;
  unsigned width;
  Value* count;
  FreeWork free;
};

/// Puts the strips beside a loop, which stays for counts that would leave most lanes idle.
class StripBuilder {
public:
  StripBuilder(const Plan& plan, Value* buffer)
      : plan(plan), split(plan.split), loop(*split.loop), buffer(buffer),
        builder(loop.getLoopPreheader()->getTerminator()) {}

  /// Returns the call of the vector body.
  CallInst* build() {
    BasicBlock* before = loop.getLoopPreheader();
    for (PHINode* phi : split.carried)
      variables.push_back(IRBuilder<>(&before->getParent()->front().front()).CreateAlloca(phi->getType()));
    for (auto [phi, variable] : zip(split.carried, variables))
      builder.CreateStore(phi->getIncomingValueForBlock(before), variable);
    BasicBlock* strips = newBlock("strips");
    Instruction* old = before->getTerminator();
    builder.CreateCondBr(builder.CreateICmpUGE(plan.count, builder.getInt64(plan.width / 2)), strips,
                         loop.getHeader());
    old->eraseFromParent();
    builder.SetInsertPoint(strips);
    builder.SetCurrentDebugLocation(loop.getStartLoc());
    countUp(plan.count, stripLength, [&](Value* first) {
      Value* length = atMost(builder.CreateNUWSub(plan.count, first), stripLength);
      countUp(length, plan.width, [&](Value* place) { runVector(first, place, length); });
      if (split.isAlwaysBusy)
        countUp(length, 1, [&](Value* place) { runOrdered(first, place); });
      else if (!split.busyBlocks.empty())
        runBusy(first, length);
    });
    leave();
    return call;
  }

private:
  BasicBlock* newBlock(const Twine& name) {
    return BasicBlock::Create(builder.getContext(), name, loop.getHeader()->getParent());
  }

  Value* atMost(Value* value, uint64_t most) {
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, value, builder.getInt64(most));
  }

  /// Runs `body` on a state at least once. It returns the next state, and whether to go on.
  void repeat(Value* start, function_ref<std::pair<Value*, Value*>(Value*)> body) {
    BasicBlock* before = builder.GetInsertBlock();
    BasicBlock* header = newBlock("strip");
    builder.CreateBr(header);
    builder.SetInsertPoint(header);
    PHINode* state = builder.CreatePHI(start->getType(), 2);
    auto [next, goesOn] = body(state);
    state->addIncoming(start, before);
    state->addIncoming(next, builder.GetInsertBlock());
    BasicBlock* after = newBlock("strip.done");
    builder.CreateCondBr(goesOn, header, after);
    builder.SetInsertPoint(after);
  }

  void countUp(Value* end, uint64_t step, function_ref<void(Value*)> body) {
    repeat(builder.getInt64(0), [&](Value* counter) {
      body(counter);
      Value* next = builder.CreateNUWAdd(counter, builder.getInt64(step));
      return std::pair(next, builder.CreateICmpULT(next, end));
    });
  }

  void runVector(Value* first, Value* place, Value* length) {
    Function* body = plan.free.function;
    SmallVector<Value*> arguments;
    for (Type* type : body->getFunctionType()->params().take_front(indexOf(Param::FirstArgument)))
      arguments.push_back(Constant::getNullValue(type));
    arguments[indexOf(Param::GlobalId)] = builder.CreateNUWAdd(first, place);
    arguments[indexOf(Param::Item)] = place;
    arguments[indexOf(Param::ActiveLanes)] = atMost(builder.CreateNUWSub(length, place), plan.width);
    arguments.push_back(buffer);
    arguments.append(plan.free.inputs);
    call = builder.CreateCall(body, arguments);
  }

  void runOrdered(Value* first, Value* place) {
    SmallVector<Value*> carried;
    for (AllocaInst* variable : variables)
      carried.push_back(builder.CreateLoad(variable->getAllocatedType(), variable));
    emitOrderedWork(split, builder, builder.CreateNUWAdd(first, place), place, buffer, carried);
    for (auto [value, variable] : zip(carried, variables)) builder.CreateStore(value, variable);
  }

  /// Goes through the bits of the busy iterations, since a branch for each would be hard to predict.
  void runBusy(Value* first, Value* length) {
    Value* column =
        builder.CreateInBoundsPtrAdd(buffer, builder.getInt64(uint64_t{passedColumns(split)} * columnBytes));
    Value* flags = builder.CreateLoad(FixedVectorType::get(builder.getInt8Ty(), stripLength), column);
    Value* bits =
        builder.CreateBitCast(builder.CreateIsNotNull(builder.CreateFreeze(flags)), builder.getInt64Ty());
    Value* busy =
        builder.CreateAnd(bits, builder.CreateLShr(builder.getInt64(-1),
                                                   builder.CreateSub(builder.getInt64(stripLength), length)));
    BasicBlock* some = newBlock("busy");
    BasicBlock* done = newBlock("busy.done");
    builder.CreateCondBr(builder.CreateIsNotNull(busy), some, done);
    builder.SetInsertPoint(some);
    repeat(busy, [&](Value* left) {
      runOrdered(first, builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue()));
      Value* rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
      return std::pair(rest, builder.CreateIsNotNull(rest));
    });
    builder.CreateBr(done);
    builder.SetInsertPoint(done);
  }

  void leave() {
    BasicBlock* exit = loop.getExitBlock();
    for (PHINode& result : exit->phis()) {
      Value* value = result.getIncomingValue(0);
      for (auto [phi, variable] : zip(split.carried, variables))
        if (phi->getIncomingValueForBlock(loop.getLoopLatch()) == result.getIncomingValue(0))
          value = builder.CreateLoad(phi->getType(), variable);
      result.addIncoming(value, builder.GetInsertBlock());
    }
    builder.CreateBr(exit);
  }

  const Plan& plan;
  const LoopSplit& split;
  Loop& loop;
  Value* buffer;
  IRBuilder<> builder;
  /// For the carried phis.
  SmallVector<AllocaInst*> variables;
  CallInst* call = nullptr;
};

/// Works out the number of iterations before the loop. Null if that cannot be done.
Value* countOf(Loop& loop, ScalarEvolution& evolution) {
  const SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(repeats) || !loop.getLoopPreheader()) return nullptr;
  Type* wide = Type::getInt64Ty(loop.getHeader()->getContext());
  const SCEV* count =
      evolution.getAddExpr(evolution.getTruncateOrZeroExtend(repeats, wide), evolution.getOne(wide));
  SCEVExpander expander(evolution, "count");
  Instruction* before = loop.getLoopPreheader()->getTerminator();
  return expander.isSafeToExpandAt(count, before) ? expander.expandCodeFor(count, wide, before) : nullptr;
}

std::optional<Plan> planFor(Loop& loop, Value* count, ScalarEvolution& evolution, Lowering& lowering) {
  Optimiser& optimiser = lowering.optimiser;
  std::optional<LoopSplit> split = count ? splitLoop(loop, optimiser.analyses()) : std::nullopt;
  if (!split) return std::nullopt;
  Plan plan{std::move(*split), static_cast<unsigned>(getIntLoopAttribute(&loop, loopWidthTag)), count, {}};
  plan.free = outlineFreeWork(plan.split, optimiser);
  Function* whole = plan.free.function;
  Function* apart = copyWithoutVectors(*whole, optimiser);
  bool isMasked = evolution.getSmallConstantTripMultiple(&loop) % plan.width != 0;
  plan.free.function = vectorise(optimiser.shapes(*apart, {0}), lowering, {plan.width, isMasked});
  for (Function* scalar : {whole, apart}) optimiser.erase(*scalar);
  // What is left of it is short.
  addStringMetadataToLoop(&loop, "llvm.loop.isvectorized", 1);
  return plan;
}

void vectoriseLoopsOf(Function& region, Lowering& lowering) {
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  auto loops = analyses.getResult<LoopAnalysis>(region).getLoopsInPreorder();
  erase_if(loops, [](Loop* loop) { return !findOptionMDForLoop(loop, loopWidthTag); });
  if (loops.empty()) return;
  // A count may take more values out of an earlier loop, and the analyses do not follow the strips. So all
  // counts come before the plans, and those before any strip.
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(region);
  auto counts = to_vector(map_range(loops, [&](Loop* loop) { return countOf(*loop, evolution); }));
  std::vector<Plan> plans;
  unsigned columns = 0;
  for (auto [loop, count] : zip(loops, counts))
    if (std::optional<Plan> plan = planFor(*loop, count, evolution, lowering)) {
      columns = std::max(columns, passedColumns(plan->split) + 1);
      plans.push_back(std::move(*plan));
    }
  IRBuilder<> builder(&region.front().front());
  AllocaInst* buffer =
      builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), uint64_t{columns} * columnBytes));
  buffer->setAlignment(Align(64));
  auto calls =
      to_vector(map_range(plans, [&](const Plan& plan) { return StripBuilder(plan, buffer).build(); }));
  for (CallInst* call : calls) {
    Function* body = call->getCalledFunction();
    InlineFunctionInfo information;
    InlineFunction(*call, information, false, nullptr, false);
    lowering.optimiser.erase(*body);
  }
  lowering.optimiser.run(region,
                         "unreachableblockelim,verify,mem2reg,instsimplify,adce,simplifycfg,early-cse");
}

} // namespace

void vectoriseLoops(Kernel& kernel, Lowering& lowering) {
  for (const Region& region : kernel.regions)
    if (region.schedule.hasScalarBody()) vectoriseLoopsOf(*region.function, lowering);
}

} // namespace weft::compiler
