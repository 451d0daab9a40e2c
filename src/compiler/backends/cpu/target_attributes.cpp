#include "compiler/backends/cpu/target_attributes.h"

#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace weft::compiler {

VectorUnit vectorUnitOf(const TargetMachine& machine) {
  auto has = [&](StringRef feature) { return machine.getMCSubtargetInfo()->checkFeatures(feature); };
  if (machine.getTargetTriple().isAArch64())
    return {.registerBits = 128, .registerCount = 32, .hasHalfArithmetic = has("+fullfp16")};
  bool hasAvx512 = has("+avx512f,+avx512bw,+avx512vl");
  return {.registerBits = hasAvx512     ? 512U
                          : has("+avx") ? 256U
                                        : 128U,
          .registerCount = hasAvx512 ? 32U : 16U,
          .hasMaskRegisters = hasAvx512,
          .hasMaskedAccess = has("+avx"),
          .hasGather = has("+avx2"),
          .hasScatter = hasAvx512,
          .hasFma = has("+fma"),
          .hasHalfArithmetic = has("+avx512fp16"),
          .convertsHalves = has("+f16c"),
          .hasRootEstimate = has("+fma")};
}

void setTargetAttributes(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  const TargetMachine& machine = lowering.machine;
  const VectorUnit& unit = lowering.unit;
  for (auto kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::AlwaysInline, Attribute::Memory})
    function.removeFnAttr(kind);
  function.addFnAttr(Attribute::NoUnwind);
  // Debuggers, profilers and crash handlers walk the stack from any instruction.
  function.setUWTableKind(UWTableKind::Async);
  // An AArch64 CPU's name brings whole versions of the architecture, which cannot be switched off one
  // extension at a time. So it only chooses the tuning.
  bool onlyTunes = machine.getTargetTriple().isAArch64();
  function.addFnAttr("target-cpu", onlyTunes ? "generic" : machine.getTargetCPU());
  if (onlyTunes) function.addFnAttr("tune-cpu", machine.getTargetCPU());
  // A gather instruction is no slower than the loads and inserts that would replace it, and far less code.
  function.addFnAttr("target-features",
                     (machine.getTargetFeatureString() + (unit.hasGather ? ",+fast-gather" : "")).str());
  function.addFnAttr("prefer-vector-width", std::to_string(unit.registerBits));
  function.addFnAttr("min-legal-vector-width", std::to_string(unit.registerBits));
}

} // namespace weft::compiler
