#pragma once

#include "runtime/error.h"
#include "runtime/event.h"

namespace weft {

namespace trace {
struct QueueTracks;
}

class Queue final : public _cl_command_queue, public Counted {
public:
  static constexpr cl_command_queue_properties supportedFlags =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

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
  bool isProfiling() const { return flags_ & CL_QUEUE_PROFILING_ENABLE; }

  /// Adds a command. A marker or barrier with an empty wait list waits for all earlier commands, and a
  /// barrier holds back all later ones.
  Ref<Event> enqueue(cl_command_type type, std::unique_ptr<Job> job, std::span<const cl_event> waitList,
                     const AddressHull& addresses = {});
  /// The unfinished commands, in all of the context's queues, that may use a block of shared memory.
  static std::vector<Ref<Event>> commandsThatTouch(const Context& context, uintptr_t start, size_t size);
  /// For a device that had to abandon a command. The next wait on the queue reports `code`, since few
  /// applications look at the status of events.
  void noteFault(cl_int code) { fault_ = code; }
  /// Throws the fault, if there is one, and forgets it.
  void checkFault() {
    if (fault_.load(std::memory_order_relaxed) == CL_SUCCESS) return;
    cl_int code = fault_.exchange(CL_SUCCESS);
    require(code == CL_SUCCESS, code);
  }

  /// Waits for every command enqueued so far.
  void finish();

private:
  friend class Event;

  /// These require `graphMutex`.
  void addEdges(Event& command, std::span<const cl_event> waitList);
  void append(Event& command);
  void remove(Event& command);

  Ref<Context> context_;
  Device& device_;
  Ref<Counted> deviceState_;
  cl_command_queue_properties flags_;
  std::vector<cl_queue_properties> properties_;
  /// Null unless there is a trace.
  std::unique_ptr<trace::QueueTracks> tracks_;

  std::atomic<cl_int> fault_ = CL_SUCCESS;
  uint64_t commandCount_ = 0;
  /// The newest unfinished command, from which the others are linked.
  Event* newest_ = nullptr;
  /// The newest unfinished barrier of an out-of-order queue.
  Event* barrier_ = nullptr;
};

} // namespace weft
