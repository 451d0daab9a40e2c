#include "compiler/schedule/choose_order.h"

#include "compiler/analysis/spin_loops.h"
#include "compiler/common/module_flags.h"
#include "compiler/pipeline/normalise.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// What programs for GPUs expect; zero for other kernels.
uint32_t widthOfLoneSubGroup(const Kernel& kernel) {
  constexpr uint64_t warp = 32;
  if (!kernel.function->hasFnAttribute(loneSubGroupAttribute)) return 0;
  auto [x, y, z] = kernel.info.requiredLocalSize;
  return x == 0 ? warp : bit_ceil(std::min(uint64_t{x} * y * z, warp));
}

} // namespace

void chooseOrder(Kernel& kernel, Lowering& lowering) {
  if (kernel.needsOrder) kernel.order = ItemOrder::Linear;
  const image::ScheduleChoice& choice = lowering.options.schedule;
  kernel.schedule.width = choice.width;
  kernel.schedule.interchanges = choice.interchange == image::Switch::On;
  if (choice.flat == image::Switch::On && !usesSubGroups(*kernel.function)) kernel.order = ItemOrder::Flat;
  unsigned required = kernel.info.requiredSubGroupSize;
  uint32_t& size = kernel.code.subGroupSize;
  size = required ? required : kernel.forcedWidth ? kernel.forcedWidth : lowering.unit.registerBits / 32;
  if (!usesSubGroups(*kernel.function)) return;
  normalise(*kernel.function, lowering.optimiser);
  const Instruction* wait =
      required ? nullptr
               : findSpinWait(lowering.optimiser.analyses().getResult<LoopAnalysis>(*kernel.function));
  bool isWidened = !required && !kernel.forcedWidth && size < widthOfLoneSubGroup(kernel);
  if (isWidened) size = widthOfLoneSubGroup(kernel);
  if (wait) size = 1;
  lowering.decisions.record("sub-groups", wait ? wait->getDebugLoc() : DebugLoc(),
                            "of size " + Twine(size) +
                                (wait        ? ", as a loop may wait for another work-item"
                                 : isWidened ? ", as the kernel seems to take its group for one"
                                             : ""));
}

} // namespace weft::compiler
