#include "devices/fpga/fibre.h"

#include "base/arithmetic.h"
#include "base/hash.h"
#include "devices/fpga/scheduler.h"
#include "host/launch/thread_state.h"
#include "runtime/objects/error.h"

namespace weft::fpga {
namespace {

/// Private arrays are not on the stack, but a design that is unrolled far spills much.
constexpr size_t stackBytes = size_t{2} << 20;
constexpr size_t guardBytes = size_t{64} << 10;

constinit thread_local Fibre* running = nullptr;

/// Keeps the tops of many stacks out of one cache set.
size_t nextStagger() {
  static std::atomic<size_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed) % 64 * 7 * 64;
}

} // namespace

Fibre::Fibre(std::shared_ptr<Design> design, const host::LoadedKernel& loaded, const NdRange& range,
             const ArgumentBlock* arguments, const Kernel* kernel)
    : design(std::move(design)), loaded_(loaded), range_(range), arguments_(arguments),
      localBytes_((arguments ? arguments->localBytes() : roundUp(loaded.code.localBytes, abi::maxAlignment)) +
                  abi::maxAlignment),
      memory_(stackBytes + localBytes_ + loaded.code.cpu.workspaceBytes, Pages::Sparse) {
  if (!memory_.guardStart(guardBytes))
    throw Error(CL_OUT_OF_RESOURCES, "there is no memory for kernel '" + loaded.code.name + "'");
  stackTop_ = memory_.data() + stackBytes - nextStagger();
  localMemory_ = memory_.data() + stackBytes;
  if (loaded.variant.isChecked) {
    checks = std::make_unique<host::LaunchChecks>(loaded, kernel);
    checker_ = std::make_unique<host::Checker>(*checks, range.forKernels(), localMemory_, localBytes_);
  }
  switch_.prepare(
      memory_.data() + guardBytes, stackTop_, [](void* self) { static_cast<Fibre*>(self)->run(); }, this);
}

Fibre& Fibre::current() { return *running; }

void Fibre::resume() {
  running = this;
  host::setThreadMemory(localMemory_, localMemory_ + localBytes_, loaded_.code.cpu.workspaceBytes, stackTop_);
  switch_.enter();
}

void Fibre::suspend() { switch_.leave(); }

void Fibre::run() {
  Scheduler& scheduler = Scheduler::instance();
  host::DefaultFloatMode mode;
  abi::Launch launch = range_.forKernels();
  for (;;) {
    scheduler.mutex().unlock();
    // One group at a time, in the order of their ids.
    for (uint64_t index = 0; index < itemCount(launch.groupCount); ++index) {
      abi::GroupRange group{};
      for (uint64_t i = 0, rest = index; i < 3; rest /= launch.groupCount[i++]) {
        group.begin[i] = rest % launch.groupCount[i];
        group.end[i] = group.begin[i] + 1;
        group.localSize[i] =
            std::min(range_.localSize[i], range_.globalSize[i] - group.begin[i] * range_.localSize[i]);
      }
      const void* block = arguments_ ? arguments_->data() : nullptr;
      if (checker_)
        checker_->run(block, group, localMemory_ + localBytes_);
      else
        loaded_.entry(block, &launch, &group, localMemory_, localMemory_ + localBytes_);
    }
    scheduler.mutex().lock();
    if (!isAutorun()) scheduler.finish(*this, {});
    scheduler.restart(*this);
  }
}

std::string Fibre::name() const {
  if (!hasCopies) return loaded_.code.name;
  return loaded_.code.name + '(' + std::to_string(computeId[0]) + ',' + std::to_string(computeId[1]) + ',' +
         std::to_string(computeId[2]) + ')';
}

bool Fibre::repeatsItself() {
  uint64_t state = hashOf(switch_.contents()).low;
  if (std::ranges::count(states_, state) != 0) return true;
  states_[stateCount_++ % states_.size()] = state;
  return false;
}

} // namespace weft::fpga
