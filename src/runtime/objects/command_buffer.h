#pragma once

#include "runtime/memory/migration.h"
#include "runtime/objects/khr_command_buffer.h"
#include "runtime/objects/queue.h"

// NOLINTNEXTLINE(clang-diagnostic-reserved-*, readability-identifier-naming): Khronos chose this name.
struct _cl_command_buffer_khr : weft::Handle<weft::khr::invalidCommandBuffer> {};

namespace weft {

/// A step that calls `prepare` for each replay. It is also called once now, so that its errors come early.
Ref<RecordedCommand> makeStep(std::function<std::unique_ptr<Job>()> prepare);

/// A command of a buffer, with all that it needs.
struct Step {
  /// Null if there is nothing to do.
  Ref<RecordedCommand> command;
  std::vector<BufferUse> uses;
  AddressHull addresses;
  /// A launch that an update has yet to give some of its arguments.
  bool isUnfinished = false;
};

/// Commands for one device, which run in the order of their recording. That satisfies all sync points, since
/// a command can only name earlier ones. A replay changes nothing, so any number may run at once, and one
/// that has been enqueued knows of no later update.
class CommandBuffer final : public _cl_command_buffer_khr, public Counted {
public:
  struct Update {
    khr::SyncPoint point;
    Step step;
  };

  CommandBuffer(Queue& queue, std::vector<cl_properties> properties, bool isMutable)
      : queue_(&queue), properties_(std::move(properties)), isMutable_(isMutable) {}

  /// Kernels on an FPGA wait for one another, so there an out-of-order queue must really run them at once.
  static cl_command_queue_properties supportedQueueFlags(const Device& device) {
    return device.capabilities().replaysOutOfOrder ? Queue::supportedFlags : CL_QUEUE_PROFILING_ENABLE;
  }

  Queue& queue() const { return *queue_; }
  /// As the application gave them, with the final zero.
  const std::vector<cl_properties>& properties() const { return properties_; }
  bool isMutable() const { return isMutable_; }
  bool isFinal() const { return isFinal_; }
  bool isExecutable() const { return isFinal_ && unfinished_ == 0; }
  bool has(khr::SyncPoint point) const { return point != 0 && point <= lastPoint_; }

  /// These two throw CL_INVALID_OPERATION once the buffer is final. `handle` lasts as long as the buffer.
  khr::SyncPoint record(Step step, Ref<Counted> handle = {});
  void finalise();
  /// Requires a mutable buffer that is final. Cannot fail.
  void update(std::span<Update> updates);

  /// Adds one command. Requires an executable buffer, and a queue with the same context and device.
  Ref<Event> enqueue(Queue& queue, std::span<const cl_event> waitList);

private:
  /// The steps as they are replayed.
  struct Script {
    std::vector<Ref<RecordedCommand>> commands{};
    /// Without repeats.
    std::vector<BufferUse> uses{};
    AddressHull addresses{};
    bool isJoined;
  };

  /// Requires the lock.
  std::shared_ptr<const Script> makeScript(bool joins) const;
  std::shared_ptr<const Script> presentScript();

  Ref<Queue> queue_;
  std::vector<cl_properties> properties_;
  bool isMutable_;
  Mutex mutex_;
  std::atomic<bool> isFinal_ = false;
  std::atomic<khr::SyncPoint> lastPoint_ = 0;
  std::atomic<size_t> unfinished_ = 0;
  /// A final buffer keeps them only if it is mutable.
  std::vector<Step> steps_;
  std::vector<Ref<Counted>> handles_;
  /// Null after an update.
  std::shared_ptr<const Script> script_;
};

} // namespace weft
