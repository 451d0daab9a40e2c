#include "compiler/backends/gpu/spread_groups.h"

#include "abi/gpu.h"
#include "compiler/analysis/routines.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr uint64_t schedulers = 4;
/// That of NVIDIA's largest multiprocessors.
constexpr uint64_t mostLocalBytes = uint64_t{228} << 10;

/// Programs for NVIDIA rely on a warp's lock step around volatile accesses and fences.
bool mayShowWarps(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return instruction.isVolatile() || isa<FenceInst>(instruction) ||
         (call && (call->isInlineAsm() || (isa<IntrinsicInst>(call) && call->isConvergent())));
}

} // namespace

void spreadGroups(Kernel& kernel, Lowering& lowering) {
  const auto& [size, y, z] = kernel.localSize;
  if (!lowering.machine.getTargetTriple().isNVPTX() || size < 2 || y != 1 || z != 1 ||
      kernel.code.localBytes == 0)
    return;
  uint64_t warp = warpSizeOf(lowering.machine);
  uint64_t warps = divideCeil(schedulers, std::max<uint64_t>(mostLocalBytes / kernel.code.localBytes, 1));
  if (warps <= divideCeil(size, warp) || anyInstruction(*kernel.function, mayShowWarps)) return;
  if (uint32_t block = lowering.options.schedule.block; block >= size)
    warps = divideCeil(std::min(block, abi::maxGpuGroupSize), warp);
  uint64_t lanes = divideCeil(size, warps);
  warps = divideCeil(size, lanes);
  kernel.code.gpu.spreadThreads = warps * warp;
  kernel.code.maxWorkGroupSize = size;
  lowering.decisions.record("threads", {},
                            "local memory leaves room for few, so a group is spread over " + Twine(warps) +
                                " warps of " + Twine(lanes) + " work-items");
}

} // namespace weft::compiler
