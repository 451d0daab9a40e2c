// Holds the compiler's process to its limits on time, memory and stack.
//
// Neither Clang nor LLVM can be interrupted, so passing one of these limits ends the process.
#pragma once

#include <functional>
#include <pthread.h>
#include <string>

namespace weft {

/// Tells the user why the build is given up, and ends the process. It may run on any thread, while others
/// still compile.
using Refusal = void (*)(const std::string& reason);

/// Runs `body` on a stack of the limit's size plus `spareBytes`, watches it from this thread, and returns its
/// result. `prepare` runs first on that stack, to install any handlers for crashes. For one call in a
/// process.
int supervise(const std::function<void()>& prepare, const std::function<int()>& body, Refusal refusal,
              size_t spareBytes);

/// Runs `body` beside its maker, on a stack that is limited and watched as the first one is. If the system
/// refuses a thread, the destructor runs it.
class Helper {
public:
  explicit Helper(std::function<void()> body);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  /// Waits for the end of `body`.
  ~Helper();

private:
  std::function<void()> body_;
  pthread_t thread_{};
  bool hasThread_;
};

/// Ends the process as the supervisor does.
[[noreturn]] void abandonBuild(const std::string& reason);

/// While one of these lives, the supervisor watches memory. They nest, and time counts from the start of the
/// outermost timed one.
class Watch {
public:
  enum Kind : uint8_t { Timed, Untimed };

  explicit Watch(Kind kind);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

private:
  bool ownsDeadline;
};

} // namespace weft
