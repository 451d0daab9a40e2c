#include "compiler/targets/cpu_target.h"

#include "image/host.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
constexpr StringLiteral baselineFeatures[] = {"64bit", "cmov", "cx8", "fxsr", "mmx", "sse", "sse2"};

/// A CPU's name brings extensions that the runtime cannot detect or that a hypervisor hides, so all are
/// switched off before those of the host are switched on. The name is left to choose the tuning.
std::string hostFeatureString() {
  SubtargetFeatures features;
  for (const auto& feature : sys::getHostCPUFeatures())
    if (!is_contained(baselineFeatures, feature.getKey())) features.AddFeature(feature.getKey(), false);
  for (const std::string& feature : image::hostFeatures()) features.AddFeature(feature);
  return features.getString();
}

StringRef hostCpu() {
  StringRef name = sys::getHostCPUName();
  return name == "generic" ? StringRef(levels[0]) : name;
}

Expected<CpuTarget> createTarget(StringRef name, bool optimise) {
  bool isHost = name == "host";
  if (!isHost && !is_contained(levels, name))
    return createStringError("unknown target '" + name + "'; choose from host, " +
                             join(ArrayRef(levels), ", "));

  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  Triple triple{StringRef(image::hostTriple())};
  std::string error;
  const Target* backEnd = TargetRegistry::lookupTarget(triple, error);
  if (!backEnd) return createStringError(error);

  // Never empty, so that a pipeline can append to it.
  std::string features = isHost ? hostFeatureString() : "+sse2";
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  CpuTarget target;
  target.machine.reset(backEnd->createTargetMachine(
      triple, isHost ? hostCpu() : name, features, options, Reloc::PIC_, CodeModel::Small,
      optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
  for (std::string& feature : image::detectableFeatures())
    if (target.machine->getMCSubtargetInfo()->checkFeatures("+" + feature))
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

void retarget(Module& module, const TargetMachine& machine) {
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
