#include "compiler/passes/prepare/measure_kernel.h"

#include "compiler/analysis/variants.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// Groups are kept small enough for their private arrays to fit in this.
constexpr uint64_t largestContext = uint64_t{256} << 20;

uint32_t groupCapacity(const Kernel& kernel) {
  if (kernel.localSize[0])
    return std::min<uint64_t>(uint64_t{kernel.localSize[0]} * kernel.localSize[1] * kernel.localSize[2],
                              abi::maxWorkGroupSize);
  uint64_t kept = hasBarriers(*kernel.function) ? privateMemorySize(*kernel.function) : 0;
  return std::clamp<uint64_t>(bit_floor(largestContext / std::max<uint64_t>(kept, 1)), 1,
                              abi::maxWorkGroupSize);
}

} // namespace

void noteArguments(Kernel& kernel) {
  for (uint32_t index = 0; index < kernel.info.arguments.size(); ++index) {
    const Argument& argument = *paramOf(*kernel.function, Param::FirstArgument, index);
    if (argument.getType()->isIntegerTy() && steers(argument))
      kernel.code.tuning.steeringArguments.push_back(index);
    if (argument.getType()->isPointerTy() && isOnlyRead(argument))
      kernel.code.tuning.readArguments.push_back(index);
  }
}

Error measureKernel(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  for (Instruction& instruction : instructions(function))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && !variable->isStaticAlloca())
      return createStringError("kernel '" + kernel.info.name +
                               "' allocates private memory at run time, which OpenCL does not allow");
  const LoopInfo& loops = lowering.optimiser.analyses().getResult<LoopAnalysis>(function);
  image::KernelCode& code = kernel.code;
  code.maxWorkGroupSize = kernel.context.items = groupCapacity(kernel);
  code.privateBytes = privateMemorySize(function);
  code.hasRelaxedMaths = hasRelaxedMaths(function);
  code.fpga.usesPipes = any_of(instructions(function), isPipeCall);
  code.cpu.boundedLength = boundedLength(function, loops);
  code.tuning.allowsDistinctBuffers = !code.fpga.usesChannels && canUseDistinctBuffers(function);
  kernel.mayUseDistinctBuffers = lowering.options.optimise && code.tuning.allowsDistinctBuffers;
  code.tuning.gainsFromDistinctBuffers = kernel.mayUseDistinctBuffers && repeatsAccesses(loops);
  noteArguments(kernel);
  return Error::success();
}

} // namespace weft::compiler
