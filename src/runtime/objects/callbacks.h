// Runs the application's callbacks, never one inside another, so that a chain of them needs no stack.
#pragma once

#include "base/os/sync.h"
#include "runtime/objects/object.h"

#include <functional>
#include <list>
#include <mutex>

namespace weft {

/// A list, since it can be passed on without memory, which may be short when a callback falls due.
using Callbacks = std::list<std::function<void()>>;

/// Runs them in order on this thread: now or, from within a callback, when that has returned. If that takes
/// long, it may be waiting for them, so another thread takes them over. One also takes over a long chain.
void runCallbacks(Callbacks due);
bool isInCallback();
/// For a thread that is about to sleep: gives the callbacks that it has put off to another at once.
void handOverCallbacks();

/// Deletes an object after its destructor callbacks. Those may be put off, and the object then lasts too.
template <class HandlePointer>
class Disposal {
public:
  using Function = DestructorCallbacks<HandlePointer>::Function;

  template <class Object>
  void add(Object* object, Function function, void* userData) {
    treatAsCallback(object);
    functions_.add(function, userData);
  }

  /// The deletion will not nest within a callback, or within another such deletion.
  template <class Object>
  void treatAsCallback(Object* object) {
    std::lock_guard lock(mutex_);
    if (!deletion_.empty()) return;
    deletion_.emplace_back([this, object] {
      functions_.run(object);
      destroy(object);
    });
  }

  /// For the object's destroying `operator delete`.
  template <class Object>
  void start(Object* object) {
    if (deletion_.empty()) return destroy(object);
    runCallbacks(std::move(deletion_));
  }

private:
  template <class Object>
  static void destroy(Object* object) {
    void* memory = dynamic_cast<void*>(object);
    object->~Object();
    ::operator delete(memory);
  }

  Mutex mutex_;
  DestructorCallbacks<HandlePointer> functions_;
  Callbacks deletion_;
};

} // namespace weft
