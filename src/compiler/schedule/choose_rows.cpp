#include "compiler/schedule/choose_rows.h"

#include "compiler/pipeline/normalise.h"
#include "compiler/schedule/choose_widths.h"
#include "compiler/schedule/costs.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// Another dimension than the first may turn out short, so its accesses have to be this much cheaper.
constexpr double worthTurning = 0.75;
/// The rows that groups of unknown size are expected to have, in kernels of one dimension and of more.
constexpr unsigned usualRow = 32;
constexpr unsigned usualTileRow = 16;
/// Long vectors that are taken apart make so much more code, and so many spills, that the gain must be clear.
constexpr unsigned largeWhenApart = 2000;
constexpr unsigned swellingFactor = 4;
constexpr double worthSwelling = 0.6;
/// The back end takes minutes over values that fill more registers than this.
constexpr uint64_t mostRegistersKeptWhole = 64;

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

uint64_t widestValueBits(Function& function) {
  uint64_t bits = 0;
  for (Instruction& value : instructions(function))
    bits = std::max(bits, value.getType()->getPrimitiveSizeInBits().getFixedValue());
  return bits;
}

unsigned chooseDimension(const Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  bool sharesNothing = kernel.sharesNothing();
  auto candidates = to_vector(make_filter_range(seq(dimensionCount), [&](unsigned dimension) {
    return usesDimension(function, dimension) && kernel.globalSize[dimension] != 1 &&
           (sharesNothing || kernel.localSize[dimension] != 1);
  }));
  if (candidates.size() < 2) return candidates.empty() ? 0 : candidates.front();
  unsigned lanes = lowering.unit.registerBits / 32;
  unsigned best = 0;
  double least = std::numeric_limits<double>::max();
  for (unsigned dimension : candidates) {
    double cost = CostModel(lowering.optimiser.shapes(function, {dimension, true}), lowering).memory(lanes);
    bool fuses = sharesNothing && !usesGroups(function, dimension);
    uint32_t length = (fuses ? kernel.globalSize : kernel.localSize)[dimension];
    if (length) cost *= static_cast<double>(alignTo(length, lanes)) / length;
    // Groups are often one work-item deep, which leaves a vector empty unless they can be fused.
    bool mayBeShort = !length && dimension != candidates.front() && (!fuses || dimension == 2);
    if (mayBeShort || cost >= worthTurning * least) continue;
    best = dimension;
    least = cost;
  }
  return best;
}

bool rowsShareColumns(Function& function, unsigned dimension, Lowering& lowering) {
  const ShapeAnalysis& along = lowering.optimiser.shapes(function, {dimension, true});
  if (along.loops().empty()) return false;
  CostModel costs(along, lowering);
  const ShapeAnalysis& across = lowering.optimiser.shapes(function, {dimension == 0 ? 1U : 0U, true});
  return any_of(instructions(function), [&](const Instruction& access) {
    return costs.isColumnWalk(access) && across(getLoadStorePointerOperand(&access)).isUniform();
  });
}

} // namespace

void chooseRows(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  Schedule& rows = kernel.schedule;
  normalise(function, lowering.optimiser);
  bool isScalar = kernel.fixedWidth() == 1;
  const image::ScheduleChoice& choice = lowering.options.schedule;
  if (!isScalar && kernel.order == ItemOrder::Any)
    rows.dimension = choice.along ? choice.along - 1 : chooseDimension(kernel, lowering);
  rows.prefetches = isOn(choice.prefetch, false);
  rows.fusesGroups = kernel.sharesNothing() && !usesGroups(function, rows.dimension);
  rows.isTiled = count_if(seq(dimensionCount),
                          [&](unsigned dimension) { return usesDimension(function, dimension); }) > 1;
  uint32_t knownRow = (rows.fusesGroups ? kernel.globalSize : kernel.localSize)[rows.dimension];
  if (kernel.order == ItemOrder::Flat) knownRow *= kernel.localSize[1] * kernel.localSize[2];
  rows.widestRow = knownRow           ? std::min(bit_floor(knownRow), maxLanes)
                   : rows.fusesGroups ? maxLanes
                   : rows.isTiled     ? usualTileRow
                                      : usualRow;
  lowering.decisions.record(
      "rows", {},
      formatv("along dimension {0}, {1}", rows.dimension,
              rows.fusesGroups ? "through neighbouring work-groups" : "within one work-group"));
  rows.prefersStrips =
      !isScalar && rows.fusesGroups && rows.isTiled && rowsShareColumns(function, rows.dimension, lowering);
  if (rows.prefersStrips)
    lowering.decisions.record("rows", {},
                              "run in strips one vector wide, since they walk down the same columns");
}

void chooseShortVectors(Kernel& kernel, Lowering& lowering) {
  kernel.hasShortVectors = hasShortVectors(*kernel.function);
  if (!kernel.hasShortVectors) return;
  auto choiceFor = [&](Function& function) {
    return chooseWidth(lowering.optimiser.shapes(function, {kernel.schedule.dimension, true}), kernel,
                       lowering);
  };
  Function* apart = copyWithoutVectors(*kernel.function, lowering.optimiser);
  WidthChoice whole = choiceFor(*kernel.function);
  WidthChoice split = choiceFor(*apart);
  bool swells = apart->getInstructionCount() >
                std::max(largeWhenApart, swellingFactor * kernel.function->getInstructionCount());
  lowering.optimiser.erase(*apart);
  bool isHinted = kernel.hintedVectorBits >= lowering.unit.registerBits;
  bool isCheaper = split.width > 1 && split.cost < (swells ? worthSwelling : 1) * whole.cost && !isHinted;
  bool isTooWide = widestValueBits(*kernel.function) * kernel.fixedWidth() >
                   mostRegistersKeptWhole * lowering.unit.registerBits;
  bool splits =
      isOn(lowering.options.schedule.split, isCheaper) || isTooWide || padsByteTriples(*kernel.function);
  lowering.decisions.record(
      "short vectors", {},
      formatv("{0} ({1:f1} cycles for a work-item if kept whole, {2:f1} if taken apart{3})",
              splits ? "taken apart into components" : "kept whole", whole.cost, split.cost,
              isHinted ? "; vec_type_hint fills a register" : ""));
  kernel.schedule.splitsVectors = splits;
}

void chooseTiles(Kernel& kernel, Lowering& lowering) {
  const ShapeAnalysis& shapes =
      lowering.optimiser.shapes(*kernel.function, {kernel.schedule.dimension, true});
  kernel.schedule.fillsRowVectors = !shapes.loops().empty() && CostModel(shapes, lowering).hasRowVectors() &&
                                    chooseWidth(shapes, kernel, lowering).width == 1;
  kernel.schedule.tilesRows = !shapes.loops().empty() && !kernel.schedule.fillsRowVectors;
}

} // namespace weft::compiler
