#include "compiler/passes/regions/interchange_loops.h"

#include "compiler/analysis/column_walks.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {

void interchangeLoops(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  // Groups were not sized for private memory that has to be kept.
  if (!kernel.schedule.interchanges || kernel.order != ItemOrder::Any || lowering.options.variant.isChecked ||
      privateMemorySize(function) != 0)
    return;
  const LoopInfo& loops = lowering.optimiser.analyses().getResult<LoopAnalysis>(function);
  Loop* loop = findInterchangeableLoop(function, loops);
  if (!loop || findSpinWait(loops)) return;
  IRBuilder<> builder(&*loop->getHeader()->getFirstNonPHIIt());
  builder.CreateCall(lowering.module.getOrInsertFunction(primitive::barrier, builder.getVoidTy()));
  for (unsigned parameter : kernel.restricted) function.removeParamAttr(parameter, Attribute::NoAlias);
  lowering.decisions.record("loop", loop->getStartLoc(),
                            "interchanged, so the whole group runs each iteration in turn");
}

} // namespace weft::compiler
