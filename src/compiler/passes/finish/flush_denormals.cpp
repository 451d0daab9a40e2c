#include "compiler/passes/finish/flush_denormals.h"

#include "compiler/analysis/routines.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace weft::compiler {

void flushDenormals(Kernel& kernel, Lowering& lowering) {
  constexpr uint32_t flushToZero = 0x8000;
  Function& entry = *kernel.function;
  bool isAllowed =
      lowering.options.mayFlushDenormals || anyInstruction(entry, [](const Instruction& operation) {
        return isa<FPMathOperator>(operation) && operation.hasAllowReassoc();
      });
  // Without instructions for it, conversions to `half` go through denormal floats. A fibre shares its thread.
  if (!isAllowed || !lowering.machine.getTargetTriple().isX86() || !lowering.unit.convertsHalves ||
      kernel.code.fpga.usesChannels)
    return;
  // A variant may drop a multiplication by 1, which would have flushed.
  kernel.code.hasRelaxedMaths |= anyInstruction(
      entry, [](const Instruction& operation) { return operation.getType()->isFPOrFPVectorTy(); });
  IRBuilder<> builder(&entry.getEntryBlock().front());
  Value* saved = builder.CreateAlloca(builder.getInt32Ty());
  Value* wanted = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, saved);
  builder.CreateStore(builder.CreateOr(builder.CreateLoad(builder.getInt32Ty(), saved), flushToZero), wanted);
  builder.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, wanted);
  for (BasicBlock& block : entry)
    if (isa<ReturnInst>(block.getTerminator()))
      IRBuilder<>(block.getTerminator()).CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, saved);
}

} // namespace weft::compiler
