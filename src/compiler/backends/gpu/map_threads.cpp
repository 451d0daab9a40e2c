#include "compiler/backends/gpu/map_threads.h"

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/item_function.h"
#include "compiler/passes/prepare/prefer_global_ids.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr uint64_t leastRegroupedItems = 65536;

bool isGlobalAccess(const Instruction& access) {
  return isa<LoadInst, StoreInst>(access) && getLoadStoreAddressSpace(&access) == GlobalSpace;
}

unsigned chooseWarpDimension(Function& item, Optimiser& optimiser) {
  auto candidates = to_vector(make_filter_range(
      seq(dimensionCount), [&](unsigned dimension) { return usesDimension(item, dimension); }));
  if (candidates.size() < 2) return candidates.empty() ? 0 : candidates.front();
  NormalCopy copy(item, optimiser);
  auto scattered = map_to_vector(candidates, [&](unsigned dimension) {
    ShapeAnalysis shapes(*copy.function, {.dimension = dimension, .isBeforeLayout = true});
    uint64_t weight = 0;
    for (const Instruction& access : instructions(*copy.function))
      if (isGlobalAccess(access) && classifyAccess(access, shapes).pattern >= AccessPattern::Strided)
        weight += uint64_t{1} << 4 * std::min(shapes.loops().getLoopDepth(access.getParent()), 8U);
    return weight;
  });
  size_t best = min_element(scattered) - scattered.begin();
  return 2 * scattered[best] <= scattered.front() ? candidates[best] : candidates.front();
}

} // namespace

void untieGroups(Kernel& kernel, Lowering& lowering) {
  if (!kernel.mayRegroup || kernel.localSize[0]) return;
  useGlobalIds(kernel, lowering, /*hasNoOffset=*/false);
  lowering.optimiser.run(*kernel.function, "adce");
}

void untieKnownGroups(Kernel& kernel, Lowering& lowering) {
  // A program that launches few groups, or small ones, may mean them to lie on different multiprocessors.
  if (!kernel.mayRegroup || kernel.code.gpu.ignoresGroups || !kernel.localSize[0] ||
      !kernel.hasUniformGroups || threadCount(kernel).value_or(0) < leastRegroupedItems)
    return;
  useGlobalIds(kernel, lowering, lowering.options.variant.hasNoOffset);
  lowering.optimiser.run(*kernel.function, "adce");
  kernel.code.gpu.ignoresGroups = ignoresGroups(*kernel.function);
}

bool ignoresGroups(const Function& item) {
  return all_of(seq(dimensionCount), [&](unsigned dimension) {
    return !usesGroups(item, dimension) &&
           all_of(std::array{Param::LocalSize, Param::EnqueuedLocalSize, Param::GroupCount},
                  [&](Param size) { return paramOf(item, size, dimension)->use_empty(); });
  });
}

void chooseThreads(Kernel& kernel, Lowering& lowering) {
  if (!kernel.code.gpu.ignoresGroups) return;
  const image::ScheduleChoice& choice = lowering.options.schedule;
  kernel.code.vectorDimension =
      choice.along ? choice.along - 1 : chooseWarpDimension(*kernel.function, lowering.optimiser);
  // Each store to a record fills part of its sectors. With fewer warps about, more of the parts meet in the
  // cache.
  bool writesRecords = false;
  if (!choice.block && threadCount(kernel).value_or(leastRegroupedItems) >= leastRegroupedItems) {
    NormalCopy copy(*kernel.function, lowering.optimiser);
    ShapeAnalysis shapes(*copy.function, {.dimension = kernel.code.vectorDimension, .isBeforeLayout = true});
    writesRecords = count_if(instructions(*copy.function), [&](const Instruction& store) {
                      return isa<StoreInst>(store) && isGlobalAccess(store) &&
                             !shapes.loops().getLoopFor(store.getParent()) &&
                             is_contained({AccessPattern::Interleaved, AccessPattern::Strided},
                                          classifyAccess(store, shapes).pattern);
                    }) > 2;
  }
  kernel.code.gpu.blockSize = writesRecords ? warpSizeOf(lowering.machine) : choice.block;
}

std::optional<uint64_t> threadCount(const Kernel& kernel, uint64_t itemsPerThread) {
  const auto& [x, y, z] = kernel.globalSize;
  if (!x || !y || !z) return std::nullopt;
  return SaturatingMultiply<uint64_t>(uint64_t{x} * y, z) / itemsPerThread;
}

} // namespace weft::compiler
