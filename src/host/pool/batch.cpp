#include "host/pool/batch.h"

#include "host/launch/launch.h"
#include "host/launch/thread_state.h"
#include "runtime/objects/event.h"
#include "runtime/trace/trace.h"

namespace weft::host {

void Task::joinReplay(Replay& replay, std::unique_ptr<Job> self) {
  if (!isInstant()) return Job::joinReplay(replay, std::move(self));
  Batch::atEndOf(replay).add(std::move(self));
}

Batch& Batch::atEndOf(Replay& replay) {
  if (replay.empty() || !dynamic_cast<Batch*>(replay.back().get()))
    replay.push_back(std::make_unique<Batch>());
  return static_cast<Batch&>(*replay.back());
}

void Batch::add(RecordedCommand& owner, const BriefLaunch& launch, uint64_t nanoseconds) {
  members_.push_back({&owner, &launch, nullptr});
  nanoseconds_ += nanoseconds;
  if (nanoseconds_ >= smallNanoseconds) setShape(1, false);
}

void Batch::add(std::unique_ptr<Job> job) { members_.push_back({{}, nullptr, std::move(job)}); }

void Batch::describe(trace::Label& label) const { label.add("commands", members_.size()); }

void Batch::work(uint32_t) {
  for (auto member = members_.begin(); member != members_.end() && status_ == CL_COMPLETE;) {
    if (member->job) {
      status_ = member++->job->runAtOnce(event());
      continue;
    }
    bool hasRun = true;
    for (DefaultFloatMode mode; hasRun && member != members_.end() && member->launch; ++member)
      hasRun = member->launch->run();
    if (!hasRun) status_ = reportShortage(event());
  }
}

} // namespace weft::host
