#pragma once

#include "api/memory.h"
#include "runtime/device.h"
#include "runtime/queue.h"

namespace weft {

/// The arguments that all clEnqueue functions have in common, checked.
class Command {
public:
  Command(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut)
      : queue_(checked<Queue>(queue)),
        waitList_(checkedList(waitCount, waitList, CL_INVALID_EVENT_WAIT_LIST)), eventOut_(eventOut) {
    for (cl_event event : waitList_)
      checkContext(checked<Event>(event, CL_INVALID_EVENT_WAIT_LIST).context());
  }

  Device& device() const { return queue_.device(); }
  void checkContext(const Context& context) const {
    require(&context == &queue_.context(), CL_INVALID_CONTEXT);
  }

  Buffer& checkedMemory(cl_mem handle) const {
    auto& memory = checked<Buffer>(handle);
    checkContext(memory.context());
    return memory;
  }

  Buffer& checkedBuffer(cl_mem handle) const { return checkedMemory(&checkedPlainBuffer(handle)); }

  void enqueue(cl_command_type type, std::unique_ptr<Job> job = nullptr, bool blocks = false) const {
    Ref<Event> event = queue_.enqueue(type, std::move(job), waitList_);
    if (blocks) {
      cl_int status = event->wait();
      require(status == CL_COMPLETE, status);
    }
    if (eventOut_) *eventOut_ = toHandle(event);
  }

private:
  Queue& queue_;
  std::span<const cl_event> waitList_;
  cl_event* eventOut_;
};

} // namespace weft
