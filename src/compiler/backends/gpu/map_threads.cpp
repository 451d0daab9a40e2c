#include "compiler/backends/gpu/map_threads.h"

#include "abi/gpu.h"
#include "compiler/analysis/accesses.h"
#include "compiler/analysis/item_function.h"
#include "compiler/passes/prepare/make_item_function.h"
#include "compiler/passes/prepare/prefer_global_ids.h"
#include "compiler/passes/vectorise/vectorise.h"
#include "compiler/passes/vectorise/widen_operation.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned longestStreamingKernel = 80;
constexpr unsigned mostItemsPerThread = 8;

bool isGlobalAccess(const Instruction& access) {
  return isa<LoadInst, StoreInst>(access) && getLoadStoreAddressSpace(&access) == GlobalSpace;
}

/// Whether the function asks for no local id, group id, or size or number of groups.
bool ignoresGroups(const Function& item) {
  return all_of(seq(dimensionCount), [&](unsigned dimension) {
    return !usesGroups(item, dimension) &&
           all_of(std::array{Param::LocalSize, Param::EnqueuedLocalSize, Param::GroupCount},
                  [&](Param size) { return paramOf(item, size, dimension)->use_empty(); });
  });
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
  if (!kernel.mayRegroup) return;
  preferGlobalIds(kernel, lowering);
  lowering.optimiser.run(*kernel.function, "adce");
}

void chooseThreads(Kernel& kernel, Lowering& lowering) {
  kernel.code.gpu.ignoresGroups = kernel.mayRegroup && ignoresGroups(*kernel.function);
  if (kernel.code.gpu.ignoresGroups)
    kernel.code.vectorDimension = chooseWarpDimension(*kernel.function, lowering.optimiser);
}

CoarseBody makeCoarseBody(Function& item, Lowering& lowering) {
  if (item.getInstructionCount() > longestStreamingKernel) return {};
  NormalCopy copy(item, lowering.optimiser);
  ShapeAnalysis shapes(*copy.function, {0, true});
  if (!shapes.loops().empty()) return {};
  uint64_t widest = 0;
  for (const Instruction& instruction : instructions(*copy.function)) {
    if (isGlobalAccess(instruction)) {
      Access access = classifyAccess(instruction, shapes);
      if (access.pattern == AccessPattern::Consecutive && !access.guessed)
        widest =
            std::max<uint64_t>(widest, item.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction)));
      else if (!shapes(&instruction).isUniform() || isa<StoreInst>(instruction))
        return {};
    } else if (instruction.isTerminator()
                   ? shapes.control().diverges(instruction.getParent())
                   : isa<AllocaInst>(instruction) || instruction.mayReadOrWriteMemory() ||
                         !(isa<PHINode>(instruction) || shapes(&instruction).isUniform() ||
                           hasVectorForm(instruction, shapes))) {
      return {};
    }
  }
  if (!isPowerOf2_64(widest) || widest >= abi::gpuPointerAlignment) return {};
  unsigned items = std::min<unsigned>(abi::gpuPointerAlignment / widest, mostItemsPerThread);
  return {vectorise(shapes, lowering, {items, false}), items};
}

bool hasOnlyAlignedVectors(const Function& entry) {
  return all_of(instructions(entry), [&](const Instruction& access) {
    return !isGlobalAccess(access) ||
           getLoadStoreAlignment(&access) >=
               entry.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)).getFixedValue();
  });
}

} // namespace weft::compiler
