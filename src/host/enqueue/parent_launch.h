// Launches whose kernels may enqueue others.
#pragma once

#include "host/enqueue/device_event.h"
#include "runtime/objects/kernel.h"

#include <functional>

namespace weft::host {

/// Kernels know it as `abi::Launch::host`. Its children join their queues when its own work-items have all
/// ended, and its command ends after theirs, with the first failure among them.
class ParentLaunch final : public Job {
public:
  /// `prepare` makes the job for the work-items, from a range that names this launch.
  ParentLaunch(const Device& device, const Kernel& kernel, NdRange range,
               const std::function<std::unique_ptr<Job>(const NdRange&)>& prepare);

  const Device& device() const { return device_; }
  const Kernel& kernel() const { return *kernel_; }
  /// As it was when the host enqueued the first ancestor; may be null.
  Queue* defaultQueue() const { return defaultQueue_.get(); }

  /// For a launch that is a child: it keeps `literal` and its ancestors' default queue, and gives `event` its
  /// times.
  void descendFrom(const ParentLaunch& parent, std::shared_ptr<void> literal, Ref<DeviceEvent> event);
  /// Any of the launch's threads may call this.
  void addChild(Ref<Event> command, std::vector<Ref<Event>> waits);

  void start(Event& event) override;
  bool lingers(Event& event, cl_int status) override;
  void describe(trace::Label& label) const override { body_->describe(label); }
  void account(profile::Entry& entry) const override { body_->account(entry); }

private:
  struct Child {
    Ref<Event> command;
    std::vector<Ref<Event>> waits;
  };

  void release(const Child& child, cl_int ownStatus);
  /// For the end of a child, or of the releasing.
  void countEnd(cl_int status);
  void noteTimes();

  const Device& device_;
  Ref<Kernel> kernel_;
  Ref<Queue> defaultQueue_;
  /// The queues among the arguments.
  std::vector<Ref<Queue>> queues_;
  std::shared_ptr<void> literal_;
  Ref<DeviceEvent> ownEvent_;
  std::unique_ptr<Job> body_;

  Event* event_ = nullptr;
  uint64_t startTime_ = 0;
  /// Zero until the work-items have ended.
  uint64_t endTime_ = 0;
  Mutex mutex_;
  std::vector<Child> children_;
  std::atomic<uint64_t> unfinished_ = 1;
  std::atomic<cl_int> status_ = CL_COMPLETE;
};

} // namespace weft::host
