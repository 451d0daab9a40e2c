#include "compiler/schedule/explain_region.h"

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/column_walks.h"
#include "compiler/analysis/explain_access.h"
#include "compiler/analysis/item_function.h"
#include "compiler/analysis/routines.h"
#include "compiler/common/primitives.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::compiler {
namespace {

/// A divergent branch is a problem only if this many cycles hang from it.
constexpr double leastDivergentCycles = 2;

/// It has analyses of its own, since what those of the pipeline have been asked can change their answers.
class Walks {
public:
  explicit Walks(const ShapeAnalysis& shapes)
      : loops(shapes.loops()), library(shapes.function().getParent()->getTargetTriple()), known(library),
        assumptions(shapes.function()),
        evolution(shapes.function(), known, assumptions, shapes.dominators(), shapes.loops()) {}

  AccessReport::Walk of(Instruction& access) {
    const Loop* loop = loops.getLoopFor(access.getParent());
    if (!loop || getLoadStoreAddressSpace(&access) != GlobalSpace) return AccessReport::Walk::Unknown;
    if (!walksColumn(access, *loop, evolution)) return AccessReport::Walk::Row;
    bool isRegular =
        SCEVExprContains(evolution.getSCEV(getLoadStorePointerOperand(&access)), [&](const SCEV* part) {
          return isa<SCEVAddRecExpr>(part) && cast<SCEVAddRecExpr>(part)->getLoop() == loop;
        });
    return isRegular ? AccessReport::Walk::Column : AccessReport::Walk::Unknown;
  }

private:
  const LoopInfo& loops;
  TargetLibraryInfoImpl library;
  TargetLibraryInfo known;
  AssumptionCache assumptions;
  ScalarEvolution evolution;
};

class Explainer {
public:
  Explainer(const Kernel& kernel, const ShapeAnalysis& shapes, const CostModel& costs, unsigned number,
            unsigned width, double calls, Decisions& decisions)
      : kernel(kernel), shapes(shapes), plan(shapes.control()), costs(costs), number(number), width(width),
        decisions(decisions), runs(costs.vectorFrequencies(width)), below(runs.size()) {
    for (double& count : runs) count *= calls;
    for (unsigned index = runs.size(); index-- > 1;) {
      const ControlPlan::Step& step = plan.steps()[index];
      if (!step.block) continue;
      for (const Instruction& instruction : *step.block) below[index] += cyclesOf(instruction);
      below[step.anchor] += below[index];
    }
  }

  void run() {
    for (const ControlPlan::Step& step : plan.steps()) {
      if (step.endOf && width > 1 && plan.diverges(step.endOf)) explainLoop(*step.endOf);
      if (!step.block) continue;
      for (Instruction& instruction : *step.block) {
        Place place = placeOf(instruction.getDebugLoc());
        decisions.kernel().lineCycles[{place.file, place.line}] += cyclesOf(instruction);
        if (isReportedAccess(instruction))
          explainMemory(instruction);
        else
          explainOperation(instruction);
      }
      if (width > 1) explainBranch(*step.block);
    }
  }

  double runsOf(const Instruction& instruction) const { return runs[plan.indexOf(instruction.getParent())]; }

private:
  double cyclesOf(const Instruction& instruction) const {
    return runsOf(instruction) * costs.instructionCost(instruction, width) / width;
  }

  void complain(const Instruction& instruction, Cause cause, const Twine& text) {
    decisions.add(Problem{placeOf(instruction), cause, text.str(), cyclesOf(instruction)});
  }

  /// A store to another buffer that keeps an access in a loop from moving out of it.
  const Instruction* findPinningAccess(const Instruction& access) const {
    const Loop* loop = shapes.loops().getLoopFor(access.getParent());
    const Value* address = getLoadStorePointerOperand(&access);
    if (!loop || !loop->isLoopInvariant(address) || getLoadStoreAddressSpace(&access) != GlobalSpace)
      return nullptr;
    auto openArgument = [](const Value* pointer) {
      const auto* argument = dyn_cast<Argument>(getUnderlyingObject(pointer));
      return argument && !argument->hasNoAliasAttr() ? argument : nullptr;
    };
    const Argument* own = openArgument(address);
    for (const BasicBlock* block : loop->blocks())
      for (const Instruction& other : *block)
        if (own && isReportedAccess(other) && getLoadStoreAddressSpace(&other) == GlobalSpace &&
            (isa<StoreInst>(other) || isa<StoreInst>(access)))
          if (const Argument* theirs = openArgument(getLoadStorePointerOperand(&other));
              theirs && theirs != own)
            return &other;
    return nullptr;
  }

  /// Whether the kernel only reads that buffer, and waits for nothing.
  bool isOfUnsharedArgument(const Instruction& access) const {
    const auto* argument = dyn_cast<Argument>(getUnderlyingObject(getLoadStorePointerOperand(&access)));
    return argument && !kernel.needsOrder && !isRoutine(*argument->getParent()) &&
           is_contained(kernel.code.tuning.readArguments,
                        argument->getArgNo() - indexOf(Param::FirstArgument));
  }

  void explainMemory(Instruction& instruction) {
    Access access = classifyAccess(instruction, shapes);
    AccessReport report = explainAccess(instruction, shapes);
    report.region = number;
    report.walk = walks.of(instruction);
    if (width == 1) {
      if (report.pattern != "uniform") report.reason += "; the region is scalar";
    } else {
      decisions.remark(report.kind, placeOf(instruction.getDebugLoc()), describe(access));
      widen(access, report);
    }
    if (const Instruction* other = report.cause == Cause::None ? findPinningAccess(instruction) : nullptr) {
      report.cause = Cause::Aliasing;
      report.reason = formatv("repeated in every iteration, by possible aliasing with '{0}' at line {1}",
                              bufferOf(getLoadStorePointerOperand(other)), placeOf(*other).line);
    }
    if (report.cause == Cause::Volatile && !isOfUnsharedArgument(instruction))
      report.cause = Cause::SharedVolatile;
    if (report.cause != Cause::None) {
      std::string name = report.buffer.empty() ? "" : " '" + report.buffer + "'";
      complain(instruction, report.cause, report.kind + name + ": " + report.reason);
    }
    decisions.add(std::move(report));
  }

  void widen(Access access, AccessReport& report) const {
    switch (access.pattern) {
    case AccessPattern::Interleaved:
      report.reason += "; made by wide loads and shuffles";
      if (report.cause == Cause::Stride) report.cause = Cause::None;
      [[fallthrough]];
    case AccessPattern::Consecutive:
    case AccessPattern::Reversed: report.bits *= width; break;
    case AccessPattern::Serial:
      if (report.cause != Cause::Volatile && report.cause != Cause::Atomic) {
        report.cause = Cause::OddType;
        report.reason = "vectors cannot hold this type, so it is accessed lane by lane";
      }
      break;
    default: break;
    }
    if (access.guessed) report.reason += "; a run-time test checks this for each vector";
  }

  void explainOperation(const Instruction& instruction) {
    auto isWidenedFloat = [](const Value* value) {
      return isa<FPExtInst>(value) && cast<FPExtInst>(value)->getSrcTy()->getScalarType()->isFloatTy();
    };
    if (isa<BinaryOperator, IntrinsicInst>(instruction) && any_of(instruction.operands(), isWidenedFloat) &&
        any_of(instruction.operands(), [](const Value* operand) { return match(operand, m_ConstantFP()); }) &&
        (!calleeName(instruction).starts_with("llvm.fma.") || instruction.hasMetadata(contractedTag)))
      complain(instruction, Cause::DoublePromotion,
               "a float meets a double constant, so the arithmetic is in double");
    if (width == 1) return;
    if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() == 64 &&
        shapes(&instruction).kind > Shape::Affine)
      complain(instruction, Cause::WideDivision, "the division runs lane by lane");
    if (StringRef name = calleeName(instruction); name.consume_front(primitive::importPrefix))
      complain(instruction, Cause::SerialCall, "'" + name + "' runs lane by lane");
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) &&
        (isa<AtomicCmpXchgInst>(instruction) || !shapes(instruction.getOperand(0)).isUniform()))
      complain(instruction, Cause::Atomic, "the update runs lane by lane");
  }

  void explainLoop(const Loop& loop) {
    constexpr double idleShare = 0.3;
    decisions.record("loop", loop.getStartLoc(), "runs until the last lane leaves");
    decisions.add(Problem{placeOf(loop.getStartLoc()), Cause::DivergentLoop,
                          "work-items leave the loop at different times, and a vector waits for its last",
                          idleShare * below[plan.indexOf(loop.getHeader())]});
  }

  void explainBranch(const BasicBlock& block) {
    const Value* condition = branchCondition(block);
    if (!condition || shapes(condition).isUniform()) return;
    const Instruction& branch = *block.getTerminator();
    decisions.record("branch", branch.getDebugLoc(),
                     plan.diverges(&block) ? "diverges, and runs under a mask"
                                           : "a guard, tested once for each vector");
    // Lanes mostly agree on a guard or a rare case, and a loop's exit has been reported with the loop.
    const Loop* loop = shapes.loops().getLoopFor(&block);
    if (!plan.diverges(&block) || isGuard(condition, shapes) || branch.hasMetadata(LLVMContext::MD_prof) ||
        (loop && loop->isLoopExiting(&block)))
      return;
    double masked = 0;
    for (const BasicBlock* side : successors(&block))
      if (side->getSinglePredecessor()) masked += below[plan.indexOf(side)];
    if (masked >= leastDivergentCycles)
      decisions.add(Problem{placeOf(branch), Cause::DivergentBranch,
                            "a vector runs each side that any of its work-items takes", masked / 2});
  }

  const Kernel& kernel;
  const ShapeAnalysis& shapes;
  Walks walks{shapes};
  const ControlPlan& plan;
  const CostModel& costs;
  unsigned number;
  unsigned width;
  Decisions& decisions;
  /// For each step: how often a vector runs it, and the cycles of all that hangs from it.
  std::vector<double> runs;
  std::vector<double> below;
};

} // namespace

void explainRegion(const Kernel& kernel, const ShapeAnalysis& region, unsigned number, unsigned width,
                   Lowering& lowering) {
  // How often a vector calls each routine, in each of its scopes.
  DenseMap<const Function*, std::map<Scope, double>> calls;
  auto explain = [&](const ShapeAnalysis& shapes, double count) {
    CostModel costs(shapes, lowering);
    Explainer explainer(kernel, shapes, costs, number, width, count, lowering.decisions);
    // The library's functions have no lines.
    if (&shapes == &region || shapes.function().getSubprogram()) explainer.run();
    for (const Instruction& call : instructions(shapes.function()))
      if (Function* routine = calledRoutine(call))
        calls[routine][lowering.optimiser.scopeOfCall(cast<CallInst>(call), shapes)] +=
            explainer.runsOf(call);
  };
  explain(region, 1);
  SmallVector<Function*> routines = routinesOf(&region.function());
  for (Function* routine : reverse(routines))
    for (const auto& [scope, count] : calls.lookup(routine))
      explain(lowering.optimiser.shapes(*routine, scope), count);
}

} // namespace weft::compiler
