#include "compiler/schedule/choose_widths.h"

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/routines.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/pipeline/normalise.h"
#include "compiler/schedule/explain_region.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// A wider vector means more code and longer tails, so it has to be at least this much faster.
constexpr double worthWidening = 0.9;
/// Where vectors gain less than this, gathers or divergence decide, and the model errs most about those. Rows
/// that turn out short would also lose all of the gain and more.
constexpr double worthVectorising = 0.6;
constexpr unsigned mostRegistersPerValue = 8;
/// Successive vectors of straight code overlap anyway.
constexpr unsigned mostRegistersWithoutLoops = 4;
/// Bodies are kept to about this many machine instructions by giving each value fewer registers.
constexpr unsigned largestBody = 1500;
/// Or to this many, in a masked body alone, where each doubling gains as much as it does in a long chain.
constexpr unsigned largestChainedBody = 4000;
constexpr double worthEnlarging = 0.85;
/// A larger region has a masked body only: a second copy would double its build time and gain little.
constexpr unsigned largestCopiedRegion = 1500;
/// So has one that is short but grows as large, since each of its accesses becomes one for each lane.
constexpr unsigned mostCopiedLaneAccesses = 512;

/// Whether the region does nothing but advance the group's state.
bool isSameForAll(const Function& region) {
  if (any_of(seq(dimensionCount), [&](unsigned dimension) { return usesDimension(region, dimension); }))
    return false;
  return paramOf(region, Param::Item)->use_empty() &&
         all_of(instructions(region), [&](const Instruction& instruction) {
           const auto* store = dyn_cast<StoreInst>(&instruction);
           return store ? getUnderlyingObject(store->getPointerOperand()) == paramOf(region, Param::StateOut)
                        : !instruction.mayHaveSideEffects();
         });
}

/// The loads and stores that vector code writes out once for each lane.
unsigned accessesByLane(const ShapeAnalysis& shapes, const VectorUnit& unit) {
  return count_if(instructions(shapes.function()), [&](const Instruction& access) {
    if (!isa<LoadInst, StoreInst>(access)) return false;
    AccessPattern pattern = classifyAccess(access, shapes).pattern;
    return (pattern == AccessPattern::Strided || pattern == AccessPattern::Gather) &&
           !unit.prefersInstruction(access, pattern);
  });
}

/// Groups of two dimensions are often eight wide, and then the masked body does all the work.
unsigned maskedWidthFor(const WidthChoice& choice, const Kernel& kernel) {
  const Schedule& rows = kernel.schedule;
  bool mayBeNarrow = rows.isTiled && !rows.fusesGroups && !kernel.localSize[rows.dimension] &&
                     !kernel.subGroupWidth && !kernel.forcedWidth;
  return mayBeNarrow ? std::min(choice.nativeWidth, abi::narrowGroup) : choice.nativeWidth;
}

/// Kernels that are written for CPUs give each work-item a block of its own to loop over, and come in groups
/// of one. A vector with one active lane takes several times as long over that as scalar code.
bool mayComeAlone(const ShapeAnalysis& shapes, const Kernel& kernel, Lowering& lowering, unsigned width) {
  if (kernel.schedule.fusesGroups || kernel.schedule.isTiled || kernel.localSize[0] || kernel.fixedWidth() ||
      all_of(shapes.loops(), std::mem_fn(&Loop::isInnermost)))
    return false;
  return CostModel(shapes, lowering).shareOfMemory(width, [&](const Instruction& access) {
    return classifyAccess(access, shapes).pattern >= AccessPattern::Strided;
  }) >= 0.5;
}

struct Verdict {
  RegionSchedule schedule;
  std::string reason;
  Cause cause = Cause::None;
  /// The analysis from which the code will be made, if there is one.
  const ShapeAnalysis* shapes = nullptr;
};

Verdict judge(Function& region, const Kernel& kernel, Lowering& lowering) {
  if (!kernel.schedule.fusesGroups && isSameForAll(region))
    return {{.runsOnce = true}, "runs once for the group"};
  if (kernel.subGroupWidth == 1) return {{}, "scalar, as a sub-group is one work-item", Cause::SpinWait};
  if (kernel.fixedWidth() == 1)
    return {{},
            kernel.forcedWidth ? "scalar, as vectorisation is turned off" : "scalar, as the schedule asks",
            Cause::TurnedOff};
  normalise(region, lowering.optimiser);
  bool isLarge = sizeWithRoutines(region) > largestCopiedRegion;
  const ShapeAnalysis& shapes = lowering.optimiser.shapes(region, {kernel.schedule.dimension, !isLarge});
  if (const Instruction* wait = kernel.subGroupWidth ? nullptr : findSpinWait(shapes.loops()))
    return {{},
            formatv("scalar, as a loop may wait for another work-item (line {0})", placeOf(*wait).line),
            Cause::SpinWait,
            &shapes};
  WidthChoice choice = chooseWidth(shapes, kernel, lowering);
  if (choice.width == 1)
    return {{},
            formatv("scalar, by cost: {0:f1} cycles for a work-item, against {1:f1} at {2} lanes",
                    choice.scalarCost, CostModel(shapes, lowering).total(choice.nativeWidth),
                    choice.nativeWidth),
            Cause::ScalarByCost,
            &shapes};
  std::string reason =
      formatv("vectorised, {0} lanes: {1:f1} cycles for a work-item, against {2:f1} in scalar code",
              choice.width, choice.cost, choice.scalarCost);
  bool isLone = !isLarge && mayComeAlone(shapes, kernel, lowering, choice.width);
  if (isLone) reason += "; a lone work-item runs scalar code";
  if (!isLarge && !choice.isEnlarged &&
      accessesByLane(shapes, lowering.unit) * choice.nativeWidth <= mostCopiedLaneAccesses)
    return {{.width = choice.width, .maskedWidth = maskedWidthFor(choice, kernel), .runsLoneItems = isLone},
            reason,
            Cause::None,
            &shapes};
  return {{.width = 0, .maskedWidth = choice.width, .runsLoneItems = isLone},
          reason,
          Cause::None,
          &lowering.optimiser.shapes(region, {kernel.schedule.dimension, false})};
}

void explain(const Verdict& verdict, const Kernel& kernel, unsigned number, Lowering& lowering) {
  const Region& region = kernel.regions[number];
  unsigned dimension = kernel.schedule.dimension;
  Decisions& decisions = lowering.decisions;
  Place start = placeOf(DebugLoc(region.start));
  const RegionSchedule& schedule = verdict.schedule;
  decisions.remark("region " + std::to_string(number), start, verdict.reason);
  decisions.kernel().regions.push_back(
      {number, start, schedule.width, schedule.maskedWidth, dimension, verdict.reason, verdict.cause});
  // Asking for a report must not change the code.
  std::optional<NormalCopy> copy;
  const ShapeAnalysis& shapes =
      verdict.shapes ? *verdict.shapes
                     : lowering.optimiser.shapes(*copy.emplace(*region.function, lowering.optimiser).function,
                                                 {dimension, true});
  CostModel costs(shapes, lowering);
  explainRegion(kernel, shapes, number, std::max(schedule.width, schedule.maskedWidth), lowering);
  // Below the gathers and the divergence that tip the costs, since those are what users can change.
  double cycles = verdict.cause == Cause::ScalarByCost ? 0 : costs.total(1);
  if (verdict.cause != Cause::None)
    decisions.add(
        Problem{start, verdict.cause, formatv("region {0} is {1}", number, verdict.reason), cycles});
}

} // namespace

WidthChoice chooseWidth(const ShapeAnalysis& shapes, const Kernel& kernel, Lowering& lowering) {
  CostModel costs(shapes, lowering);
  unsigned widestRow = kernel.schedule.widestRow;
  unsigned native = std::clamp(costs.nativeWidth(), 2U, std::max(widestRow, 2U));
  WidthChoice choice{1, native, costs.total(1), costs.total(1)};
  if (kernel.subGroupWidth) native = kernel.subGroupWidth;
  if (unsigned forcedWidth = kernel.fixedWidth())
    return {forcedWidth, std::min(native, forcedWidth), costs.total(forcedWidth), choice.scalarCost};
  uint64_t size = sizeWithRoutines(shapes.function());
  auto widestWithin = [&](unsigned body) {
    unsigned registers = std::clamp<unsigned>(
        body / size, 1, shapes.loops().empty() ? mostRegistersWithoutLoops : mostRegistersPerValue);
    return std::min(widestRow,
                    registers * std::max(native, registers > 1 ? lowering.unit.registerBits / 32 : 1));
  };
  unsigned usual = widestWithin(largestBody);
  unsigned widest = shapes.loops().empty() ? usual : widestWithin(largestChainedBody);
  for (unsigned width = native; width <= widest; width *= 2) {
    if (width > usual && width != 2 * choice.width) break;
    double cost = costs.total(width);
    if (cost >= (choice.width == 1 ? worthVectorising
                 : width > usual   ? worthEnlarging
                                   : worthWidening) *
                    choice.cost)
      continue;
    choice.isEnlarged = width > usual;
    choice.width = width;
    choice.cost = cost;
  }
  return choice;
}

void chooseWidths(Kernel& kernel, Lowering& lowering) {
  for (auto [number, region] : enumerate(kernel.regions)) {
    Verdict verdict = judge(*region.function, kernel, lowering);
    region.schedule = verdict.schedule;
    if (lowering.decisions.isDetailed()) explain(verdict, kernel, number, lowering);
  }
}

} // namespace weft::compiler
