#pragma once

#include "api/memory.h"
#include "runtime/device.h"
#include "runtime/queue.h"

#include <bit>

namespace weft {

constexpr cl_mem_migration_flags migrationFlags =
    CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;

/// The pattern of a fill that covers `size` bytes from `start`.
inline std::span<const std::byte> checkedPattern(const void* pattern, size_t patternSize, size_t start,
                                                 size_t size) {
  require(pattern && std::has_single_bit(patternSize) && patternSize <= maxFillPatternBytes,
          CL_INVALID_VALUE);
  require(start % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE);
  return {static_cast<const std::byte*>(pattern), patternSize};
}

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
  Context& context() const { return queue_.context(); }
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
      queue_.checkFault();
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
