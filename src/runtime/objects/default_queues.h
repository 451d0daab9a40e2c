#pragma once

#include "base/os/sync.h"
#include "runtime/objects/object.h"

#include <functional>
#include <map>

namespace weft {

class Device;
class Queue;

/// For each device of a context, the queue that `get_default_queue` returns. It lasts while the application
/// holds it.
class DefaultQueues {
public:
  /// May be null.
  Ref<Queue> find(const Device& device);
  /// Gives the application a reference to the device's queue, which `make` creates if there is none.
  Queue* retainOrMake(const Device& device, const std::function<Ref<Queue>()>& make);
  void replaceWith(Queue& queue);
  void forget(const Queue& queue);

private:
  /// Requires the lock, which the result must outlast.
  Ref<Queue> held(const Device& device);

  Mutex mutex_;
  std::map<const Device*, Queue*> queues_;
};

} // namespace weft
