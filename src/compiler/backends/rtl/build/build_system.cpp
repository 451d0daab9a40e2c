#include "compiler/backends/fpga/analyse_design.h"
#include "compiler/backends/rtl/build/build_kernel.h"
#include "compiler/backends/rtl/build/channels.h"
#include "compiler/backends/rtl/lower/lower_kernel.h"
#include "compiler/common/fpga_dialect.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// The design has one clock, so a kernel that asks for one sets it for all.
unsigned chooseClock(const Module& module, const HardwareOptions& options, const Part& part) {
  unsigned asked = 0;
  for (const Function& kernel : module)
    if (kernel.hasFnAttribute(fpga::clockAttribute))
      asked = std::max(asked, fpga::numbersOf(kernel, fpga::clockAttribute)[0]);
  // Above this no logic would fit between two registers.
  auto most = static_cast<unsigned>(1000 / (part.delays.registers + 2 * part.delays.logic));
  return std::min(options.megahertz ? options.megahertz : asked > 1 ? asked : part.megahertz, most);
}

Error buildCopies(Function& kernel, const image::KernelInfo& info, const KernelDesign& design,
                  const ChannelNumbers& channels, Optimiser& optimiser, System& system) {
  Expected<LaunchLimits> limits =
      lowerKernel(kernel, info, design, system.operators->clock(), system.options.mayReorderSums, optimiser);
  if (!limits) return limits.takeError();
  uint64_t copies = design.isAutorun ? design.copies() : 1;
  auto [width, height, depth] = design.computeUnits;
  for (uint64_t copy : seq(copies)) {
    std::array id{static_cast<uint32_t>(copy % width), static_cast<uint32_t>(copy / width % height),
                  static_cast<uint32_t>(copy / width / height)};
    KernelHardware& hardware = system.kernels.emplace_back();
    hardware.info = &info;
    hardware.name = info.name;
    for (unsigned dimension : seq(copies == 1 ? 0 : depth > 1 ? 3 : height > 1 ? 2 : 1))
      hardware.name += formatv("[{0}]", id[dimension]).str();
    hardware.limits = *limits;
    ValueToValueMapTy unused;
    Function& own = copies == 1 ? kernel : *CloneFunction(&kernel, unused);
    finishCopy(own, id, optimiser);
    assert(!verifyFunction(own, &errs()));
    KernelContext context(own, optimiser, channels, system.options, *system.operators, hardware);
    if (Error error = buildKernel(context, system.channels)) return error;
    if (copies != 1) optimiser.erase(own);
  }
  return Error::success();
}

} // namespace

Expected<std::unique_ptr<System>> buildSystem(Module& module, ArrayRef<image::KernelInfo> kernels,
                                              ArrayRef<KernelDesign> designs, TargetMachine& machine,
                                              const HardwareOptions& options) {
  auto system = std::make_unique<System>();
  system->options = options;
  system->part = options.part.empty() ? parts : findPart(options.part);
  if (!system->part)
    return createStringError("there is no part '" + options.part + "'; name one of " +
                             llvm::join(map_range(parts, [](const Part& part) { return part.name; }), ", "));
  system->megahertz = system->targetMegahertz = chooseClock(module, options, *system->part);
  system->operators.emplace(system->part->delays, system->megahertz);
  ChannelNumbers channels = listChannels(module, system->channels);
  Optimiser optimiser(machine);
  for (auto [info, design] : zip(kernels, designs))
    if (Error error = buildCopies(*module.getFunction(info.name), info, design, channels, optimiser, *system))
      return error;
  for (const KernelHardware& kernel : system->kernels)
    for (const Pipeline& pipeline : kernel.pipelines)
      system->megahertz = std::min(system->megahertz, static_cast<unsigned>(1001 / pipeline.schedule.period));
  if (Error error = connectChannels(*system)) return error;
  return system;
}

} // namespace weft::compiler::rtl
