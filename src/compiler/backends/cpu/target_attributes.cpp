#include "compiler/backends/cpu/target_attributes.h"

#include "base/cpu_features.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace weft::compiler {

namespace {

CpuFamily familyOf(StringRef cpu) {
  using enum CpuFamily;
  return StringSwitch<CpuFamily>(cpu)
      .Cases({"znver1", "znver2", "znver3"}, Zen3)
      .Case("znver4", Zen4)
      .StartsWith("znver", Zen5)
      .Cases({"skylake", "skylake-avx512", "cascadelake", "cooperlake", "cannonlake", "icelake-client",
              "icelake-server", "tigerlake", "rocketlake"},
             Skylake)
      .Cases({"alderlake", "raptorlake", "meteorlake", "sapphirerapids", "emeraldrapids", "graniterapids"},
             SapphireRapids)
      .StartsWith("neoverse", Neoverse)
      .Default(Unknown);
}

} // namespace

VectorUnit vectorUnitOf(const TargetMachine& machine, ArrayRef<std::string> features) {
  auto has = [&](StringRef feature) { return machine.getMCSubtargetInfo()->checkFeatures(feature); };
  CpuFamily family = familyOf(machine.getTargetCPU());
  if (machine.getTargetTriple().isAArch64()) {
    unsigned sveBits = sveBitsIn({features.data(), features.size()});
    // With registers of NEON's size, LLVM makes an access for each lane in place of a gather.
    bool gathers = sveBits > 128;
    return {.registerBits = std::max(sveBits, 128U),
            .registerCount = 32,
            .isSve = sveBits != 0,
            .hasGather = gathers,
            .hasScatter = gathers,
            .hasHalfArithmetic = has("+fullfp16"),
            .family = family,
            .prefersStridedGathers = false};
  }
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
          .hasRootEstimate = has("+fma"),
          .family = family,
          // Zen's are microcoded, and microcode against the Downfall attack has made Skylake's several times
          // slower.
          .prefersStridedGathers = family == CpuFamily::SapphireRapids || family == CpuFamily::Unknown};
}

void setTargetAttributes(Function& function, Lowering& lowering) {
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
  StringRef gathers = unit.hasGather && !unit.isSve ? ",+fast-gather" : "";
  function.addFnAttr("target-features", (machine.getTargetFeatureString() + gathers).str());
  if (unsigned scale = unit.registerBits / 128; unit.isSve)
    function.addFnAttr(Attribute::getWithVScaleRangeArgs(function.getContext(), scale, scale));
  function.addFnAttr("prefer-vector-width", std::to_string(unit.registerBits));
  function.addFnAttr("min-legal-vector-width", std::to_string(unit.registerBits));
}

} // namespace weft::compiler
