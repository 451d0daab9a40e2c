#include "compiler/passes/vectorise/vectorise.h"

#include "compiler/analysis/checks.h"
#include "compiler/analysis/item_function.h"
#include "compiler/analysis/routines.h"
#include "compiler/passes/count/lower_counters.h"
#include "compiler/passes/vectorise/lane_checks.h"
#include "compiler/passes/vectorise/lane_memory.h"
#include "compiler/passes/vectorise/widen_operation.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Running this much arithmetic for no lane costs less than testing for that.
constexpr unsigned longestUnguardedRun = 8;

constexpr std::array<Value * Lanes::*, 3> laneParts{&Lanes::base, &Lanes::holds, &Lanes::wide};

/// Makes each version of a routine once.
class VectorRoutines {
public:
  explicit VectorRoutines(Lowering& lowering) : lowering(lowering) {}

  /// It takes the base of each uniform or affine parameter, the wide form of any other, and then the mask, in
  /// which some lane is active.
  Function& versionOf(Function& routine, const Scope& scope, unsigned width);

  Lowering& lowering;

private:
  std::map<std::tuple<const Function*, Scope, unsigned>, Function*> versions;
};

/// Follows the control plan. Masks and phis are kept in variables, which are assigned on the original edges
/// and promoted to SSA values at the end.
class Vectoriser {
public:
  Vectoriser(const ShapeAnalysis& shapes, VectorRoutines& routines, VectorBody body)
      : shapes(shapes), plan(shapes.control()), routines(routines), body(body),
        builder(shapes.function().getContext(), body.width), values(shapes, builder),
        memory(shapes, routines.lowering.unit, values, builder), states(plan.steps().size()) {}

  Function* run() {
    begin();
    for (auto [index, step] : enumerate(plan.steps())) {
      builder.SetInsertPoint(states[index].code);
      if (step.block)
        emitBlock(index);
      else if (step.endOf)
        emitLoopEnd(index);
      else if (!isRoutine(*result))
        builder.CreateRet(builder.getTrue());
      else
        builder.CreateRet(returned ? read(returned) : nullptr);
    }
    removeUnreachableBlocks(*result);
    DominatorTree dominators(*result);
    PromoteMemToReg(variables, dominators);
    return result;
  }

private:
  struct StepState {
    BasicBlock* code = nullptr;
    /// Collects the lanes that arrive, unless the step keeps its anchor's.
    AllocaInst* arrivals = nullptr;
    Value* mask = nullptr;
    bool hasLanes = true;
    /// The steps whose anchor this is, and the size of all the code that hangs from it.
    SmallVector<unsigned, 2> anchored;
    size_t size = 0;
  };

  Type* baseType(const Value& value) {
    return shapes(&value).isAffine() && value.getType()->isIntegerTy() ? builder.getInt64Ty()
                                                                       : value.getType();
  }

  FunctionType* routineType(Function& source) {
    SmallVector<Type*> types;
    for (Argument& parameter : source.args())
      types.push_back(shapes(&parameter).needsVector() ? builder.wideType(parameter.getType())
                                                       : baseType(parameter));
    types.push_back(builder.maskType());
    Type* type = source.getReturnType();
    return FunctionType::get(type->isVoidTy() ? type : builder.wideType(type), types, false);
  }

  void begin() {
    Function& source = shapes.function();
    FunctionType* type =
        isRoutine(source) ? routineType(source)
                          : FunctionType::get(builder.getInt1Ty(), source.getFunctionType()->params(), false);
    result = Function::Create(type, GlobalValue::InternalLinkage,
                              source.getName() + (body.masked ? ".masked" : ".wide") + Twine(body.width),
                              source.getParent());
    result->copyAttributesFrom(&source);
    if (isRoutine(source)) {
      result->setAttributes(
          AttributeList::get(source.getContext(), source.getAttributes().getFnAttrs(), {}, {}));
      result->addFnAttr(vectorRoutineTag);
    }
    // Locations still point into the source's subprogram; the entry point takes that over.
    builder.SetInsertPoint(BasicBlock::Create(source.getContext(), "start", result));
    for (auto [from, to] : zip(source.args(), result->args()))
      values.set(&from, shapes(&from).needsVector() ? Lanes{.wide = &to} : Lanes{&to});
    values.set(paramOf(source, Param::Lane), {builder.getInt64(0)});
    values.set(paramOf(source, Param::LaneCount), {builder.getInt64(body.width)});

    for (unsigned index = states.size(); index-- > 0;) {
      const ControlPlan::Step& step = plan.steps()[index];
      StepState& state = states[index];
      state.size += step.block ? step.block->size() : 0;
      if (index == 0 || index + 1 == states.size()) continue;
      states[step.anchor].size += state.size;
      states[step.anchor].anchored.push_back(index);
      if (!step.keepsLanes) state.arrivals = newVariable(builder.maskType());
      if (step.block)
        for (PHINode& phi : step.block->phis()) declare(phi);
    }
    for (auto [step, state] : zip(plan.steps(), states))
      state.code = builder.newBlock(step.block ? step.block->getName() : "next");
    if (isRoutine(source)) {
      states[0].mask = result->getArg(source.arg_size());
      if (!type->getReturnType()->isVoidTy()) returned = newVariable(type->getReturnType());
    } else if (body.masked) {
      Value* count = builder.CreateTrunc(paramOf(*result, Param::ActiveLanes), builder.getInt32Ty());
      states[0].mask = builder.CreateICmpSLT(builder.steps(builder.getInt32Ty(), 1), builder.splat(count));
    }
    builder.CreateBr(states[0].code);
  }

  AllocaInst* newVariable(Type* type) { return variables.emplace_back(builder.newVariable(type)); }

  Value* read(Value* variable) {
    return builder.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable);
  }

  void declare(PHINode& phi) {
    Shape shape = shapes(&phi);
    Type* type = phi.getType();
    Lanes& parts = phiVariables[&phi];
    if (shape.kind <= Shape::Affine) parts.base = newVariable(baseType(phi));
    if (shape.guessed) parts.holds = newVariable(builder.getInt1Ty());
    if (shape.needsVector()) parts.wide = newVariable(builder.wideType(type));
  }

  /// Whether the block must not, or should not, run when no lane is in it.
  bool needsLanes(unsigned index) const {
    BasicBlock& block = *plan.steps()[index].block;
    if (states[index].size > longestUnguardedRun) return true;
    if (branchCondition(block) && !plan.diverges(&block)) return true;
    if (any_of(successors(&block), [&](BasicBlock* next) {
          return shapes.loops().isLoopHeader(next) && plan.indexOf(next) > index;
        }))
      return true;
    return any_of(block, [&](Instruction& instruction) {
      return !isa<PHINode>(instruction) && !instruction.isTerminator() &&
             (!hasVectorForm(instruction, shapes) || isImportedMath(instruction) ||
              !isSafeToSpeculativelyExecute(&instruction));
    });
  }

  void emitBlock(unsigned index) {
    const ControlPlan::Step& step = plan.steps()[index];
    StepState& state = states[index];
    builder.SetCurrentDebugLocation(step.block->getTerminator()->getDebugLoc());
    if (state.arrivals) {
      state.mask = read(state.arrivals);
      state.hasLanes = plan.headsDivergentLoop(step.block);
    } else if (index) {
      state.mask = states[step.anchor].mask;
      state.hasLanes = states[step.anchor].hasLanes;
    }
    if (!state.hasLanes && needsLanes(index)) {
      assert(step.skip && "lanes that are not here must be waiting elsewhere");
      BasicBlock* active = builder.newBlock(step.block->getName() + ".active");
      builder.CreateCondBr(builder.any(state.mask), active, states[step.skip].code,
                           guardWeights(*step.block));
      builder.SetInsertPoint(active);
      state.hasLanes = true;
    }
    for (Instruction& instruction : *step.block) {
      builder.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (!instruction.isTerminator()) emitInstruction(instruction, state.mask);
    }
    for (unsigned anchored : state.anchored) reset(anchored);
    emitTerminator(index);
  }

  /// Passes on the source's word that a block is rare, so that it is laid out and spilled for as such.
  MDNode* guardWeights(const BasicBlock& block) {
    const BasicBlock* from = block.getSinglePredecessor();
    SmallVector<uint32_t, 2> weights;
    if (!from || !isa<BranchInst>(from->getTerminator()) ||
        !extractBranchWeights(*from->getTerminator(), weights))
      return nullptr;
    unsigned taken = from->getTerminator()->getSuccessor(0) == &block ? 0 : 1;
    return MDBuilder(builder.getContext()).createBranchWeights(weights[taken], weights[1 - taken]);
  }

  void reset(unsigned index) {
    if (states[index].arrivals)
      builder.CreateStore(Constant::getNullValue(builder.maskType()), states[index].arrivals);
    if (BasicBlock* block = plan.steps()[index].block)
      for (PHINode& phi : block->phis())
        for (auto part : laneParts)
          if (auto* variable = cast_or_null<AllocaInst>(phiVariables[&phi].*part))
            builder.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
  }

  void emitInstruction(Instruction& instruction, Value* mask) {
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      Lanes lanes = phiVariables[phi];
      for (auto part : laneParts)
        if (lanes.*part) lanes.*part = read(lanes.*part);
      values.set(phi, lanes);
    } else if (auto* own = dyn_cast<AllocaInst>(&instruction)) {
      AllocaInst* shared =
          builder.newVariable(ArrayType::get(own->getAllocatedType(), body.width), own->getName());
      shared->setAlignment(std::max(own->getAlign(), Align(64)));
      values.set(own, {shared});
    } else if (auto* load = dyn_cast<LoadInst>(&instruction); load && !shapes(load).isUniform()) {
      values.set(load, {.wide = memory.load(*load, mask)});
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      memory.store(*store, mask);
    } else if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      values.set(update, {.wide = memory.update(*update, mask)});
    } else if (crossLaneKind(instruction) != CrossLane::None) {
      values.set(&instruction, emitCrossLane(cast<CallInst>(instruction), mask, shapes, values, builder));
    } else if (isGiveUp(instruction)) {
      Value* wanted = instruction.getOperand(0);
      giveUpUnless(builder.CreateNot(shapes(wanted).isUniform() ? values.scalar(wanted)
                                                                : builder.any(values.wide(wanted))));
    } else if (calledRoutine(instruction) &&
               (instruction.getType()->isVoidTy() || !shapes(&instruction).isUniform())) {
      emitCall(cast<CallInst>(instruction), mask);
    } else if (isCount(instruction)) {
      count(instruction, mask);
    } else if (isCheck(instruction)) {
      emitCheck(cast<CallInst>(instruction), mask, shapes, values, builder);
    } else if (instruction.getType()->isVoidTy() && !isa<FenceInst>(instruction)) {
      values.serialise(instruction, mask);
    } else {
      values.emit(instruction, mask);
    }
  }

  void count(Instruction& call, Value* mask) {
    Value* subject = call.getOperand(1);
    Value* isHit = builder.getFalse();
    if (!subject->getType()->isPointerTy())
      isHit = builder.any(builder.narrow(mask, values.wide(subject)));
    else if (Value* holds = values.get(subject).holds)
      isHit = builder.CreateNot(builder.CreateFreeze(holds));
    emitCount(builder, call, body.width,
              builder.CreateUnaryIntrinsic(Intrinsic::ctpop, builder.bitsOf(builder.explicitMask(mask))),
              isHit);
  }

  void emitCall(CallInst& call, Value* mask) {
    Scope scope = routines.lowering.optimiser.scopeOfCall(call, shapes);
    Function& routine = *call.getCalledFunction();
    Function& version = routines.versionOf(routine, scope, body.width);
    SmallVector<Value*> arguments;
    for (auto [argument, shape, own, parameter] :
         zip(call.args(), scope.parameters, routine.args(), version.args()))
      arguments.push_back(own.use_empty() && own.getArgNo() != indexOf(Param::Context)
                              ? PoisonValue::get(parameter.getType())
                          : shape.needsVector() ? values.wide(argument)
                                                : values.get(argument).base);
    arguments.push_back(builder.explicitMask(mask));
    values.set(&call, {.wide = builder.CreateCall(&version, arguments)});
  }

  /// Sends the lanes of `mask` along an edge of the source.
  void follow(BasicBlock* from, BasicBlock* to, Value* mask) {
    unsigned target = plan.targetOf(from, to);
    if (AllocaInst* arrivals = states[target].arrivals)
      builder.CreateStore(builder.CreateOr(read(arrivals), builder.explicitMask(mask)), arrivals);
    for (PHINode& phi : to->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      if (isa<UndefValue>(incoming)) continue;
      Lanes parts = phiVariables[&phi];
      Lanes source = values.get(incoming);
      if (parts.base) builder.CreateStore(source.base, parts.base);
      if (parts.holds) builder.CreateStore(source.holds ? source.holds : builder.getTrue(), parts.holds);
      if (!parts.wide) continue;
      Value* wide = values.wide(incoming);
      builder.CreateStore(plan.stepOf(to).joins ? builder.blend(mask, wide, read(parts.wide)) : wide,
                          parts.wide);
    }
  }

  Value* edgeCondition(Instruction& terminator, const BasicBlock* to) {
    Value* condition = values.wide(branchCondition(*terminator.getParent()));
    auto* multiway = dyn_cast<SwitchInst>(&terminator);
    if (!multiway) {
      if (terminator.getSuccessor(0) == terminator.getSuccessor(1)) return builder.explicitMask(nullptr);
      return terminator.getSuccessor(0) == to ? condition : builder.CreateNot(condition);
    }
    bool isDefault = multiway->getDefaultDest() == to;
    Value* matches = Constant::getNullValue(builder.maskType());
    for (const auto& option : multiway->cases())
      if ((option.getCaseSuccessor() == to) != isDefault)
        matches =
            builder.CreateOr(builder.CreateICmpEQ(condition, builder.splat(option.getCaseValue())), matches);
    return isDefault ? builder.CreateNot(matches) : matches;
  }

  void giveUpUnless(Value* condition) {
    BasicBlock* agreed = builder.newBlock("agreed");
    BasicBlock* disagreed = builder.newBlock("disagreed");
    ReturnInst::Create(builder.getContext(), builder.getFalse(), disagreed);
    builder.CreateCondBr(builder.CreateFreeze(condition), agreed, disagreed,
                         MDBuilder(builder.getContext()).createBranchWeights(15, 1));
    builder.SetInsertPoint(agreed);
  }

  /// The scalar condition of a branch that is kept, after leaving the function if the lanes disagree on it.
  Value* uniformCondition(const ControlPlan::Step& step) {
    Value* condition = branchCondition(*step.block);
    if (shapes(condition).isUniform()) return values.scalar(condition);
    Agreement agreement{};
    if (isGuard(condition, shapes)) {
      agreement = values.agreement(condition, true);
    } else {
      Value* wide = values.wide(condition);
      agreement.value = builder.any(wide);
      agreement.holds = builder.CreateICmpEQ(agreement.value, builder.all(wide));
    }
    if (agreement.holds) giveUpUnless(agreement.holds);
    return builder.CreateFreeze(agreement.value);
  }

  void emitTerminator(unsigned index) {
    const ControlPlan::Step& step = plan.steps()[index];
    Instruction& terminator = *step.block->getTerminator();
    Value* mask = states[index].mask;
    if (returned && isa<ReturnInst>(terminator))
      builder.CreateStore(builder.blend(mask, values.wide(terminator.getOperand(0)), read(returned)),
                          returned);
    if (!branchCondition(*step.block) || plan.diverges(step.block)) {
      for (BasicBlock* successor : SmallSetVector<BasicBlock*, 4>(from_range, successors(step.block)))
        follow(step.block, successor,
               plan.diverges(step.block) ? builder.narrow(mask, edgeCondition(terminator, successor)) : mask);
      builder.CreateBr(states[step.next[0]].code);
      return;
    }
    Value* condition = uniformCondition(step);
    Instruction* kept = builder.Insert(terminator.clone());
    kept->setMetadata(LLVMContext::MD_loop, nullptr);
    kept->replaceUsesOfWith(branchCondition(*step.block), condition);
    DenseMap<BasicBlock*, BasicBlock*> edges;
    for (auto [edge, successor] : enumerate(successors(step.block))) {
      BasicBlock*& code = edges[successor];
      if (!code) {
        code = builder.newBlock("edge");
        builder.SetInsertPoint(code);
        follow(step.block, successor, mask);
        builder.CreateBr(states[step.next[edge]].code);
      }
      kept->setSuccessor(edge, code);
    }
  }

  void emitLoopEnd(unsigned index) {
    const ControlPlan::Step& step = plan.steps()[index];
    StepState& header = states[step.anchor];
    if (!plan.diverges(step.endOf)) {
      builder.CreateBr(header.code)->setMetadata(LLVMContext::MD_loop, step.endOf->getLoopID());
      return;
    }
    Value* remaining = read(states[index].arrivals);
    builder.CreateStore(remaining, header.arrivals);
    builder.CreateCondBr(builder.any(remaining), header.code, states[step.next[0]].code);
  }

  const ShapeAnalysis& shapes;
  const ControlPlan& plan;
  VectorRoutines& routines;
  VectorBody body;
  LaneBuilder builder;
  LaneValues values;
  LaneMemory memory;
  Function* result = nullptr;
  /// What a routine returns, if anything.
  AllocaInst* returned = nullptr;
  std::vector<StepState> states;
  DenseMap<const PHINode*, Lanes> phiVariables;
  std::vector<AllocaInst*> variables;
};

Function& VectorRoutines::versionOf(Function& routine, const Scope& scope, unsigned width) {
  Function*& version = versions[{&routine, scope, width}];
  if (version) return *version;
  Function* apart = copyWithoutVectors(routine, lowering.optimiser);
  version = Vectoriser(lowering.optimiser.shapes(*apart, scope), *this, {width, true}).run();
  version->setName(routine.getName() + ".masked" + Twine(width));
  version->setSubprogram(apart->getSubprogram());
  lowering.optimiser.erase(*apart);
  return *version;
}

} // namespace

Function* vectorise(const ShapeAnalysis& shapes, Lowering& lowering, VectorBody body) {
  VectorRoutines routines(lowering);
  return Vectoriser(shapes, routines, body).run();
}

void vectoriseRegions(Kernel& kernel, Lowering& lowering) {
  VectorRoutines routines(lowering);
  for (Region& region : kernel.regions) {
    auto build = [&](VectorBody body) {
      Scope scope{.dimension = kernel.schedule.dimension, .assumeGuards = !body.masked};
      return Vectoriser(lowering.optimiser.shapes(*region.function, scope), routines, body).run();
    };
    const RegionSchedule& schedule = region.schedule;
    if (schedule.width) region.main = schedule.maskedWidth ? build({schedule.width, false}) : region.function;
    if (schedule.maskedWidth) region.masked = build({schedule.maskedWidth, true});
    lowering.optimiser.forget(*region.function);
    if (!region.jammed) continue;
    Function* scalar = region.jammed;
    region.jammed = Vectoriser(lowering.optimiser.shapes(*scalar, {kernel.schedule.dimension, true}),
                               routines, {schedule.jammedWidth, false})
                        .run();
    lowering.optimiser.erase(*scalar);
  }
}

} // namespace weft::compiler
