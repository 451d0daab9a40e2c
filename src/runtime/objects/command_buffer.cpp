#include "runtime/objects/command_buffer.h"

#include "runtime/objects/kernel.h"

#include <mutex>

namespace weft {
namespace {

class PreparedStep final : public RecordedCommand {
public:
  explicit PreparedStep(std::function<std::unique_ptr<Job>()> prepare) : prepare_(std::move(prepare)) {
    prepare_();
  }

  void addTo(Replay& replay) override {
    std::unique_ptr<Job> job = prepare_();
    Job& own = *job;
    own.joinReplay(replay, std::move(job));
  }

private:
  std::function<std::unique_ptr<Job>()> prepare_;
};

} // namespace

Ref<RecordedCommand> makeStep(std::function<std::unique_ptr<Job>()> prepare) {
  return new PreparedStep(std::move(prepare));
}

Ref<RecordedCommand> DeviceKernel::recordLaunch(const Device& device, const Kernel& kernel,
                                                const NdRange& range) {
  return makeStep(
      [this, &device, frozen = kernel.freeze(), range] { return prepareLaunch(device, *frozen, range); });
}

khr::SyncPoint CommandBuffer::record(Ref<RecordedCommand> step, std::span<const BufferUse> uses,
                                     const AddressHull& addresses) {
  std::lock_guard lock(mutex_);
  require(!isFinal_, CL_INVALID_OPERATION);
  require(lastPoint_ != CL_UINT_MAX, CL_OUT_OF_RESOURCES);
  for (const BufferUse& use : uses)
    if (knownUses_.emplace(use.buffer.get(), use.offset, use.size, use.access).second) uses_.push_back(use);
  addresses_.add(addresses);
  if (step) steps_.push_back(std::move(step));
  return ++lastPoint_;
}

void CommandBuffer::finalise() {
  std::lock_guard lock(mutex_);
  require(!isFinal_, CL_INVALID_OPERATION);
  if (Ref<RecordedCommand> joined = queue_->device().joinSteps(steps_)) steps_ = {std::move(joined)};
  isFinal_ = true;
  knownUses_.clear();
}

Ref<Event> CommandBuffer::enqueue(Queue& queue, std::span<const cl_event> waitList) const {
  Replay jobs;
  for (const Ref<RecordedCommand>& step : steps_) step->addTo(jobs);
  if (jobs.empty()) jobs.emplace_back();
  if (!uses_.empty()) jobs[0] = withMigration(queue.device().memory(), uses_, std::move(jobs[0]));

  auto replay = makeRef<Event>(queue, khr::commandBufferCommand, std::move(jobs[0]));
  replay->addJobs(std::span(jobs).subspan(1));
  queue.enqueue(*replay, waitList, addresses_);
  return replay;
}

} // namespace weft
