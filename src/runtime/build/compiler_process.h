#pragma once

#include "base/os/hidden_child.h"
#include "base/os/kept_descriptor.h"
#include "image/protocol.h"

namespace weft {

/// A running `weftc --worker`. It exits when its socket closes, and so never outlives the application.
class CompilerProcess {
public:
  /// Throws an `Error` with the cause if the program cannot be started.
  explicit CompilerProcess(std::string program);
  CompilerProcess(const CompilerProcess&) = delete;
  CompilerProcess& operator=(const CompilerProcess&) = delete;
  ~CompilerProcess();

  /// Whether it runs `program` under the limits that the environment now sets.
  bool isCurrent(const std::string& program) const;
  /// False once the worker has exited, and if the application closed its socket or forked.
  bool isUsable() const;
  /// The worker's death, or its silence past the limit on time, is reported as a compiler error.
  image::Response ask(const image::Request& request);
  /// In a forked child: lets go of the parent's worker without disturbing it.
  void disown();
  /// Ends the worker at once, even while another thread asks it something.
  void kill() const;

private:
  /// A worker keeps to the limit on time by itself, unless it is stopped or stuck.
  void awaitResponse(uint64_t deadline) const;
  /// Ends a worker that has not answered, and says how it went.
  std::string stop(bool isLate) const;

  std::string program_;
  std::string limits_;
  int host_;
  HiddenChild worker_;
  bool hasEnded_ = false;
  KeptDescriptor socket_;
  /// What the worker printed before it could speak for itself, such as the dynamic linker's complaints.
  KeptDescriptor output_;
};

} // namespace weft
