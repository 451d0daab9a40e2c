#include "compiler/backends/target.h"

#include "abi/amdgcn.h"
#include "abi/gpu.h"
#include "base/cpu_features.h"
#include "compiler/backends/cpu/cpu_pipeline.h"
#include "compiler/backends/cpu/cpu_target.h"
#include "compiler/backends/cpu/target_attributes.h"
#include "compiler/backends/gpu/gpu_pipeline.h"
#include "compiler/backends/gpu/local_pointers.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The oldest NVIDIA architecture whose threads can wait for one another.
constexpr unsigned oldestSm = 70;

bool hasNarrowWaves(StringRef model) { return model.starts_with("gfx1"); }

/// LLVM's features for an AMD GPU with a choice of lanes, which may be empty. Its back end can crash on
/// copies of the 16-bit registers that `real-true16` brings.
Expected<StringRef> amdFeatures(StringRef model, StringRef choice) {
  if (hasNarrowWaves(model) && (choice.empty() || choice == "wave32")) return "+wavefrontsize32,-real-true16";
  if (!model.starts_with("gfx125") && (choice.empty() || choice == "wave64"))
    return "+wavefrontsize64,-real-true16";
  return createStringError(model + " has no '" + choice +
                           "'; CDNA has wave64, and RDNA has wave32 and wave64");
}

Expected<std::unique_ptr<TargetMachine>> createGpuMachine(TargetKind kind, StringRef name, bool optimise) {
  bool isNvidia = kind == TargetKind::Nvptx;
  auto [model, waves] = isNvidia ? std::pair(name, StringRef()) : name.split(':');
  if (isNvidia) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  } else {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
  }
  Triple triple(isNvidia ? abi::nvptxTriple : abi::amdgcnTriple);
  std::string error;
  const llvm::Target* backEnd = TargetRegistry::lookupTarget(triple, error);
  if (!backEnd) return createStringError(error);
  std::unique_ptr<MCSubtargetInfo> models(backEnd->createMCSubtargetInfo(triple, "", ""));
  unsigned sm = 0;
  bool isOld = isNvidia ? StringRef(model.substr(3)).consumeInteger(10, sm) || sm < oldestSm
                        : !model.starts_with("gfx") || (model.size() == 6 && model[3] < '8');
  // AMD's generic models, such as gfx11-generic, need a later form of code object.
  if (isOld || model.ends_with("generic") || !models->isCPUStringValid(model))
    return createStringError(
        "unknown target GPU '" + model + "'; name " +
        (isNvidia ? "sm_70 or later, as in nvptx:sm_90" : "gfx801 or later, as in amdgcn:gfx1100"));
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  // Later architectures get the first version of PTX that has them.
  StringRef features = isNvidia && sm <= 90 && !model.ends_with("a") ? "+ptx78" : "";
  if (!isNvidia)
    if (Error error = amdFeatures(model, waves).moveInto(features)) return error;
  // The large model only keeps LLVM from making tables of relative addresses, which neither back end takes.
  return std::unique_ptr<TargetMachine>(
      backEnd->createTargetMachine(triple, model, features, options, Reloc::PIC_, CodeModel::Large,
                                   optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::Less));
}

} // namespace

std::string Target::name() const {
  if (isFpga()) return "fpga";
  StringRef family = kind == TargetKind::Nvptx                ? "nvptx:"
                     : kind == TargetKind::Amdgcn             ? "amdgcn:"
                     : machine->getTargetTriple().isAArch64() ? "aarch64:"
                                                              : "";
  StringRef suffix = isGpu() && is_contained(features, abi::wideWaveFeature) ? abi::wideWaveSuffix : "";
  std::string name = (family + machine->getTargetCPU() + suffix).str();
  if (uint32_t bits = sveBitsIn(features)) name += ":sve" + std::to_string(bits);
  return name;
}

ArrayRef<NamedPass> Target::pipeline() const { return isGpu() ? gpuPipeline() : cpuPipeline(); }

VectorUnit Target::vectorUnit() const { return isGpu() ? VectorUnit() : vectorUnitOf(*machine, features); }

Expected<Target> findTarget(StringRef name, bool optimise) {
  auto [family, model] = name.split(':');
  if (family != "nvptx" && family != "amdgcn") {
    TargetKind kind = name == "fpga" ? TargetKind::Fpga : name == "rtl" ? TargetKind::Rtl : TargetKind::Cpu;
    Expected<CpuTarget&> cpu = findCpuTarget(kind != TargetKind::Cpu ? "host" : name, optimise);
    if (!cpu) return cpu.takeError();
    return Target{kind, cpu->machine.get(), cpu->features};
  }
  TargetKind kind = family == "nvptx" ? TargetKind::Nvptx : TargetKind::Amdgcn;
  if (family == name) model = kind == TargetKind::Nvptx ? "sm_70" : "gfx90a";
  static std::map<std::pair<std::string, bool>, std::unique_ptr<TargetMachine>> machines;
  std::unique_ptr<TargetMachine>& machine = machines[{name.str(), optimise}];
  if (!machine)
    if (Error error = createGpuMachine(kind, model, optimise).moveInto(machine)) return error;
  Target target{kind, machine.get(), {}};
  if (hasNarrowWaves(model) && warpSizeOf(*machine) == 64) target.features = {abi::wideWaveFeature};
  return target;
}

void retarget(Module& module, const TargetMachine& machine) {
  if (machine.getTargetTriple().isAMDGCN() && module.getTargetTriple().isSPIR()) adaptLocalPointers(module);
  // Like SPIR's, this layout aligns a vector to its size rounded up to a power of two.
  module.setDataLayout(machine.createDataLayout());
  module.setTargetTriple(machine.getTargetTriple());
  module.setPICLevel(PICLevel::BigPIC);
  for (Function& function : module) {
    for (StringRef attribute : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(attribute);
    if (function.getCallingConv() == CallingConv::SPIR_FUNC) function.setCallingConv(CallingConv::C);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallBase>(&instruction);
          call && call->getCallingConv() == CallingConv::SPIR_FUNC)
        call->setCallingConv(CallingConv::C);
  }
}

} // namespace weft::compiler
