#pragma once

#include "image/protocol.h"
#include "runtime/system.h"

#include <sys/types.h>

namespace weft {

/// A running `weftc --worker`. It exits when its socket closes, and so never outlives the application.
class CompilerProcess {
public:
  /// Throws an `Error` with the cause if the program cannot be started.
  explicit CompilerProcess(std::string program);
  CompilerProcess(const CompilerProcess&) = delete;
  CompilerProcess& operator=(const CompilerProcess&) = delete;
  ~CompilerProcess();

  const std::string& program() const { return program_; }
  /// False once the worker has exited, and if the application closed its socket or forked.
  bool isUsable() const;
  /// The worker's death is reported as a compiler error.
  image::Response ask(const image::Request& request);
  /// In a forked child: lets go of the parent's worker without disturbing it.
  void disown();

private:
  bool ownsSocket() const;
  /// Ends the worker, and says how it went.
  std::string stop();

  std::string program_;
  pid_t host_;
  pid_t worker_ = 0;
  Descriptor socket_;
  ino_t socketInode_ = 0;
  /// What the worker printed before it could speak for itself, such as the dynamic linker's complaints.
  Descriptor output_;
};

} // namespace weft
