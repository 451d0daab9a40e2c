#include "compiler/transform/vectorise/choose_vectors.h"

#include "compiler/analysis/spin_loops.h"
#include "compiler/transform/normalise.h"
#include "compiler/transform/vectorise/explain_region.h"
#include "compiler/transform/vectorise/merge_accesses.h"
#include "compiler/transform/vectorise/tile_row_walks.h"
#include "compiler/transform/vectorise/vectorise.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A wider vector means more code and longer tails, so it has to be at least this much faster.
constexpr double worthWidening = 0.9;
/// Another dimension than the first may turn out short, so its accesses have to be this much cheaper.
constexpr double worthTurning = 0.75;
constexpr unsigned mostRegistersPerValue = 8;
/// Successive vectors of straight code overlap anyway.
constexpr unsigned mostRegistersWithoutLoops = 4;
/// Bodies are kept to about this many machine instructions by giving each value fewer registers.
constexpr unsigned largestBody = 1500;
/// A larger region has a masked body only: a second copy would double its build time and gain little.
constexpr unsigned largestCopiedRegion = 1500;
/// So has one that is short but grows as large, since each of its accesses becomes one for each lane.
constexpr unsigned mostCopiedLaneAccesses = 512;
/// The rows that groups of unknown size are expected to have, in kernels of one dimension and of more.
constexpr unsigned usualRow = 32;
constexpr unsigned usualTileRow = 16;

bool hasShortVectors(Function& function) {
  return any_of(instructions(function), [](Instruction& value) { return value.getType()->isVectorTy(); });
}

/// LLVM 22 never finishes selecting AVX-512 instructions for some wide forms of such shuffles.
bool padsByteTriples(Function& function) {
  return any_of(instructions(function), [](Instruction& shuffle) {
    return isa<ShuffleVectorInst>(shuffle) && shuffle.getType()->getScalarSizeInBits() < 32 &&
           cast<FixedVectorType>(shuffle.getOperand(0)->getType())->getNumElements() == 3;
  });
}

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
    return (pattern == AccessPattern::Strided || pattern == AccessPattern::Gather) && !unit.gathers(access);
  });
}

} // namespace

RowLayout VectorChooser::chooseRows(ItemKernel& kernel) {
  normalise(*kernel.function, optimiser);
  Function& function = *kernel.function;
  subGroupWidth = kernel.subGroupWidth;
  if (subGroupWidth) forcedWidth = subGroupWidth;
  rows.dimension = forcedWidth == 1 || kernel.order != ItemOrder::Any ? 0 : chooseDimension(kernel);
  rows.fusesGroups = kernel.sharesNothing() && !usesGroups(function, rows.dimension);
  bool isTiled = count_if(seq(dimensionCount),
                          [&](unsigned dimension) { return usesDimension(function, dimension); }) > 1;
  uint32_t knownRow = kernel.localSize[rows.dimension];
  widestRow = rows.fusesGroups ? maxLanes
              : knownRow       ? std::min(bit_floor(knownRow), maxLanes)
              : isTiled        ? usualTileRow
                               : usualRow;
  decisions.record("rows", {},
                   formatv("along dimension {0}, {1}", rows.dimension,
                           rows.fusesGroups ? "through neighbouring work-groups" : "within one work-group"));
  if (forcedWidth == 1) return rows;
  rows.prefersStrips = rows.fusesGroups && isTiled && rowsShareColumns(function);
  if (rows.prefersStrips)
    decisions.record("rows", {}, "run in strips one vector wide, since they walk down the same columns");
  if (hasShortVectors(function)) chooseShortVectorForm(kernel);
  if (chooseTiles(*kernel.function)) {
    optimiser.run(*kernel.function, "loop-unroll<O1;no-partial;no-peeling;no-upperbound>,simplifycfg,early-"
                                    "cse,combine,adce");
    normalise(*kernel.function, optimiser);
  }
  metAliasing = mergeAccesses(ShapeAnalysis(*kernel.function, {rows.dimension, true}), optimiser.analyses());
  return rows;
}

unsigned VectorChooser::chooseDimension(const ItemKernel& kernel) {
  Function& function = *kernel.function;
  bool sharesNothing = kernel.sharesNothing();
  auto candidates = to_vector(make_filter_range(seq(dimensionCount), [&](unsigned dimension) {
    return usesDimension(function, dimension) && (sharesNothing || kernel.localSize[dimension] != 1);
  }));
  if (candidates.size() < 2) return candidates.empty() ? 0 : candidates.front();
  unsigned best = 0;
  double least = std::numeric_limits<double>::max();
  for (unsigned dimension : candidates) {
    ShapeAnalysis shapes(function, {dimension, true});
    double cost = CostModel(shapes, unit, optimiser.analyses()).memory(unit.registerBits / 32);
    // Groups are often one work-item deep, which leaves a vector empty unless they can be fused.
    bool mayBeShort = !kernel.localSize[dimension] && dimension != candidates.front() &&
                      (!sharesNothing || usesGroups(function, dimension));
    if (mayBeShort || cost >= worthTurning * least) continue;
    best = dimension;
    least = cost;
  }
  return best;
}

bool VectorChooser::rowsShareColumns(Function& function) {
  ShapeAnalysis along(function, {rows.dimension, true});
  if (along.loops().empty()) return false;
  CostModel costs(along, unit, optimiser.analyses());
  ShapeAnalysis across(function, {rows.dimension == 0 ? 1U : 0U, true});
  return any_of(instructions(function), [&](const Instruction& access) {
    return costs.isColumnWalk(access) && across(getLoadStorePointerOperand(&access)).isUniform();
  });
}

bool VectorChooser::chooseTiles(Function& function) {
  if (optimiser.analyses().getResult<LoopAnalysis>(function).empty()) return false;
  ShapeAnalysis shapes(function, {rows.dimension, true});
  if (CostModel(shapes, unit, optimiser.analyses()).hasRowVectors() && chooseWidth(shapes).width == 1)
    return false;
  return tileRowWalks(shapes, optimiser.analyses(), decisions);
}

void VectorChooser::chooseShortVectorForm(ItemKernel& kernel) {
  ValueToValueMapTy clones;
  Function* apart = CloneFunction(kernel.function, clones);
  optimiser.run(*apart, "scalarizer,instsimplify,early-cse,adce");
  normalise(*apart, optimiser);
  Choice whole = chooseWidth(ShapeAnalysis(*kernel.function, {rows.dimension, true}));
  Choice split = chooseWidth(ShapeAnalysis(*apart, {rows.dimension, true}));
  bool isHinted = kernel.hintedVectorBits >= unit.registerBits;
  bool isCheaper = split.width > 1 && split.cost < whole.cost && !isHinted;
  bool splits = isCheaper || padsByteTriples(*kernel.function);
  decisions.record("short vectors", {},
                   formatv("{0} ({1:f1} cycles for a work-item if kept whole, {2:f1} if taken apart{3})",
                           splits ? "taken apart into components" : "kept whole", whole.cost, split.cost,
                           isHinted ? "; vec_type_hint fills a register" : ""));
  if (splits) std::swap(kernel.function, apart);
  apart->eraseFromParent();
}

VectorChooser::Choice VectorChooser::chooseWidth(const ShapeAnalysis& shapes) {
  CostModel costs(shapes, unit, optimiser.analyses());
  unsigned native = std::clamp(costs.nativeWidth(), 2U, std::max(widestRow, 2U));
  Choice choice{1, native, costs.total(1), costs.total(1)};
  if (subGroupWidth) native = subGroupWidth;
  if (forcedWidth)
    return {forcedWidth, std::min(native, forcedWidth), costs.total(forcedWidth), choice.scalarCost};
  unsigned registers =
      std::clamp<unsigned>(largestBody / shapes.function().getInstructionCount(), 1,
                           shapes.loops().empty() ? mostRegistersWithoutLoops : mostRegistersPerValue);
  unsigned widest =
      std::min(widestRow, registers * std::max(native, registers > 1 ? unit.registerBits / 32 : 1));
  for (unsigned width = native; width <= widest; width *= 2) {
    double cost = costs.total(width);
    if (cost < worthWidening * choice.cost) choice.width = width, choice.cost = cost;
  }
  return choice;
}

RegionBodies VectorChooser::buildBodies(const Region& region, unsigned number) {
  Function& function = *region.function;
  RegionBodies scalar{.main = &function, .runsOnce = !rows.fusesGroups && isSameForAll(function)};
  if (scalar.runsOnce) return explain(region, number, scalar, Cause::None, "runs once for the group");
  if (forcedWidth == 1)
    return subGroupWidth
               ? explain(region, number, scalar, Cause::SpinWait, "scalar, as a sub-group is one work-item")
               : explain(region, number, scalar, Cause::TurnedOff, "scalar, as vectorisation is turned off");
  normalise(function, optimiser);
  bool isLarge = function.getInstructionCount() > largestCopiedRegion;
  ShapeAnalysis shapes(function, {rows.dimension, !isLarge});
  if (const Instruction* wait = subGroupWidth ? nullptr : findSpinWait(shapes.loops()))
    return explain(
        region, number, scalar, Cause::SpinWait,
        formatv("scalar, as a loop may wait for another work-item (line {0})", placeOf(*wait).line), &shapes);
  Choice choice = chooseWidth(shapes);
  if (choice.width == 1)
    return explain(region, number, scalar, Cause::ScalarByCost,
                   formatv("scalar, by cost: {0:f1} cycles for a work-item, against {1:f1} at {2} lanes",
                           choice.scalarCost,
                           CostModel(shapes, unit, optimiser.analyses()).total(choice.nativeWidth),
                           choice.nativeWidth),
                   &shapes);

  bool isCopied = !isLarge && accessesByLane(shapes, unit) * choice.nativeWidth <= mostCopiedLaneAccesses;
  ShapeAnalysis underMask(function, {rows.dimension, false});
  RegionBodies bodies{.mainWidth = choice.width, .maskedWidth = isCopied ? choice.nativeWidth : choice.width};
  if (isCopied) bodies.main = vectorise(shapes, unit, {bodies.mainWidth, false});
  bodies.masked = vectorise(underMask, unit, {bodies.maskedWidth, true});
  return explain(
      region, number, bodies, Cause::None,
      formatv("vectorised, {0} lanes: {1:f1} cycles for a work-item, against {2:f1} in scalar code",
              choice.width, choice.cost, choice.scalarCost),
      isCopied ? &shapes : &underMask);
}

RegionBodies VectorChooser::explain(const Region& region, unsigned number, RegionBodies bodies, Cause cause,
                                    const Twine& reason, const ShapeAnalysis* shapes) {
  if (!decisions.isDetailed()) return bodies;
  Place start = placeOf(region.start);
  decisions.remark("region " + std::to_string(number), start, reason);
  decisions.kernel().regions.push_back({number, start, bodies.main ? bodies.mainWidth : 0,
                                        bodies.masked ? bodies.maskedWidth : 0, rows.dimension, reason.str(),
                                        cause});
  auto explainWith = [&](const ShapeAnalysis& analysis) {
    CostModel costs(analysis, unit, optimiser.analyses());
    explainRegion(analysis, costs, number, bodies.mainWidth, decisions);
    // Below the gathers and the divergence that tip the costs, since those are what users can change.
    double cycles = cause == Cause::ScalarByCost ? 0 : costs.total(1);
    if (cause != Cause::None)
      decisions.add(Problem{start, cause, ("region " + Twine(number) + " is " + reason).str(), cycles});
  };
  if (shapes) {
    explainWith(*shapes);
  } else {
    // Asking for a report must not change the code.
    NormalCopy copy(*region.function, optimiser);
    explainWith(ShapeAnalysis(*copy.function, {rows.dimension, true}));
  }
  return bodies;
}

} // namespace weft::compiler
