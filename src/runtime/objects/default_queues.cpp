#include "runtime/objects/default_queues.h"

#include "runtime/objects/queue.h"

#include <mutex>

namespace weft {

Ref<Queue> DefaultQueues::held(const Device& device) {
  Queue* queue = queues_[&device];
  return Ref<Queue>::ifAlive(queue && queue->referenceCount() != 0 ? queue : nullptr);
}

Ref<Queue> DefaultQueues::find(const Device& device) {
  std::lock_guard lock(mutex_);
  return held(device);
}

Queue* DefaultQueues::retainOrMake(const Device& device, const std::function<Ref<Queue>()>& make) {
  Ref<Queue> queue;
  std::lock_guard lock(mutex_);
  queue = held(device);
  if (!queue) queue = make();
  queue->retain();
  return queues_[&device] = queue.get();
}

void DefaultQueues::replaceWith(Queue& queue) {
  std::lock_guard lock(mutex_);
  queues_[&queue.device()] = &queue;
}

void DefaultQueues::forget(const Queue& queue) {
  std::lock_guard lock(mutex_);
  std::erase_if(queues_, [&](const auto& entry) { return entry.second == &queue; });
}

} // namespace weft
