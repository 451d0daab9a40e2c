#include "compiler/schedule/choose_order.h"

#include "compiler/analysis/spin_loops.h"
#include "compiler/common/module_flags.h"
#include "compiler/pipeline/normalise.h"

using namespace llvm;

namespace weft::compiler {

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
  uint32_t expected = required || kernel.forcedWidth
                          ? 0
                          : kernel.function->getFnAttributeAsParsedInteger(expectedSubGroupAttribute);
  if (expected) size = expected;
  if (wait) size = 1;
  lowering.decisions.record("sub-groups", wait ? wait->getDebugLoc() : DebugLoc(),
                            "of size " + Twine(size) +
                                (wait       ? ", as a loop may wait for another work-item"
                                 : expected ? ", which the source seems to count on"
                                            : ""));
}

} // namespace weft::compiler
