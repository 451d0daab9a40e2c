#include "compiler/passes/vectorise/stream_stores.h"

#include "compiler/analysis/accesses.h"
#include "compiler/analysis/item_function.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The stores that could bypass the cache: consecutive ones, outside loops, each the kernel's only access to
/// its buffer.
SmallVector<StoreInst*> findStreamingStores(const ShapeAnalysis& shapes) {
  DenseMap<const Value*, unsigned> accessCounts;
  SmallVector<StoreInst*> stores;
  for (Instruction& access : instructions(shapes.function())) {
    // A fence or an atomic may publish a store, and would not be enough for one that streams.
    if (access.isAtomic() || access.isVolatile()) return {};
    if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAddressSpace(&access) != GlobalSpace) continue;
    ++accessCounts[getUnderlyingObject(getLoadStorePointerOperand(&access))];
    if (auto* store = dyn_cast<StoreInst>(&access);
        store && shapes.loops().empty() && shapes.control().stepOf(store->getParent()).hasAllLanes &&
        classifyAccess(access, shapes).pattern == AccessPattern::Consecutive)
      stores.push_back(store);
  }
  erase_if(stores, [&](StoreInst* store) {
    const Value* buffer = getUnderlyingObject(store->getPointerOperand());
    return !isa<Argument>(buffer) || accessCounts[buffer] != 1;
  });
  return stores;
}

} // namespace

void markStreamingStores(Kernel& kernel, Lowering& lowering) {
  if (!kernel.schedule.fusesGroups || !kernel.code.cpu.boundedLength) return;
  Function& function = *kernel.function;
  for (StoreInst* store :
       findStreamingStores(lowering.optimiser.shapes(function, {kernel.schedule.dimension, true}))) {
    kernel.code.cpu.streamedBytes +=
        function.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType());
    if (lowering.options.variant.streamsOutput)
      store->setMetadata(streamingTag, MDNode::get(function.getContext(), {}));
  }
}

void fenceStreamingStores(Function& entry, Lowering& lowering) {
  if (!lowering.options.variant.streamsOutput) return;
  for (BasicBlock& block : entry)
    if (isa<ReturnInst>(block.getTerminator()))
      IRBuilder<>(block.getTerminator()).CreateFence(AtomicOrdering::SequentiallyConsistent);
}

} // namespace weft::compiler
