// One running kernel, with a stack of its own.
#pragma once

#include "base/os/pages.h"
#include "devices/fpga/stack_switch.h"
#include "host/check/checker.h"
#include "runtime/objects/argument_block.h"

#include <boost/intrusive/list.hpp>

namespace weft::fpga {

class Design;

/// What a fibre that is not running waits for.
struct Wait {
  enum class Kind : uint8_t { Nothing, Read, Write, Memory };
  Kind kind = Kind::Nothing;
  /// The channel's or pipe's.
  const std::string* name = nullptr;
  uint32_t site = UINT32_MAX;
  /// It keeps asking, rather than being blocked.
  bool isPolling = false;
};

/// It is in at most one list, from which it can take itself.
using Hook = boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

class Fibre : public Hook {
public:
  /// An autorun kernel has no `arguments` and no `kernel`. Throws an `Error` if memory is short.
  Fibre(std::shared_ptr<Design> design, const host::LoadedKernel& loaded, const NdRange& range,
        const ArgumentBlock* arguments, const Kernel* kernel);

  /// The one that the calling thread runs. A fibre may go on on another thread after any `suspend`.
  static Fibre& current();

  /// Runs the kernel until it suspends itself or is finished. Both come back with the scheduler's lock held,
  /// as `suspend` does.
  void resume();
  void suspend();

  bool isAutorun() const { return arguments_ == nullptr; }
  /// With the copy's ids, for an autorun kernel that has several.
  std::string name() const;
  /// Whether the fibre, which must be suspended, has been seen in just this state before.
  bool repeatsItself();

  const std::shared_ptr<Design> design;
  Extent computeId{};
  bool hasCopies = false;
  /// Null for an autorun kernel.
  Event* event = nullptr;
  /// The blocking pipes among the arguments, with their names.
  std::vector<std::pair<const void*, std::string>> blockingPipes;

  Wait wait;
  /// Where the packet of a blocked call is.
  void* packet = nullptr;
  /// It is to be destroyed rather than resumed. Unless it has returned, its command fails.
  bool isFinished = false;
  bool hasReturned = false;
  /// What users are told then, if another fibre does not tell it.
  std::string failure;
  bool hasStarted = false;
  /// Null unless the code is checked.
  std::unique_ptr<host::LaunchChecks> checks;

private:
  void run();

  const host::LoadedKernel& loaded_;
  NdRange range_;
  const ArgumentBlock* arguments_;
  uint64_t localBytes_;
  Pages memory_;
  std::byte* stackTop_;
  std::byte* localMemory_;
  std::unique_ptr<host::Checker> checker_;
  StackSwitch switch_;
  std::array<uint64_t, 16> states_{};
  size_t stateCount_ = 0;
};

using Fibres = boost::intrusive::list<Fibre, boost::intrusive::constant_time_size<false>>;

/// For a counter that a fibre raises each time it stalls. ThreadSanitizer's calls would keep the count in a
/// saved register, where it would hide that the fibre repeats itself.
#ifdef __SANITIZE_THREAD__
[[gnu::noinline]]
#endif
inline void countStall(uint64_t& counter) {
  ++counter;
}

} // namespace weft::fpga
