#include "compiler/hardware.h"

#include "compiler/backends/fpga/analyse_design.h"
#include "compiler/backends/rtl/lower/lower_kernel.h"
#include "compiler/frontend/whole_program.h"
#include "compiler/report/explain_design.h"

#include <llvm/Support/PrettyStackTrace.h>

using namespace llvm;

namespace weft::compiler {
namespace {

Expected<std::vector<KernelDesign>> analyse(Module& module, const Target& target,
                                            ArrayRef<image::KernelInfo> kernels,
                                            const HardwareOptions& options) {
  PrettyStackTraceString stage("Analysing the design");
  if (Error error = makeWholeProgram(module, kernels, rtl::overlay, /*keepsHardwareHints=*/true))
    return error;
  retarget(module, *target.machine);
  if (Error error = rtl::prepareProgram(module, kernels, *target.machine)) return error;
  return fpga::analyseDesign(module, kernels, *target.machine, options.hasStrictVolatile);
}

BuiltKernel describe(const rtl::System& system, const image::KernelInfo& info) {
  BuiltKernel built{system.part->name.str(), system.targetMegahertz, system.megahertz};
  for (const rtl::KernelHardware& copy : system.kernels) {
    if (copy.info != &info) continue;
    append_range(built.loops, copy.loops);
    if (built.groupSize) continue;
    built.groupSize = copy.limits.groupSize;
    built.lanes = copy.limits.lanes;
    built.memories = copy.memories;
    for (const rtl::Pipeline& pipeline : copy.pipelines)
      for (const rtl::Port& port : pipeline.ports)
        built.ports.push_back({port.origin.place, std::array{"load", "store", "atomic"}[port.kind],
                               port.origin.name, 8 * port.bytes, port.isStreaming});
  }
  sort(built.loops);
  built.loops.erase(unique(built.loops), built.loops.end());
  return built;
}

} // namespace

Error explainHardware(Module& module, const Target& target, ArrayRef<image::KernelInfo> kernels,
                      const HardwareOptions& options, Decisions& decisions) {
  Expected<std::vector<KernelDesign>> designs = analyse(module, target, kernels, options);
  if (!designs) return designs.takeError();
  PrettyStackTraceString stage("Building the hardware");
  std::unique_ptr<rtl::System> system;
  Error error = rtl::buildSystem(module, kernels, *designs, *target.machine, options).moveInto(system);
  if (error && target.kind == TargetKind::Rtl) return error;
  std::string refusal = toString(std::move(error));
  for (auto [info, design] : zip(kernels, *designs)) {
    decisions.enterKernel(info.name, module.getFunction(info.name)->getSubprogram());
    explainDesign(design, system ? std::optional(describe(*system, info)) : std::nullopt, decisions);
    if (!system)
      decisions.kernel().notes.push_back(
          {{}, "hardware", "there are no intervals or banks to give, since " + refusal});
  }
  return Error::success();
}

Expected<rtl::Verilog> writeVerilog(Module& module, const Target& target, ArrayRef<image::KernelInfo> kernels,
                                    const HardwareOptions& options) {
  Expected<std::vector<KernelDesign>> designs = analyse(module, target, kernels, options);
  if (!designs) return designs.takeError();
  PrettyStackTraceString stage("Building the hardware");
  auto system = rtl::buildSystem(module, kernels, *designs, *target.machine, options);
  if (!system) return system.takeError();
  return rtl::printSystem(**system);
}

} // namespace weft::compiler
