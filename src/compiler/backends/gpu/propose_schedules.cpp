#include "compiler/backends/gpu/propose_schedules.h"

#include "abi/gpu.h"
#include "compiler/analysis/variants.h"
#include "compiler/backends/gpu/overlap_loads.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// In instructions. A shorter kernel needs few registers, and a longer one gets no tiles.
constexpr unsigned leastPressedKernel = 150;
constexpr unsigned longestTiledKernel = 400;

} // namespace

void proposeGpuSchedules(Kernel& kernel, Lowering& lowering) {
  if (!lowering.options.wantsAlternatives) return;
  using Choice = image::ScheduleChoice;
  Function& item = *kernel.function;
  const Choice& own = lowering.options.schedule;
  const image::GpuCode& code = kernel.code.gpu;
  auto propose = [&](uint32_t Choice::* member, uint32_t value) {
    Choice choice = own;
    if (member == &Choice::width || member == &Choice::rows) {
      choice.width = code.itemsPerThread;
      choice.rows = code.rowsPerThread;
    }
    if (std::exchange(choice.*member, value) != value) kernel.code.tuning.alternatives.push_back(choice);
  };
  // Work-items that share a thread or a block would draw their tickets in another order.
  bool mayRegroup = code.ignoresGroups && !showsOrder(item);
  if (mayRegroup && item.getInstructionCount() <= longestTiledKernel) {
    propose(&Choice::width, code.itemsPerThread > 1 ? code.itemsPerThread / 2 : 2);
    if (usesDimension(item, abi::rowDimension(kernel.code.vectorDimension)))
      propose(&Choice::rows,
              code.rowsPerThread < image::mostJammedRows ? code.rowsPerThread * 2 : code.rowsPerThread / 2);
  }
  if (item.getInstructionCount() >= leastPressedKernel) {
    // Where a multiprocessor's 64 Ki registers hold another whole number of warps.
    for (uint32_t registers : {128, 64, 96, 255, 40}) propose(&Choice::registers, registers);
  }
  if (hasReadingLoop(lowering.optimiser.analyses().getResult<LoopAnalysis>(item)))
    for (uint32_t turns : {4, 32, 1}) propose(&Choice::unroll, turns);
  if (mayRegroup)
    for (uint32_t threads : {64, 512}) propose(&Choice::block, threads);
}

} // namespace weft::compiler
