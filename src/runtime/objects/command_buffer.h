#pragma once

#include "runtime/memory/migration.h"
#include "runtime/objects/khr_command_buffer.h"
#include "runtime/objects/queue.h"

#include <set>

// NOLINTNEXTLINE(clang-diagnostic-reserved-*, readability-identifier-naming): Khronos chose this name.
struct _cl_command_buffer_khr : weft::Handle<weft::khr::invalidCommandBuffer> {};

namespace weft {

/// A step that calls `prepare` for each replay. It is also called once now, so that its errors come early.
Ref<RecordedCommand> makeStep(std::function<std::unique_ptr<Job>()> prepare);

/// Commands for one device, which run in the order of their recording. That satisfies all sync points, since
/// a command can only name earlier ones. A replay changes nothing, so any number may run at once.
class CommandBuffer final : public _cl_command_buffer_khr, public Counted {
public:
  CommandBuffer(Queue& queue, std::vector<cl_properties> properties)
      : queue_(&queue), properties_(std::move(properties)) {}

  /// Kernels on an FPGA wait for one another, so there an out-of-order queue must really run them at once.
  static cl_command_queue_properties supportedQueueFlags(const Device& device) {
    return device.capabilities().replaysOutOfOrder ? Queue::supportedFlags : CL_QUEUE_PROFILING_ENABLE;
  }

  Queue& queue() const { return *queue_; }
  /// As the application gave them, with the final zero.
  const std::vector<cl_properties>& properties() const { return properties_; }
  bool isFinal() const { return isFinal_; }
  bool has(khr::SyncPoint point) const { return point != 0 && point <= lastPoint_; }

  /// These two throw CL_INVALID_OPERATION once the buffer is final. `step` is null if there is nothing to do.
  khr::SyncPoint record(Ref<RecordedCommand> step, std::span<const BufferUse> uses,
                        const AddressHull& addresses);
  void finalise();

  /// Adds one command. Requires a final buffer, and a queue with the same context and device.
  Ref<Event> enqueue(Queue& queue, std::span<const cl_event> waitList) const;

private:
  Ref<Queue> queue_;
  std::vector<cl_properties> properties_;
  Mutex mutex_;
  std::atomic<bool> isFinal_ = false;
  std::atomic<khr::SyncPoint> lastPoint_ = 0;
  std::vector<Ref<RecordedCommand>> steps_;
  /// What all the steps need, without repeats.
  std::vector<BufferUse> uses_;
  std::set<std::tuple<const Buffer*, size_t, size_t, Access>> knownUses_;
  AddressHull addresses_;
};

} // namespace weft
