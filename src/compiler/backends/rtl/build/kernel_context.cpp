#include "compiler/backends/rtl/build/kernel_context.h"

#include "compiler/backends/fpga/units.h"
#include "compiler/backends/rtl/lower/calls.h"

using namespace llvm;

namespace weft::compiler::rtl {

KernelContext::KernelContext(Function& kernel, Optimiser& optimiser, const ChannelNumbers& channels,
                             const HardwareOptions& options, Operators& operators, KernelHardware& hardware)
    : kernel(kernel), layout(kernel.getDataLayout()), channels(channels), options(options),
      operators(operators), hardware(hardware), loops(optimiser.analyses().getResult<LoopAnalysis>(kernel)),
      dominators(optimiser.analyses().getResult<DominatorTreeAnalysis>(kernel)),
      evolution(optimiser.analyses().getResult<ScalarEvolutionAnalysis>(kernel)),
      blocks(fpga::blocksInOrder(kernel, loops)), narrowing(kernel, loops, evolution),
      addresses(kernel, loops),
      accesses(kernel, loops, addresses, optimiser.analyses().getResult<AAManager>(kernel)),
      units(fpga::numberUnits(accesses, addresses, options.hasStrictVolatile)),
      hasFence(hasGlobalFence(kernel)) {
  for (auto [position, block] : enumerate(blocks)) positions[block] = position;
  for (const fpga::Access& access : accesses.all()) accessOf[access.instruction] = &access;
}

uint32_t KernelContext::slotOf(const Value& value, unsigned leaf, unsigned width, bool isIncoming) {
  auto [entry, isNew] = slots.try_emplace({&value, leaf, isIncoming}, hardware.slots.size());
  if (isNew) hardware.slots.push_back({nameOf(value), width, std::nullopt});
  return entry->second;
}

uint32_t KernelContext::controlSlot(StringRef name, uint32_t firstBit, unsigned width) {
  auto [entry, isNew] = slots.try_emplace({nullptr, firstBit, width}, hardware.slots.size());
  if (isNew) hardware.slots.push_back({name.str(), width, firstBit});
  return entry->second;
}

} // namespace weft::compiler::rtl
