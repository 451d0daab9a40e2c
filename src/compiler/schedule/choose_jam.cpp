#include "compiler/schedule/choose_jam.h"

#include "compiler/analysis/jam.h"
#include "compiler/schedule/costs.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A third body lengthens the build, so the rows must have this share of their accesses in common.
constexpr double worthJamming = 0.5;
/// The sums of a tile take this share of the registers. Its operands need the rest.
constexpr double tileShare = 0.5;
constexpr unsigned usualRows = 4;
/// In instructions, before vectors multiply them.
constexpr unsigned largestJammedRegion = 2400;

/// The bits that one work-item of one row carries around the loop that carries most.
uint64_t carriedBits(const ShapeAnalysis& along) {
  uint64_t most = 0;
  for (const Loop* loop : along.loops().getLoopsInPreorder()) {
    uint64_t bits = 0;
    for (const PHINode& phi : loop->getHeader()->phis())
      if (along(&phi).needsVector()) bits += phi.getDataLayout().getTypeSizeInBits(phi.getType());
    most = std::max(most, bits);
  }
  return most;
}

} // namespace

std::optional<double> sharedByRows(const Region& region, const Kernel& kernel, Lowering& lowering) {
  const Schedule& schedule = kernel.schedule;
  Function& function = *region.function;
  unsigned next = schedule.nextDimension();
  if (region.schedule.width < 2 || kernel.order != ItemOrder::Any || !usesDimension(function, next) ||
      (schedule.fusesGroups ? usesGroups(function, next) : kernel.localSize[next] == 1))
    return {};
  const ShapeAnalysis& along = lowering.optimiser.shapes(function, {schedule.dimension, true});
  if (along.loops().empty()) return {};
  const ShapeAnalysis& across = lowering.optimiser.shapes(function, {next, true});
  if (!canJam(along, across)) return {};
  return CostModel(along, lowering).shareOfMemory(region.schedule.width, [&](const Instruction& access) {
    return isSharedByRows(access, along, across);
  });
}

void chooseJam(Kernel& kernel, Lowering& lowering) {
  const image::ScheduleChoice& choice = lowering.options.schedule;
  bool givesWayToVariant =
      kernel.code.tuning.gainsFromDistinctBuffers && !lowering.options.variant.distinctBuffers;
  if (choice.rows == 1 || (!choice.rows && givesWayToVariant)) return;
  for (Region& region : kernel.regions) {
    unsigned rows = choice.rows ? choice.rows : usualRows;
    if (rows * region.function->getInstructionCount() > largestJammedRegion) continue;
    std::optional<double> shared = sharedByRows(region, kernel, lowering);
    if (!shared) continue;
    uint64_t bits =
        carriedBits(lowering.optimiser.shapes(*region.function, {kernel.schedule.dimension, true}));
    auto fits = [&](unsigned width) {
      return static_cast<double>(bits * rows * width) <=
             tileShare * lowering.unit.registerBits * lowering.unit.registerCount;
    };
    unsigned width = region.schedule.width;
    while (!kernel.fixedWidth() && width > region.schedule.maskedWidth && !fits(width)) width /= 2;
    // Sums that stay in memory gain nothing.
    if (!choice.rows && (*shared < worthJamming || bits == 0 || !fits(width) || kernel.forcedWidth)) continue;
    region.schedule.rows = rows;
    region.schedule.jammedWidth = width;
    lowering.decisions.record("rows", DebugLoc(region.start),
                              "jammed: " + Twine(rows) + " rows of " + Twine(width) +
                                  " lanes share their loads");
  }
}

} // namespace weft::compiler
