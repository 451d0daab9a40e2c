// A queue on a GPU.
#pragma once

#include "devices/gpu/cuda/gpu.h"
#include "runtime/objects/device.h"

#include <deque>

namespace weft::cuda {

/// A job that is given to the driver as a few calls on a stream.
class StreamJob : public Job {
public:
  void start(Event& event) final;
  void abandon(Event& event, cl_int status) final;
  Streaming streaming() const override { return Streaming::Follows; }
  void joinReplay(Replay& replay, std::unique_ptr<Job> self) final;

  /// Both may throw an `Error`, and run with the context current. The second comes when the work is done.
  virtual void issue(StreamHandle stream) = 0;
  virtual void conclude() {}
  /// For messages.
  virtual std::string subject() const = 0;
};

/// Commands end in the order in which they joined. A thread that waits for one ends them itself; otherwise a
/// watcher thread does, which runs only while commands keep coming.
class Stream final : public Counted {
public:
  explicit Stream(Gpu& gpu);
  ~Stream() override;

  /// `status` is that of a job that has already failed.
  void join(StreamJob& job, Event& event, cl_int status);
  /// Ends the commands that are done. Returns whether any are left.
  bool endFinished();
  /// Returns when the event has ended, or if there is nothing here that could lead to that.
  void helpUntilEnded(const Event& event);

private:
  friend class Watcher;

  struct Pending {
    Event* event;
    StreamJob* job;
    EventHandle start = nullptr;
    EventHandle end = nullptr;
    cl_int status = CL_COMPLETE;
    std::string cause;
  };

  EventHandle record(bool isTimed);
  bool hasFinished(Pending& pending);
  void setTimes(const Pending& pending);

  Gpu& gpu_;
  StreamHandle handle_ = nullptr;
  /// Held while a job is issued, which may take as long as a copy.
  Mutex issuing_;
  Mutex mutex_;
  std::deque<Pending> pending_;
  std::vector<EventHandle> spareEvents_;
  /// One thread at a time ends commands.
  std::atomic<bool> isEnding_ = false;
  std::atomic<uint32_t> waiters_ = 0;
  std::atomic<bool> isWatched_ = false;
  uint64_t lastEnd_ = 0;
};

} // namespace weft::cuda
