#pragma once

#include "runtime/objects/error.h"
#include "runtime/objects/event.h"

namespace weft {

namespace trace {
struct QueueTracks;
}

class Queue final : public _cl_command_queue, public Counted {
public:
  static constexpr cl_command_queue_properties supportedFlags =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
  /// A queue on a device grows as it needs to, so its size in bytes is only reported.
  static constexpr cl_uint preferredDeviceBytes = 1 << 20;
  static constexpr cl_uint mostDeviceBytes = 1 << 26;

  Queue(Context& context, Device& device, cl_command_queue_properties flags,
        std::vector<cl_queue_properties> properties);
  ~Queue() override;

  Context& context() const { return *context_; }
  Device& device() const { return device_; }
  Counted* deviceState() const { return deviceState_.get(); }
  cl_command_queue_properties flags() const { return flags_; }
  /// As the application gave them, with the final zero.
  const std::vector<cl_queue_properties>& properties() const { return properties_; }
  bool isInOrder() const { return !(flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  /// Only kernels add commands to such a queue.
  bool isOnDevice() const { return flags_ & CL_QUEUE_ON_DEVICE; }
  bool isProfiling() const { return flags_ & CL_QUEUE_PROFILING_ENABLE; }

  /// Adds a command. A marker or barrier with an empty wait list waits for all earlier commands, and a
  /// barrier holds back all later ones.
  Ref<Event> enqueue(cl_command_type type, std::unique_ptr<Job> job, std::span<const cl_event> waitList,
                     const AddressHull& addresses = {});
  /// The same for a command that has been made for this queue.
  void enqueue(Event& command, std::span<const cl_event> waitList, const AddressHull& addresses);

  /// A fault is a command's failure on its device, or that of a command which waited for such a one. Few
  /// applications look at the status of events, so later waits on the queue report the first.
  void noteFault(cl_int code) {
    cl_int none = CL_SUCCESS;
    fault_.compare_exchange_strong(none, code);
  }
  /// The fault, which is then forgotten, or CL_SUCCESS.
  cl_int takeFault() {
    if (fault_.load(std::memory_order_relaxed) == CL_SUCCESS) return CL_SUCCESS;
    unheardFault_ = noFault;
    return fault_.exchange(CL_SUCCESS);
  }
  /// For a wait on `command`: whether it or an earlier one had a fault that no wait has heard of. This does
  /// not affect `takeFault`.
  bool hearFaultUpTo(const Event& command) {
    return unheardFault_ <= command.sequence_ && unheardFault_.exchange(noFault) != noFault;
  }

  /// Waits for every command enqueued so far.
  void finish();

private:
  friend class Event;

  static constexpr uint64_t noFault = UINT64_MAX;

  /// These require `graphMutex`.
  void addEdges(Event& command, std::span<const cl_event> waitList);
  void append(Event& command, bool awaitsAll);
  void noteFaultOf(const Event& command, cl_int status);
  void remove(Event& command);

  Ref<Context> context_;
  Device& device_;
  Ref<Counted> deviceState_;
  cl_command_queue_properties flags_;
  std::vector<cl_queue_properties> properties_;
  /// Null unless there is a trace.
  std::unique_ptr<trace::QueueTracks> tracks_;

  std::atomic<cl_int> fault_ = CL_SUCCESS;
  /// The sequence of its command.
  std::atomic<uint64_t> unheardFault_ = noFault;
  uint64_t commandCount_ = 0;
  /// The newest unfinished command, from which the others are linked.
  Event* newest_ = nullptr;
  /// The newest unfinished barrier of an out-of-order queue.
  Event* barrier_ = nullptr;
};

} // namespace weft
