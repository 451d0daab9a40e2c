#include "compiler/schedule/propose_schedules.h"

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/variants.h"
#include "compiler/pipeline/normalise.h"
#include "compiler/schedule/choose_jam.h"
#include "compiler/schedule/costs.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using image::ScheduleChoice;
using image::Switch;

/// The model is off by up to this factor where gathers, caches or divergence decide.
constexpr double modelError = 4;
/// A choice that affects less than this share of the accesses is not worth a build.
constexpr double leastShare = 0.2;
constexpr unsigned fewLanes = 4;

/// Each proposal has a promise: the gain that it would bring if the model erred in its favour.
class Proposer {
public:
  Proposer(const Kernel& kernel, const Region& region, Lowering& lowering)
      : kernel(kernel), region(region), lowering(lowering),
        shapes(lowering.optimiser.shapes(*region.function, {kernel.schedule.dimension, true})),
        costs(shapes, lowering), width(std::max(region.schedule.width, region.schedule.maskedWidth)),
        native(std::max(costs.nativeWidth(), 2U)) {}

  std::vector<ScheduleChoice> run() {
    proposeWidths();
    proposeDimensions();
    if (width > 1) proposeAccesses();
    if (width > 1) proposeRows();
    sort(proposals, std::greater());
    std::vector<ScheduleChoice> choices;
    for (auto& [promise, choice] : proposals) choices.push_back(choice);
    return choices;
  }

private:
  template <class T>
  void propose(double promise, T ScheduleChoice::* member, std::type_identity_t<T> value) {
    ScheduleChoice choice = lowering.options.schedule;
    // Other choices mean nothing to scalar code, and a new dimension is a new start.
    if constexpr (std::same_as<T, uint32_t>)
      if ((member == &ScheduleChoice::width && value == 1) || member == &ScheduleChoice::along) choice = {};
    choice.*member = value;
    if (promise > 1) proposals.emplace_back(promise, choice);
  }

  double shareOfGathers() const {
    return costs.shareOfMemory(native, [&](const Instruction& access) {
      return classifyAccess(access, shapes).pattern >= AccessPattern::Strided;
    });
  }

  void proposeWidths() {
    double now = costs.total(width);
    if (width == 1) {
      propose(modelError * now / costs.total(native), &ScheduleChoice::width, native);
      // A few work-items side by side hide each other's latency, and their lines still fit in the cache
      // together.
      if (shareOfGathers() >= leastShare && !shapes.loops().empty())
        proposals.emplace_back(1.5, ScheduleChoice{.width = fewLanes, .gathers = Switch::Off});
      return;
    }
    bool diverges =
        any_of(shapes.function(), [&](const BasicBlock& block) { return shapes.control().diverges(&block); });
    double doubt = 1 + (modelError - 1) * std::max(shareOfGathers(), diverges ? 0.75 : 0);
    propose(doubt * now / costs.total(1), &ScheduleChoice::width, 1);
    // Without loops, the width changes little.
    double slack = shapes.loops().empty() ? 1.05 : 1.3;
    if (width < kernel.schedule.widestRow)
      propose(std::min(slack * now / costs.total(2 * width), 1.2), &ScheduleChoice::width, 2 * width);
    if (width > 4)
      propose(std::max(slack, doubt / 2) * now / costs.total(width / 2), &ScheduleChoice::width, width / 2);
  }

  void proposeDimensions() {
    if (kernel.order != ItemOrder::Any) return;
    const Schedule& schedule = kernel.schedule;
    Function& function = *region.function;
    for (unsigned other = 0; other < dimensionCount; ++other) {
      bool fuses = schedule.fusesGroups && !usesGroups(function, other);
      uint32_t length = (fuses ? kernel.globalSize : kernel.localSize)[other];
      if (other == schedule.dimension || !usesDimension(function, other) || (length && length < 4)) continue;
      CostModel turned(lowering.optimiser.shapes(function, {other, true}), lowering);
      propose(1.5 * costs.total(width) / turned.total(length ? std::min(native, bit_floor(length)) : native),
              &ScheduleChoice::along, other + 1);
    }
    uint32_t row = kernel.localSize[0];
    if (!schedule.fusesGroups && row && row < native && kernel.localSize[1] * kernel.localSize[2] > 1)
      propose(1 + 0.1 * native / row, &ScheduleChoice::flat, Switch::On);
  }

  void proposeAccesses() {
    const VectorUnit& unit = lowering.unit;
    for (bool isInstruction : {true, false}) {
      double gathered = costs.shareOfMemory(width, [&](const Instruction& access) {
        AccessPattern pattern = classifyAccess(access, shapes).pattern;
        return (pattern == AccessPattern::Strided || pattern == AccessPattern::Gather) &&
               unit.gathers(access) && unit.prefersInstruction(access, pattern) == isInstruction;
      });
      if (gathered >= leastShare)
        propose(1 + gathered / 2, &ScheduleChoice::gathers, image::switched(!isInstruction));
    }
    double walked =
        costs.shareOfMemory(width, [&](const Instruction& access) { return costs.isColumnWalk(access); });
    if (walked >= leastShare)
      propose(1 + walked / 2, &ScheduleChoice::prefetch, image::switched(!kernel.schedule.prefetches));
    if (walked >= leastShare && kernel.regions.size() == 1 && region.schedule.rows == 1 &&
        shapes.loops().getLoopsInPreorder().size() == 1)
      propose(1 + walked / 8, &ScheduleChoice::interchange, Switch::On);
    if (kernel.schedule.splitsVectors || kernel.hasShortVectors)
      propose(1.25, &ScheduleChoice::split, image::switched(!kernel.schedule.splitsVectors));
  }

  void proposeRows() {
    double shared = sharedByRows(region, kernel, lowering).value_or(0);
    if (shared < leastShare) return;
    unsigned rows = region.schedule.rows;
    if (rows < image::mostJammedRows) propose(1 + shared / 2, &ScheduleChoice::rows, std::max(2 * rows, 2U));
    if (rows > 1) propose(1.1, &ScheduleChoice::rows, rows / 2);
  }

  const Kernel& kernel;
  const Region& region;
  Lowering& lowering;
  const ShapeAnalysis& shapes;
  CostModel costs;
  unsigned width;
  unsigned native;
  SmallVector<std::pair<double, ScheduleChoice>> proposals;
};

} // namespace

void proposeSchedules(Kernel& kernel, Lowering& lowering) {
  if (!lowering.options.wantsAlternatives || kernel.forcedWidth || kernel.subGroupWidth ||
      kernel.needsOrder || kernel.code.hasRelaxedMaths ||
      any_of(kernel.regions, [](const Region& region) { return showsOrder(*region.function); }))
    return;
  // Asking must not change the code.
  std::optional<NormalCopy> copy;
  auto analysable = [&](Region region) {
    if (!region.schedule.maskedWidth)
      region.function = copy.emplace(*region.function, lowering.optimiser).function;
    return region;
  };
  const Region* costliest = nullptr;
  double most = 0;
  for (const Region& region : kernel.regions) {
    if (region.schedule.runsOnce) continue;
    CostModel costs(
        lowering.optimiser.shapes(*analysable(region).function, {kernel.schedule.dimension, true}), lowering);
    if (double cost = costs.total(std::max(region.schedule.width, region.schedule.maskedWidth));
        cost > most) {
      most = cost;
      costliest = &region;
    }
  }
  if (costliest) kernel.code.tuning.alternatives = Proposer(kernel, analysable(*costliest), lowering).run();
}

} // namespace weft::compiler
