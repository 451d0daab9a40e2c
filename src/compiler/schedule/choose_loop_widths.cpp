#include "compiler/schedule/choose_loop_widths.h"

#include "compiler/analysis/row_walks.h"
#include "compiler/pipeline/loop_iteration.h"
#include "compiler/pipeline/normalise.h"
#include "compiler/schedule/costs.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr double worthVectorisingLoop = 0.55;
/// A loop with fewer free operations gains nothing, and is not looked at closely.
constexpr unsigned fewestOperations = 6;
constexpr unsigned mostColumns = 32;

struct Estimate {
  unsigned width;
  /// Cycles for an iteration.
  double scalar;
  double vector;
};

/// A call of a maths function counts as enough.
unsigned operationsIn(const Loop& loop, const InstructionSet& ordered) {
  unsigned count = 0;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      if (!ordered.contains(&instruction))
        count += isImportedMath(instruction) ? fewestOperations : isa<BinaryOperator, CallInst>(instruction);
  return count;
}

Estimate estimate(const LoopSplit& split, unsigned trips, Lowering& lowering) {
  Optimiser& optimiser = lowering.optimiser;
  CostTable table = costTableFor(lowering.unit.family);
  Function* whole = outlineFreeWork(split, optimiser).function;
  Function* apart = copyWithoutVectors(*whole, optimiser);
  CostModel costs(optimiser.shapes(*apart, {0}), lowering);
  unsigned width = std::clamp(costs.nativeWidth(), 2U, std::max(bit_ceil(trips ? trips : stripLength), 2U));
  // Ordered work is bound by its chains, which the free work no longer hides.
  double ordered = split.ordered.empty() ? 0 : table.floatLatency + table.vector * split.ordered.size();
  if (!split.isAlwaysBusy) ordered /= 2;
  double columns = passedColumns(split);
  double idle = trips ? static_cast<double>(alignTo(trips, width)) / trips : 1;
  Estimate result{
      width, CostModel(optimiser.shapes(*whole, {0}), lowering).total(1) - columns * table.store + ordered,
      costs.total(width) * idle + columns * table.load + ordered};
  for (Function* copy : {whole, apart}) optimiser.erase(*copy);
  return result;
}

/// Whether the loop has got a width.
bool choose(Loop& loop, Lowering& lowering) {
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  bool isForced = lowering.options.schedule.loops == image::Switch::On;
  if (!loop.isInnermost() || (!isForced && operationsIn(loop, {}) < fewestOperations)) return false;
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(*loop.getHeader()->getParent());
  if (!isForced && suitsLlvmVectoriser(loop, evolution)) return false;
  std::optional<LoopSplit> split = splitLoop(loop, analyses);
  if (!split || passedColumns(*split) > mostColumns ||
      (!isForced && operationsIn(loop, split->ordered) < fewestOperations))
    return false;
  auto [width, scalar, vector] = estimate(*split, evolution.getSmallConstantTripCount(&loop), lowering);
  if (!isForced && vector >= worthVectorisingLoop * scalar) return false;
  addStringMetadataToLoop(&loop, loopWidthTag.str().c_str(), width);
  lowering.decisions.record(
      "loop", loop.getStartLoc(),
      formatv("{0} iterations in a vector{1}: {2:f1} cycles for each, against {3:f1} in scalar code", width,
              split->ordered.empty() ? "" : ", and what they carry in order", vector, scalar));
  return true;
}

} // namespace

void chooseLoopWidths(Kernel& kernel, Lowering& lowering) {
  image::ScheduleChoice choice = lowering.options.schedule;
  if (kernel.forcedWidth == 1 || choice.loops == image::Switch::Off || lowering.options.variant.isCounted)
    return;
  bool hasAny = false;
  for (const Region& region : kernel.regions) {
    if (!region.schedule.hasScalarBody() || isHuge(*region.function)) continue;
    for (Loop* loop :
         lowering.optimiser.analyses().getResult<LoopAnalysis>(*region.function).getLoopsInPreorder())
      hasAny |= choose(*loop, lowering);
  }
  choice.loops = image::Switch::Off;
  if (hasAny && lowering.options.wantsAlternatives && !kernel.code.hasRelaxedMaths)
    kernel.code.tuning.alternatives.push_back(choice);
}

} // namespace weft::compiler
