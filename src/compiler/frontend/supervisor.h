// Holds the compiler's process to its limits on time, memory and stack.
//
// Neither Clang nor LLVM can be interrupted, so passing one of these limits ends the process.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace weft::compiler {

/// Tells the user why the build is given up, and ends the process. It may run on any thread, while others
/// still compile.
using Refusal = void (*)(const std::string& reason);

/// Runs `body` on a stack of the limit's size, watches it from this thread, and returns its result.
/// `prepare` runs first on that stack, to install any handlers for crashes. For one call in a process.
int supervise(llvm::function_ref<void()> prepare, llvm::function_ref<int()> body, Refusal refusal);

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

/// The memory that counts towards the limit.
uint64_t residentBytes();

} // namespace weft::compiler
