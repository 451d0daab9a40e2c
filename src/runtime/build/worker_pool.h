#pragma once

#include "base/os/sync.h"
#include "runtime/build/compiler.h"
#include "runtime/build/compiler_process.h"

#include <list>

namespace weft {

/// The process's compilers: at most WEFT_MAX_COMPILERS, of which a few are kept warm.
class WorkerPool {
public:
  /// The right to use one compiler. Builds get theirs in the order of asking, and background builds last.
  /// Whoever has one waits for nothing but that compiler, so that every turn comes.
  class Turn {
  public:
    explicit Turn(Urgency urgency);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    bool hasWaited() const { return hasWaited_; }
    /// Throws an `Error` with the cause if `program` cannot be started.
    image::Response ask(const std::string& program, const image::Request& request) const;

  private:
    friend class WorkerPool;

    Urgency urgency_;
    bool hasWaited_ = false;
    Semaphore granted_;
  };

  /// Ends the compilers that are idle.
  static void dismissIdle();

private:
  using Workers = std::list<CompilerProcess>;

  WorkerPool();
  static WorkerPool& instance();
  Workers& busyWith(Urgency urgency) { return urgency == Urgency::Awaited ? busy_ : inBackground_; }
  Workers::iterator acquire(const std::string& program, Urgency urgency);
  void release(Workers::iterator worker, Urgency urgency, bool isUsable);
  void disownAll();
  [[gnu::destructor]] static void endAtExit();

  Mutex mutex_;
  size_t mostWorkers_ = 0;
  size_t turns_ = 0;
  std::list<Turn*> waiting_;
  Workers idle_;
  Workers busy_;
  Workers inBackground_;
};

} // namespace weft
