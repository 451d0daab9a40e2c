#include "compiler/backends/gpu/choose_tile.h"

#include "abi/gpu.h"
#include "compiler/analysis/accesses.h"
#include "compiler/analysis/jam.h"
#include "compiler/backends/gpu/map_threads.h"
#include "compiler/common/components.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cmath>

using namespace llvm;

namespace weft::compiler {
namespace {

/// In instructions: a kernel that gets tiles, one that counts as streaming, and a whole tile.
constexpr unsigned longestKernel = 400;
constexpr unsigned longestStreamingKernel = 120;
constexpr unsigned longestTile = 2000;
constexpr unsigned mostItems = 8;
/// What a streaming thread should load, and the most that it should store at once.
constexpr uint64_t streamedBytes = 256;
constexpr uint32_t longRow = 2048;
constexpr uint64_t widestAccess = 16;
/// With fewer, a large GPU is short of warps. Those that stream have more to wait for.
constexpr uint64_t leastLoopingThreads = 32768;
constexpr uint64_t leastStreamingThreads = 65536;
/// For the values that loops carry.
constexpr unsigned mostCarriedRegisters = 40;
/// A larger tile must cost no more than this share of a smaller one.
constexpr double worthwhileShare = 0.85;

struct Tile {
  unsigned items = 1;
  unsigned rows = 1;
};

class TileChooser {
public:
  TileChooser(const Kernel& kernel, Function& function)
      : kernel(kernel), function(function), along(function, {kernel.code.vectorDimension, true}),
        across(function, {abi::rowDimension(kernel.code.vectorDimension), true}) {}

  bool allows(Tile tile) const {
    auto suits = [&](const ShapeAnalysis& shapes, unsigned count) {
      unsigned dimension = shapes.dimension().value_or(0);
      return count == 1 || (usesDimension(function, dimension) && canJam(shapes, shapes) &&
                            kernel.globalSize[dimension] % count == 0);
    };
    return function.getInstructionCount() * tile.items * tile.rows <= longestTile * 2 &&
           suits(along, tile.items) && suits(across, tile.rows);
  }

  Tile choose() const { return along.loops().empty() ? forStreaming() : forLoops(); }

private:
  bool leaves(Tile tile, uint64_t threads) const {
    return threadCount(kernel, uint64_t{tile.items} * tile.rows).value_or(threads) >= threads;
  }

  Tile forStreaming() const {
    uint64_t loaded = 0;
    uint64_t widest = 1;
    for (const Instruction& access : instructions(function)) {
      if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAddressSpace(&access) != GlobalSpace) continue;
      AccessPattern pattern = classifyAccess(access, along).pattern;
      if (pattern == AccessPattern::Uniform) continue;
      // Each thread's access would then be a transaction of its own, and more of them in flight gain nothing.
      if (pattern == AccessPattern::Strided) return {};
      uint64_t bytes = function.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
      widest = std::max(widest, bytes);
      if (isa<LoadInst>(access)) loaded += bytes;
    }
    if (function.getInstructionCount() > longestStreamingKernel) return {};
    // A warp waits for its thread at the edge of a guard, so rows must be long for that not to matter.
    bool hasEdges = kernel.globalSize[kernel.code.vectorDimension] < longRow &&
                    any_of(
                        function,
                        [&](const BasicBlock& block) {
                          const Value* condition = branchCondition(block);
                          return condition && !along(condition).isUniform();
                        });
    for (unsigned items = std::min<uint64_t>(bit_floor(widestAccess / widest), mostItems); items > 1;
         items /= 2)
      for (Tile tile : {hasEdges ? Tile{1, items} : Tile{items, 1}, Tile{items, 1}})
        if (loaded * items <= streamedBytes && allows(tile) && leaves(tile, leastStreamingThreads))
          return tile;
    return {};
  }

  unsigned copiesOf(const Instruction& step, Tile tile) const {
    const Value* value = isa<StoreInst>(step) ? getLoadStorePointerOperand(&step) : &step;
    return (along(value).isUniform() ? 1 : tile.items) * (across(value).isUniform() ? 1 : tile.rows);
  }

  /// In slots of a multiprocessor's schedulers. It passes a line of its cache for every four.
  double priceOf(const Instruction& step, Tile tile) const {
    if (!isa<LoadInst, StoreInst>(step))
      return step.getType()->isFPOrFPVectorTy() && !isa<PHINode>(step) ? componentCount(step.getType())
                                                                       : 0.25;
    switch (classifyAccess(step, along).pattern) {
    case AccessPattern::Uniform: return 2;
    case AccessPattern::Consecutive: return tile.items > 1 ? 3 : 4;
    default: return 32;
    }
  }

  double costOf(Tile tile) const {
    double cost = 0;
    for (const Instruction& step : instructions(function))
      cost += std::pow(16, along.loops().getLoopDepth(step.getParent())) * priceOf(step, tile) *
              copiesOf(step, tile);
    return cost / (tile.items * tile.rows);
  }

  bool fitsRegisters(Tile tile) const {
    uint64_t bits = 0;
    for (const Loop* loop : along.loops().getLoopsInPreorder())
      for (const PHINode& phi : loop->getHeader()->phis())
        bits += function.getDataLayout().getTypeSizeInBits(phi.getType()) * copiesOf(phi, tile);
    return bits / 32 <= mostCarriedRegisters;
  }

  Tile forLoops() const {
    // Without the size, nothing says that the launch is large enough.
    if (!threadCount(kernel) || function.getInstructionCount() > longestKernel) return {};
    Tile best;
    for (Tile tile :
         {Tile{1, 2}, {2, 1}, {1, 4}, {2, 2}, {4, 1}, {1, 8}, {2, 4}, {4, 2}, {4, 4}, {2, 8}, {4, 8}}) {
      bool isLarger = tile.items * tile.rows > best.items * best.rows;
      if (costOf(tile) < costOf(best) * (isLarger ? worthwhileShare : 1) && fitsRegisters(tile) &&
          leaves(tile, leastLoopingThreads) && allows(tile))
        best = tile;
    }
    return best;
  }

  const Kernel& kernel;
  Function& function;
  ShapeAnalysis along;
  ShapeAnalysis across;
};

} // namespace

Function* copyForTile(Function& item, Optimiser& optimiser) {
  ValueToValueMapTy clones;
  Function* copy = CloneFunction(&item, clones);
  optimiser.run(*copy, "lower-switch");
  normalise(*copy, optimiser);
  return copy;
}

void chooseTile(Kernel& kernel, Lowering& lowering) {
  Function& item = *kernel.function;
  if (!kernel.code.gpu.ignoresGroups || kernel.forcedWidth == 1 || item.getInstructionCount() > longestTile ||
      any_of(item.getEntryBlock(), IsaPred<AllocaInst>))
    return;
  Function* copy = copyForTile(item, lowering.optimiser);
  llvm::scope_exit erase([&] { lowering.optimiser.erase(*copy); });
  TileChooser chooser(kernel, *copy);
  const image::ScheduleChoice& choice = lowering.options.schedule;
  Tile tile{std::clamp(choice.width, 1U, mostItems), std::max(choice.rows, 1U)};
  bool isGiven = (choice.width || choice.rows) && chooser.allows(tile);
  if (!isGiven) tile = chooser.choose();
  kernel.code.gpu.prefersTiles = isGiven || threadCount(kernel);
  kernel.code.gpu.itemsPerThread = tile.items;
  kernel.code.gpu.rowsPerThread = tile.rows;
}

} // namespace weft::compiler
