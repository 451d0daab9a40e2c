// Runs of brief commands in a command buffer, which share one task.
#pragma once

#include "host/pool/thread_pool.h"

namespace weft::host {

/// A recorded launch that one thread can run with no job of its own.
class BriefLaunch {
public:
  virtual ~BriefLaunch() = default;
  /// Requires `DefaultFloatMode`. False if memory is short.
  virtual bool run() const = 0;
};

/// Runs its members in turn on one thread, until one fails.
class Batch final : public Task {
public:
  /// The batch with which `replay` ends, which is added if need be.
  static Batch& atEndOf(Replay& replay);

  /// `owner` holds `launch`. An instant one takes zero `nanoseconds`.
  void add(RecordedCommand& owner, const BriefLaunch& launch, uint64_t nanoseconds);
  /// Requires an instant job.
  void add(std::unique_ptr<Job> job);

private:
  struct Member {
    Ref<RecordedCommand> owner;
    const BriefLaunch* launch = nullptr;
    std::unique_ptr<Job> job;
  };

  bool isInstant() const override { return nanoseconds_ == 0; }
  void describe(trace::Label& label) const override;
  void work(uint32_t thread) override;
  cl_int conclude() override { return status_; }

  std::vector<Member> members_;
  uint64_t nanoseconds_ = 0;
  cl_int status_ = CL_COMPLETE;
};

} // namespace weft::host
