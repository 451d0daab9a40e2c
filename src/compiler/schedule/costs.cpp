#include "compiler/schedule/costs.h"

#include "compiler/analysis/checks.h"
#include "compiler/analysis/column_walks.h"
#include "compiler/analysis/routines.h"
#include "compiler/analysis/row_walks.h"
#include "compiler/common/components.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>
#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

bool isSquareRoot(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt;
}

/// The cost of one register's worth of an operation, where it is far from that of an addition.
std::optional<double> slowOperationCost(const Instruction& instruction, const CostTable& table) {
  bool isWide = instruction.getType()->getScalarSizeInBits() == 64;
  if (isImportedMath(instruction))
    return isReciprocalRoot(instruction) ? table.reciprocalRoot : table.importedMaths;
  if (isSquareRoot(instruction)) return isWide ? table.doubleRoot : table.floatRoot;
  if (instruction.getOpcode() == Instruction::FDiv)
    return isWide ? table.doubleDivision : table.floatDivision;
  if (instruction.isIntDivRem())
    return isa<Constant>(instruction.getOperand(1)) ? table.divisionByConstant : table.integerDivision;
  if (instruction.getType()->getScalarType()->isHalfTy() && isa<BinaryOperator, CallInst>(instruction))
    return table.halfOperation;
  return {};
}

double latencyOf(const Instruction& instruction, const CostTable& table, unsigned width) {
  if (std::optional<double> slow = slowOperationCost(instruction, table)) return table.slowLatency * *slow;
  if (isa<LoadInst>(instruction)) return table.loadLatency;
  if (isa<PHINode, BitCastInst, FreezeInst, GetElementPtrInst>(instruction)) return 0;
  if (instruction.getType()->isFPOrFPVectorTy() && !isa<SelectInst>(instruction)) return table.floatLatency;
  return instruction.getOpcode() == Instruction::Mul || isa<FCmpInst>(instruction) ? table.multiplyLatency
         : width > 1 ? table.integerVectorLatency
                     : 1;
}

/// The widest type that the operation works on.
Type* operationType(const Instruction& instruction) {
  Type* type = instruction.getType();
  if (!isa<CastInst, CmpInst, ExtractElementInst, ShuffleVectorInst>(instruction)) return type;
  Type* source = instruction.getOperand(0)->getType();
  const DataLayout& layout = instruction.getDataLayout();
  return layout.getTypeSizeInBits(source) > layout.getTypeSizeInBits(type) ? source : type;
}

/// Whether the instruction reads or writes a component of a vector that is chosen at run time.
bool hasSubscript(const Instruction& instruction) {
  return isa<ExtractElementInst, InsertElementInst>(instruction) &&
         !isa<Constant>(instruction.getOperand(instruction.getNumOperands() - 1));
}

bool foldsIntoTernaryLogic(const Instruction& instruction) {
  auto isLogic = [](const User* operation) { return cast<Instruction>(operation)->isBitwiseLogicOp(); };
  return isLogic(&instruction) && instruction.getType()->getScalarSizeInBits() >= 32 &&
         instruction.hasOneUse() && isLogic(instruction.user_back());
}

bool onlyFormsAddresses(const Instruction& instruction) {
  return isa<GetElementPtrInst>(instruction) ||
         (isa<SExtInst, ZExtInst>(instruction) && all_of(instruction.users(), IsaPred<GetElementPtrInst>));
}

} // namespace

CostModel::CostModel(const ShapeAnalysis& shapes, Lowering& lowering)
    : shapes(shapes), lowering(lowering), unit(lowering.unit), table(costTableFor(unit.family)),
      frequencies(shapes.control().steps().size()) {
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  Function& function = shapes.function();
  const LoopInfo& loops = shapes.loops();
  ScalarEvolution evolution(function, analyses.getResult<TargetLibraryAnalysis>(function),
                            analyses.getResult<AssumptionAnalysis>(function), shapes.dominators(),
                            shapes.loops());
  BranchProbabilityInfo probabilities(function, loops, nullptr, &shapes.dominators());
  const ControlPlan& plan = shapes.control();

  frequencies[0] = 1;
  for (auto [index, step] : enumerate(plan.steps())) {
    if (!step.block) continue;
    Loop* loop = loops.getLoopFor(step.block);
    if (loops.isLoopHeader(step.block)) {
      unsigned trips = evolution.getSmallConstantTripCount(loop);
      if ((!trips || trips >= table.assumedTripCount) && vectorisesAlongRow(*loop, shapes, evolution))
        rowVectorEntries[loop] = frequencies[index];
      frequencies[index] *= trips ? trips : table.assumedTripCount;
    }
    // No block runs more often than its anchor, whatever the exits of a loop between them add up to.
    else if (index)
      frequencies[index] = std::min(frequencies[index], frequencies[step.anchor]);
    for (auto [edge, successor] : enumerate(successors(step.block))) {
      if (plan.indexOf(successor) <= index) continue;
      BranchProbability chance = probabilities.getEdgeProbability(step.block, edge);
      double share = double(chance.getNumerator()) / BranchProbability::getDenominator();
      bool leavesLoop = loop && !loop->contains(successor);
      frequencies[plan.indexOf(successor)] += frequencies[index] * (leavesLoop ? 1 : share);
    }
    if (!loop) continue;
    bool writes = any_of(*step.block, IsaPred<StoreInst>);
    for (Instruction& access : *step.block) {
      if (walksOwnLine(access, *loop, shapes, evolution)) {
        lineWalks.insert(&access);
        if (plan.diverges(loop) || writes) streamLoops.insert(loop);
      }
      if (isa<LoadInst, StoreInst>(access) && shapes(getLoadStorePointerOperand(&access)).isAffine() &&
          walksColumn(access, *loop, evolution))
        columnWalks.insert(&access);
    }
  }
}

double CostModel::registersFor(Type* type, unsigned width) const {
  if (!type->isSized()) return 1;
  double bits = static_cast<double>(shapes.function().getDataLayout().getTypeSizeInBits(type));
  if (type->isIntOrIntVectorTy(1) && !unit.hasMaskRegisters) bits *= 32;
  return std::ceil(bits * width / unit.registerBits);
}

double CostModel::registersFor(const Value* value, unsigned width) const {
  if (width > 1 && shapes(value).needsVector()) return registersFor(value->getType(), width);
  Type* type = value->getType();
  return type->isVectorTy() || type->isFloatingPointTy() ? registersFor(type, 1) : 0;
}

bool CostModel::crowdsCache(const Instruction& access, unsigned width) const {
  if (!lineWalks.contains(&access)) return false;
  Shape address = shapes(getLoadStorePointerOperand(&access));
  bool mayCollide = !address.isAffine() || address.stride % table.collidingStride == 0;
  return width > (mayCollide ? table.mostCollidingWalks : table.mostLineWalks);
}

double CostModel::accessCost(const Instruction& access, unsigned width) const {
  Type* type = getLoadStoreType(&access);
  bool isLoad = isa<LoadInst>(access);
  double each = isLoad ? table.load : table.store;
  double single = each * registersFor(type, 1);
  double newLine = columnWalks.contains(&access) ? table.cacheLine : 0;
  if (width == 1) return single + newLine;
  double registers = registersFor(type, width);
  Access kind = classifyAccess(access, shapes);
  double test = kind.guessed ? table.guessTest : 0;
  switch (kind.pattern) {
  case AccessPattern::Uniform: return single + test;
  case AccessPattern::Consecutive: return registers * each + newLine + test;
  case AccessPattern::Reversed: return registers * (each + table.shuffle) + newLine + test;
  case AccessPattern::Interleaved:
    return registers * table.interleaving * (each + table.shuffle) + newLine + test;
  case AccessPattern::Serial: return width * (single + table.laneTurnOfAccess + newLine);
  default: break;
  }
  bool isMasked = !shapes.control().stepOf(access.getParent()).hasAllLanes;
  const Loop* loop = shapes.loops().getLoopFor(access.getParent());
  bool isSlow = (isMasked && !(unit.masksEveryAccess() && unit.hasGather)) || streamLoops.contains(loop) ||
                rowVectorEntries.contains(loop) || crowdsCache(access, width) ||
                (loop && kind.pattern == AccessPattern::Gather && shapes.control().diverges(loop));
  bool isInstruction = unit.prefersInstruction(access, kind.pattern);
  double lane = isInstruction
                    ? (isLoad ? table.gatherLane : table.scatterLane)
                    : table.separateLane + (kind.pattern == AccessPattern::Gather ? table.laneIndex : 0);
  return width *
         (single + lane +
          (isSlow ? table.slowLane * (1 + (componentCount(type) - 1) * table.slowComponent) : 0) + newLine);
}

double CostModel::callCost(const CallInst& call, unsigned width) const {
  Function& routine = *call.getCalledFunction();
  if (!call.getType()->isVoidTy() && shapes(&call).isUniform()) width = 1;
  Scope scope = lowering.optimiser.scopeOfCall(call, shapes);
  auto [known, isNew] = lowering.routineCosts.try_emplace({&routine, scope, width});
  if (isNew)
    known->second = CostModel(lowering.optimiser.shapes(routine, scope), lowering).total(width) * width;
  double cost = table.atomicOrCall + known->second;
  for (const Value* argument : drop_begin(call.args(), indexOf(Param::FirstArgument)))
    cost += table.store * registersFor(argument, width);
  return cost;
}

double CostModel::instructionCost(const Instruction& instruction, unsigned width) const {
  if (isa<LoadInst, StoreInst>(instruction)) return accessCost(instruction, width);
  if (isa<AllocaInst, BitCastInst, FreezeInst, AddrSpaceCastInst, ExtractValueInst>(instruction) ||
      isBarrier(instruction) || onlyFormsAddresses(instruction))
    return 0;
  const ControlPlan& plan = shapes.control();
  const BasicBlock* block = instruction.getParent();
  if (instruction.isTerminator()) {
    if (!branchCondition(*block)) return 0;
    if (!plan.diverges(block)) return table.branch;
    if (width > 1)
      return table.maskTest + 2 * table.vector * registersFor(branchCondition(*block)->getType(), width);
    // Work-items that go different ways defeat the branch predictor some of the time.
    bool isPredictable =
        instruction.hasMetadata(LLVMContext::MD_prof) || isGuard(branchCondition(*block), shapes);
    return isPredictable ? table.branch : table.branch + table.mispredictedShare * table.misprediction;
  }
  if (const auto* phi = dyn_cast<PHINode>(&instruction))
    return width > 1 && plan.stepOf(block).joins ? table.vector * registersFor(phi->getType(), width) : 0;

  if (calledRoutine(instruction)) return callCost(cast<CallInst>(instruction), width);
  if (crossLaneKind(instruction) != CrossLane::None) return 2 * table.shuffle;
  if (readsClock(instruction)) return table.atomicOrCall;
  if (isBoundsCheck(instruction)) return table.maskTest;
  if (isStampCheck(instruction))
    return width == 1 || stampFormOf(cast<CallInst>(instruction), shapes) == StampForm::ByLane
               ? width * table.stampCall
               : table.stampOperations * table.vector *
                     registersFor(Type::getInt32Ty(block->getContext()), width);
  bool isOpaqueCall = isa<CallInst>(instruction) && !isImportedMath(instruction) &&
                      !isDotProduct(instruction) &&
                      !isTriviallyVectorizable(cast<CallInst>(instruction).getIntrinsicID());
  if (isOpaqueCall || instruction.isAtomic()) {
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    double each =
        update && update->getPointerAddressSpace() == LocalSpace ? table.localAtomic : table.atomicOrCall;
    bool isFolded = update && shapes(update->getPointerOperand()).isUniform();
    return width == 1 ? each : isFolded ? each + table.foldedAtomic : width * (each + table.laneTurn);
  }

  Shape shape = shapes(&instruction);
  unsigned lanes = shape.kind > Shape::Affine ? width : 1;
  Type* type = operationType(instruction);
  double registers = registersFor(type, lanes);
  if (lanes > 1 && instruction.isIntDivRem() && type->getScalarSizeInBits() == 64)
    registers = lanes * registersFor(type, 1);
  if (std::optional<double> slow = slowOperationCost(instruction, table)) return *slow * registers;
  if (lanes > 1 && hasSubscript(instruction)) {
    // Each component is taken out, and chosen by a comparison.
    Type* vector = instruction.getOperand(0)->getType();
    return componentCount(vector) * (table.shuffle + 2 * table.vector) *
           registersFor(vector->getScalarType(), lanes);
  }
  if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
    return (lanes > 1 ? table.shuffle : table.vector) * registers;
  if (shape.guessed && width > 1 && !isLinear(instruction, shapes))
    return table.guessOperations * table.scalar;
  if (lanes == 1 && type->isIntegerTy()) return table.scalar;
  if (unit.hasMaskRegisters && foldsIntoTernaryLogic(instruction)) return 0;
  return (type->isIntOrIntVectorTy() ? table.integerVector : table.vector) * registers;
}

double CostModel::spillCost(const Loop& loop, unsigned width, double forwardedShare) const {
  // The peak number of registers that the loop's own values hold, taking its blocks as one straight line.
  // Values from outside are left out: they can be operands in memory.
  const ControlPlan& plan = shapes.control();
  ArrayRef<ControlPlan::Step> steps = plan.steps().slice(plan.indexOf(loop.getHeader()), loop.getNumBlocks());
  double typical = frequencies[plan.indexOf(loop.getHeader())];
  DenseSet<const Value*> live;
  double held = 0;
  double peak = 0;
  auto use = [&](const Value* value) {
    const auto* definition = dyn_cast<Instruction>(value);
    if (definition && loop.contains(definition) && !onlyFormsAddresses(*definition) &&
        live.insert(value).second)
      held += registersFor(value, width);
  };
  for (const PHINode& phi : loop.getHeader()->phis()) use(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  double carried = held;
  for (const ControlPlan::Step& step : reverse(steps)) {
    if (frequencies[plan.indexOf(step.block)] < table.rareShare * typical) continue;
    for (const Instruction& instruction : reverse(*step.block)) {
      if (isa<PHINode>(instruction) && step.block == loop.getHeader()) break;
      if (live.erase(&instruction)) held -= registersFor(&instruction, width);
      for (const Value* operand : instruction.operands()) use(operand);
      peak = std::max(peak, held);
    }
  }
  double needed = carried + table.liveTemporaries * (peak - carried) + table.scratchRegisters;
  return std::max(0.0, needed - unit.registerCount) * (table.load + table.store) +
         std::max(0.0, carried + table.scratchRegisters - unit.registerCount) * table.storeForwarding *
             forwardedShare;
}

double CostModel::chainLatency(const Loop& loop, unsigned width) const {
  const ControlPlan& plan = shapes.control();
  ArrayRef<ControlPlan::Step> steps = plan.steps().slice(plan.indexOf(loop.getHeader()), loop.getNumBlocks());
  double typical = frequencies[plan.indexOf(loop.getHeader())];
  DenseMap<const Value*, double> ready;
  for (const PHINode& phi : loop.getHeader()->phis())
    if (shapes(&phi).needsVector()) ready[&phi] = 0;
  for (const ControlPlan::Step& step : steps) {
    if (frequencies[plan.indexOf(step.block)] < table.rareShare * typical) continue;
    for (const Instruction& instruction : *step.block) {
      if (ready.contains(&instruction)) continue;
      std::optional<double> start;
      for (const Value* operand : instruction.operands())
        if (auto found = ready.find(operand); found != ready.end())
          start = std::max(start.value_or(0), found->second);
      if (start) ready[&instruction] = *start + latencyOf(instruction, table, width);
    }
  }
  double longest = width > 1 && plan.diverges(&loop) ? table.divergentTurnLatency : 1;
  for (const PHINode& phi : loop.getHeader()->phis())
    longest = std::max(longest, ready.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch())));
  return longest;
}

double CostModel::pathLatency(const Loop* loop, unsigned width) const {
  const ControlPlan& plan = shapes.control();
  double typical = loop ? frequencies[plan.indexOf(loop->getHeader())] : 1;
  DenseMap<const Value*, double> ready;
  double longest = 0;
  double divider = 0;
  for (auto [step, frequency] : zip(plan.steps(), frequencies)) {
    if (!step.block || shapes.loops().getLoopFor(step.block) != loop || frequency < table.rareShare * typical)
      continue;
    for (const Instruction& instruction : *step.block) {
      if (!shapes(&instruction).needsVector()) continue;
      if (isSquareRoot(instruction) || instruction.getOpcode() == Instruction::FDiv)
        divider += *slowOperationCost(instruction, table);
      double start = 0;
      for (const Value* operand : instruction.operands()) start = std::max(start, ready.lookup(operand));
      longest = std::max(longest, ready[&instruction] = start + std::min(latencyOf(instruction, table, width),
                                                                         table.floatLatency));
    }
  }
  return divider > table.dividerBound * table.vector * ready.size() ? 0 : longest;
}

std::vector<double> CostModel::vectorFrequencies(unsigned width) const {
  if (width == 1) return frequencies;
  // A vector runs a block if any lane does, and a divergent loop for as long as its slowest lane.
  const ControlPlan& plan = shapes.control();
  std::vector<double> scales(frequencies.size(), 1);
  std::vector<double> result(frequencies.size());
  for (auto [index, step] : enumerate(plan.steps())) {
    if (!step.block) continue;
    scales[index] = scales[step.anchor];
    if (plan.headsDivergentLoop(step.block))
      scales[index] *= 1 + table.slowestLane * std::log2(width);
    else if (!step.keepsLanes && frequencies[index] > 0)
      scales[index] *=
          std::clamp<double>(frequencies[step.anchor] / frequencies[index], 1, table.mostMaskedRuns);
    scales[index] = std::min<double>(scales[index], width);
    result[index] = frequencies[index] * scales[index];
  }
  return result;
}

double CostModel::total(unsigned width) const {
  const ControlPlan& plan = shapes.control();
  std::vector<double> runs = vectorFrequencies(width);
  DenseMap<const Loop*, double> costs;
  costs[nullptr] = table.itemLoop;
  for (auto [index, step] : enumerate(plan.steps())) {
    if (!step.block) continue;
    double& cost = costs[shapes.loops().getLoopFor(step.block)];
    for (const Instruction& instruction : *step.block)
      cost += runs[index] * instructionCost(instruction, width);
  }
  double sum = costs[nullptr] + table.exposedLatency * pathLatency(nullptr, width);
  for (const Loop* loop : shapes.loops().getLoopsInPreorder()) {
    double cost = costs[loop];
    double iterations = runs[plan.indexOf(loop->getHeader())];
    if (loop->isInnermost() && iterations > 0) {
      double operations = cost / iterations / table.vector;
      double path = pathLatency(loop, width);
      // In a long iteration, waits no longer add to the other work: the longer of the two counts.
      double share = width > 1 ? std::min(table.window / operations, 1.0) : 1;
      cost = std::max(
          {cost + iterations * (spillCost(*loop, width, share) + share * table.exposedLatency * path),
           iterations * chainLatency(*loop, width), iterations * path * (1 - share)});
    }
    if (auto found = rowVectorEntries.find(loop); width == 1 && found != rowVectorEntries.end())
      cost = cost / table.rowVectorGain + found->second * table.rowVectorEntry;
    sum += cost;
  }
  return sum / width;
}

double CostModel::memory(unsigned width) const {
  double sum = 0;
  for (auto [step, frequency] : zip(shapes.control().steps(), frequencies))
    if (step.block)
      for (const Instruction& instruction : *step.block)
        if (isa<LoadInst, StoreInst>(instruction) &&
            !shapes(getLoadStorePointerOperand(&instruction)).isUniform())
          sum += frequency * accessCost(instruction, width);
  return sum / width;
}

double CostModel::shareOfMemory(unsigned width, function_ref<bool(const Instruction&)> counts) const {
  double part = 0;
  double whole = 0;
  for (auto [step, frequency] : zip(shapes.control().steps(), frequencies)) {
    if (!step.block) continue;
    for (const Instruction& instruction : *step.block) {
      if (!isa<LoadInst, StoreInst>(instruction)) continue;
      double cost = frequency * accessCost(instruction, width);
      whole += cost;
      if (counts(instruction)) part += cost;
    }
  }
  return whole == 0 ? 0 : part / whole;
}

unsigned CostModel::nativeWidth() const {
  const DataLayout& layout = shapes.function().getDataLayout();
  std::map<uint64_t, double> weights;
  for (auto [step, frequency] : zip(shapes.control().steps(), frequencies)) {
    if (!step.block) continue;
    for (const Instruction& instruction : *step.block) {
      const Value* value = isa<StoreInst>(instruction) ? instruction.getOperand(0) : &instruction;
      Type* type = value->getType();
      bool varies = isa<StoreInst>(instruction) || shapes(value).kind > Shape::Affine;
      if (varies && type->isSingleValueType() && !type->isIntOrIntVectorTy(1) &&
          !onlyFormsAddresses(instruction))
        weights[PowerOf2Ceil(layout.getTypeSizeInBits(type))] += frequency;
    }
  }
  auto heaviest = max_element(weights, less_second());
  uint64_t bits = heaviest == weights.end() ? 32 : std::max<uint64_t>(heaviest->first, 16);
  return std::max<uint64_t>(unit.registerBits / bits, 1);
}

} // namespace weft::compiler
