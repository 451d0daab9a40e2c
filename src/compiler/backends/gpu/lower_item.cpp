#include "compiler/backends/gpu/lower_item.h"

#include "abi/gpu.h"
#include "compiler/analysis/routines.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/backends/gpu/gpu_operations.h"
#include "compiler/backends/gpu/inline_ptx.h"
#include "compiler/backends/gpu/map_threads.h"
#include "compiler/backends/gpu/overlap_loads.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/prepare/inline_calls.h"
#include "compiler/passes/prepare/measure_kernel.h"
#include "compiler/passes/prepare/unroll_loops.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Whether some loop does nothing but wait. One that also works can have its fences within its branches.
bool spins(Function& item, Optimiser& optimiser) {
  NormalCopy copy(item, optimiser);
  DominatorTree dominators(*copy.function);
  LoopInfo loops(dominators);
  auto works = [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& store) {
      return isa<StoreInst>(store) && !store.isAtomic() && getLoadStoreAddressSpace(&store) == LocalSpace;
    });
  };
  return any_of(loops.getLoopsInPreorder(), [&](const Loop* loop) {
    return none_of(loop->blocks(), works) && findSpinWait(*loop, dominators);
  });
}

} // namespace

void meetAtFences(Kernel& kernel, Lowering& lowering) {
  if (!usesLocalMemory(*kernel.function) ||
      (kernel.needsOrder && spins(*kernel.function, lowering.optimiser)))
    return;
  for (Instruction& instruction : make_early_inc_range(instructions(*kernel.function))) {
    auto* fence = dyn_cast<FenceInst>(&instruction);
    if (!fence || fence->getSyncScopeID() != SyncScope::SingleThread) continue;
    IRBuilder<> builder(fence);
    builder.CreateCall(lowering.module.getOrInsertFunction(primitive::lanesBarrier, builder.getVoidTy()))
        ->setConvergent();
  }
}

void describeArguments(Kernel& kernel, Lowering& lowering) {
  Function& item = *kernel.function;
  // Other work-items write through the same pointers before a sub-group's barrier.
  if (any_of(instructions(item), isSubGroupBarrier))
    for (unsigned parameter : kernel.restricted) item.removeParamAttr(parameter, Attribute::NoAlias);
  for (auto [index, argument] : enumerate(kernel.info.arguments))
    if (is_contained({image::ArgumentKind::Global, image::ArgumentKind::Constant}, argument.kind) &&
        !lowering.options.variant.hasUnalignedPointers)
      paramOf(item, Param::FirstArgument, index)
          ->addAttr(Attribute::getWithAlignment(item.getContext(), Align(abi::gpuPointerAlignment)));
}

Error lowerGpuPrimitives(Kernel& kernel, Lowering& lowering) {
  GpuOperations operations(lowering.machine);
  const image::KernelInfo& info = kernel.info;
  if (info.requiredSubGroupSize && info.requiredSubGroupSize != operations.warpSize())
    return createStringError("kernel '" + info.name +
                             "' requires a sub-group size that this GPU does not have; it has " +
                             Twine(operations.warpSize()));
  kernel.mayRegroup = lowering.options.optimise && kernel.sharesNothing() &&
                      !usesSubGroups(*kernel.function) && !hasInlinePtx(*kernel.function);
  for (Function* routine : routinesOf(kernel.function))
    operations.lowerPrimitives(*routine, lowering.optimiser);
  operations.lowerPrimitives(*kernel.function, lowering.optimiser);
  return Error::success();
}

void simplifyForGpu(Function& item, Lowering& lowering) {
  constexpr StringLiteral passes =
      "sroa<modify-cfg>,infer-address-spaces,early-cse<memssa>,combine,simplifycfg,"
      "loop-mssa(loop-rotate,licm<allowspeculation>)";
  lowering.optimiser.run(item, lowering.options.optimise ? passes : afterInlining);
  if (!lowering.options.optimise) return;
  unrollShortLoops(item, lowering);
  lowering.optimiser.run(item, "infer-address-spaces,gvn<no-pre;no-load-pre>,combine,simplifycfg");
}

void simplifyWithFacts(Kernel& kernel, Lowering& lowering) {
  Function& item = *kernel.function;
  lowering.optimiser.run(item, "sccp,combine,correlated-propagation,simplifycfg,gvn<no-pre>,"
                               "loop-mssa(loop-rotate,licm<allowspeculation>),combine");
  if (markShortReadingLoops(item, lowering) || lowering.options.variant != image::Variant())
    unrollShortLoops(item, lowering);
  lowering.optimiser.run(
      item,
      "loop-mssa(licm<allowspeculation>),dse,combine,simplifycfg,infer-alignment,load-store-vectorizer");
}

Error measureGpuKernel(Kernel& kernel, Lowering& lowering) {
  Function& item = *kernel.function;
  StringRef name;
  if (anyInstruction(item, [&](const Instruction& call) {
        return (name = calleeName(call)).consume_front(primitive::importPrefix);
      }))
    return createStringError("kernel '" + kernel.info.name + "' needs '" + name +
                             "', which this target does not have");
  image::KernelCode& code = kernel.code;
  code.maxWorkGroupSize = abi::maxGpuGroupSize;
  code.vectorWidth = code.subGroupSize = warpSizeOf(lowering.machine);
  code.gpu.ignoresGroups = kernel.mayRegroup && !kernel.localSize[0] && ignoresGroups(item);
  if (lowering.options.optimise) {
    code.tuning.instructionCount = item.getInstructionCount();
    code.tuning.gainsFromLocalSize = !code.gpu.ignoresGroups && !kernel.localSize[0];
    code.tuning.allowsDistinctBuffers = true;
    noteArguments(kernel);
  }
  code.privateBytes = privateMemorySize(item);
  code.gpu.prints = !paramOf(item, Param::Host)->use_empty();
  return Error::success();
}

Error dropInlined(Lowering& lowering) {
  lowering.optimiser.run(lowering.module, "globaldce");
  return Error::success();
}

Error optimiseGpuModule(Lowering& lowering) {
  lowering.optimiser.run(lowering.module,
                         lowering.options.optimise ? "default<O3>" : "function(sroa<modify-cfg>),globaldce");
  return Error::success();
}

void makeLoopsReducible(Function& function, Lowering& lowering) {
  makeReducible(function, lowering.optimiser);
}

} // namespace weft::compiler
