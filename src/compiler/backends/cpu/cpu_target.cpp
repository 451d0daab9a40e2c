#include "compiler/backends/cpu/cpu_target.h"

#include "image/native_target.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
constexpr StringLiteral baselineFeatures[] = {"64bit", "cmov", "cx8", "fxsr", "mmx", "sse", "sse2"};

/// What a target's name stands for.
struct Cpu {
  Triple triple;
  std::string name;
  std::vector<std::string> features;
};

Expected<const llvm::Target&> findBackEnd(const Triple& triple) {
  if (triple.str() == x86Triple) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
  } else if (triple.str() == aarch64Triple) {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
  } else {
    return createStringError("there is no code generator for '" + triple.str() + "'");
  }
  std::string error;
  if (const llvm::Target* backEnd = TargetRegistry::lookupTarget(triple, error)) return *backEnd;
  return createStringError(error);
}

std::unique_ptr<MCSubtargetInfo> describe(const Triple& triple, StringRef cpu) {
  return std::unique_ptr<MCSubtargetInfo>(
      cantFail(findBackEnd(triple)).createMCSubtargetInfo(triple, cpu, ""));
}

/// `checkFeatures` also works out all that a feature implies, which is slow for a whole list.
bool hasFeature(const MCSubtargetInfo& subtarget, StringRef name) {
  return any_of(subtarget.getAllProcessorFeatures(), [&](const SubtargetFeatureKV& feature) {
    return name == feature.Key && subtarget.hasFeature(feature.Value);
  });
}

/// The CPU with those of its extensions that the runtime can detect.
Cpu namedCpu(std::string_view triple, StringRef name) {
  Cpu cpu{Triple(StringRef(triple)), name.str(), detectableFeatures(triple)};
  std::unique_ptr<MCSubtargetInfo> subtarget = describe(cpu.triple, name);
  erase_if(cpu.features, [&](const std::string& feature) { return !hasFeature(*subtarget, feature); });
  return cpu;
}

/// `text` is `CPU`, `CPU:sveBITS` or `sveBITS`. A name alone brings no SVE: it does not settle the registers'
/// length, and many phones hide the extension.
Expected<Cpu> aarch64Cpu(StringRef text) {
  auto [name, length] = text.starts_with("sve") ? std::pair(StringRef("generic"), text) : text.split(':');
  if (!describe(Triple(StringRef(aarch64Triple)), "")->isCPUStringValid(name))
    return createStringError("unknown AArch64 CPU '" + name +
                             "'; use a name of LLVM's, such as cortex-a53, cortex-a76 or neoverse-n1");
  Cpu cpu = namedCpu(aarch64Triple, name);
  if (text == name) {
    erase_if(cpu.features, [](StringRef feature) { return feature.starts_with("sve"); });
    return cpu;
  }
  if (name == "generic") cpu.features = {"fullfp16", "sve"};
  if (!is_contained(cpu.features, "sve")) return createStringError(name + " has no SVE");
  cpu.features.push_back(length.str());
  if (sveBitsIn(cpu.features) == 0)
    return createStringError("unknown length of SVE register '" + length +
                             "'; choose from sve128, sve256 and sve512");
  return cpu;
}

/// Reads what `image::exactTarget` writes.
Expected<Cpu> exactCpu(StringRef text) {
  auto [triple, rest] = text.split('/');
  auto [name, features] = rest.split('/');
  Cpu cpu{Triple(triple), name.str(), {}};
  if (Error error = findBackEnd(cpu.triple).takeError()) return error;
  std::vector<std::string> known = detectableFeatures(triple);
  for (StringRef feature : split(features, ',')) {
    if (feature.empty()) continue;
    if (!is_contained(known, feature)) return createStringError("unknown CPU extension '" + feature + "'");
    cpu.features.push_back(feature.str());
  }
  if (is_contained(cpu.features, "sve") != (sveBitsIn(cpu.features) != 0))
    return createStringError("SVE and the length of its registers go together");
  bool isNative = triple == StringRef(hostTriple());
  if (isNative && name == "host") cpu.name = sys::getHostCPUName();
  // The name only chooses the tuning, so one that cannot be used is no reason to fail.
  bool isValid = describe(cpu.triple, "")->isCPUStringValid(cpu.name);
  if (cpu.triple.isAArch64()) {
    if (!isValid) cpu.name = "generic";
  } else if (!is_contained(levels, cpu.name) &&
             (!isNative || X86::parseArchX86(cpu.name, /*Only64Bit=*/true) == X86::CK_None)) {
    cpu.name = levels[0];
  }
  return cpu;
}

Expected<Cpu> parseTarget(StringRef name) {
  if (name == "host") return exactCpu(image::hostTarget());
  if (is_contained(levels, name)) return namedCpu(x86Triple, name);
  if (name == "aarch64") return aarch64Cpu("generic");
  if (name.consume_front("aarch64:")) return aarch64Cpu(name);
  if (name.count('/') == 2) return exactCpu(name);
  return createStringError("unknown target '" + name + "'; choose from host, " +
                           join(ArrayRef(levels), ", ") +
                           ", aarch64[:CPU][:sveBITS], nvptx[:sm_NN], amdgcn[:gfxNNN], fpga");
}

/// Never empty, so that a pipeline can append to it.
std::string featureString(const Cpu& cpu) {
  SubtargetFeatures features;
  if (cpu.triple.isAArch64()) {
    features.AddFeature("neon");
    // Code for Armv8.0 may meet the Cortex-A53's fault in a multiply-add that follows a memory access.
    if (!is_contained(cpu.features, "lse")) features.AddFeature("fix-cortex-a53-835769");
  } else if (is_contained(levels, cpu.name)) {
    features.AddFeature("sse2");
  } else {
    // A CPU's name brings extensions that the runtime cannot detect or that a hypervisor hides, so all are
    // switched off before the wanted ones are switched on. The name is left to choose the tuning.
    // LLVM reads the list slowly and often, so it names none that is already off.
    std::unique_ptr<MCSubtargetInfo> left = describe(cpu.triple, cpu.name);
    auto switchOff = [&](StringRef feature) {
      if (is_contained(baselineFeatures, feature) || !hasFeature(*left, feature)) return;
      left->ApplyFeatureFlag(("-" + feature).str());
      features.AddFeature(feature, false);
    };
    // This takes most of the others with it.
    switchOff("sse3");
    for (const auto& feature : sys::getHostCPUFeatures()) switchOff(feature.getKey());
  }
  // LLVM learns the length of SVE's registers from each function.
  for (const std::string& feature : cpu.features)
    if (sveBitsIn({&feature, 1}) == 0) features.AddFeature(feature);
  // The machine, unlike its functions, takes extensions from the name, and `vectorUnitOf` asks the machine.
  if (cpu.triple.isAArch64() && !is_contained(cpu.features, "fullfp16"))
    features.AddFeature("fullfp16", false);
  return features.getString();
}

Expected<CpuTarget> createTarget(StringRef name, bool optimise) {
  Expected<Cpu> cpu = parseTarget(name);
  if (!cpu) return cpu.takeError();
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  CpuTarget target;
  target.machine.reset(cantFail(findBackEnd(cpu->triple))
                           .createTargetMachine(cpu->triple, cpu->name, featureString(*cpu), options,
                                                Reloc::PIC_, CodeModel::Small,
                                                optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
  // Unoptimised AArch64 code would take a second instruction selector, which knows fewer vector operations.
  target.machine->setGlobalISel(false);
  for (std::string& feature : detectableFeatures(cpu->triple.str()))
    if (cpu->triple.isAArch64() ? is_contained(cpu->features, feature)
                                : target.machine->getMCSubtargetInfo()->checkFeatures("+" + feature))
      target.features.push_back(std::move(feature));
  return target;
}

} // namespace

Expected<CpuTarget&> findCpuTarget(StringRef name, bool optimise) {
  static std::map<std::pair<std::string, bool>, CpuTarget> targets;
  CpuTarget& target = targets[{name.str(), optimise}];
  if (!target.machine)
    if (Error error = createTarget(name, optimise).moveInto(target)) return error;
  return target;
}

} // namespace weft::compiler
