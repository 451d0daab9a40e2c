#include "runtime/objects/command_buffer.h"

#include "runtime/objects/kernel.h"

#include <mutex>
#include <set>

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

khr::SyncPoint CommandBuffer::record(Step step, Ref<Counted> handle) {
  std::lock_guard lock(mutex_);
  require(!isFinal_, CL_INVALID_OPERATION);
  require(lastPoint_ != CL_UINT_MAX, CL_OUT_OF_RESOURCES);
  if (handle) handles_.push_back(std::move(handle));
  unfinished_ += steps_.emplace_back(std::move(step)).isUnfinished;
  return ++lastPoint_;
}

std::shared_ptr<const CommandBuffer::Script> CommandBuffer::makeScript(bool joins) const {
  Script script{.isJoined = joins};
  std::set<std::tuple<const Buffer*, size_t, size_t, Access>> known;
  for (const Step& step : steps_) {
    for (const BufferUse& use : step.uses)
      if (known.emplace(use.buffer.get(), use.offset, use.size, use.access).second)
        script.uses.push_back(use);
    script.addresses.add(step.addresses);
    if (step.command) script.commands.push_back(step.command);
  }
  if (Ref<RecordedCommand> joined = joins ? queue_->device().joinSteps(script.commands) : nullptr)
    script.commands = {std::move(joined)};
  return std::make_shared<const Script>(std::move(script));
}

void CommandBuffer::finalise() {
  std::lock_guard lock(mutex_);
  require(!isFinal_, CL_INVALID_OPERATION);
  if (unfinished_ == 0) script_ = makeScript(true);
  if (!isMutable_) steps_ = {};
  isFinal_ = true;
}

void CommandBuffer::update(std::span<Update> updates) {
  // What is replaced goes after the lock, since that may run the application's callbacks.
  std::shared_ptr<const Script> outdated;
  std::lock_guard lock(mutex_);
  for (auto& [point, step] : updates) {
    unfinished_ += step.isUnfinished;
    std::swap(steps_[point - 1], step);
    unfinished_ -= step.isUnfinished;
  }
  if (!updates.empty()) outdated.swap(script_);
}

/// Joining costs more than one replay saves, so it waits for a second without an update.
std::shared_ptr<const CommandBuffer::Script> CommandBuffer::presentScript() {
  std::lock_guard lock(mutex_);
  if (!script_ || !script_->isJoined) script_ = makeScript(script_ != nullptr);
  return script_;
}

Ref<Event> CommandBuffer::enqueue(Queue& queue, std::span<const cl_event> waitList) {
  std::shared_ptr<const Script> script = presentScript();
  Replay jobs;
  for (const Ref<RecordedCommand>& command : script->commands) command->addTo(jobs);
  if (jobs.empty()) jobs.emplace_back();
  if (!script->uses.empty())
    jobs[0] = withMigration(queue.device().memory(), script->uses, std::move(jobs[0]));

  auto replay = makeRef<Event>(queue, khr::commandBufferCommand, std::move(jobs[0]));
  replay->addJobs(std::span(jobs).subspan(1));
  queue.enqueue(*replay, waitList, script->addresses);
  return replay;
}

} // namespace weft
