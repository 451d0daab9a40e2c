// A queue on a GPU.
#pragma once

#include "devices/gpu/common/gpu.h"
#include "runtime/objects/device.h"

#include <deque>

namespace weft::gpu {

/// A job that is given to the driver as a few calls on a stream.
class StreamJob : public Job {
public:
  void start(Event& event) final;
  void abandon(Event& event, cl_int status) final;
  Streaming streaming() const override { return Streaming::Follows; }
  void joinReplay(Replay& replay, std::unique_ptr<Job> self) final;
  void forgoEvent() final { hasEvent_ = false; }
  bool hasEvent() const { return hasEvent_; }
  bool isReplay() const { return isReplay_; }

  /// Both may throw an `Error`. The first runs with the context current, and the second when the work is
  /// done.
  virtual void issue(const Driver& driver, StreamHandle stream) = 0;
  virtual void conclude() {}
  /// What `issue` would do, if that is all.
  virtual std::optional<KernelCall> asOneCall() { return std::nullopt; }
  /// If so, `takeTime` comes before `conclude`.
  virtual bool wantsTime() const { return false; }
  virtual void takeTime(uint64_t /*nanoseconds*/) {}
  /// Whether the calls of `issue` can be made once and replayed, with no `conclude`.
  virtual bool suitsGraphs() const { return streaming() == Streaming::Follows; }
  /// For messages.
  virtual std::string subject() const = 0;

private:
  bool hasEvent_ = true;
  bool isReplay_ = false;
};

/// It only takes its place in a stream.
std::unique_ptr<Job> makeMarker();

/// Commands end in the order in which they joined. A thread that waits for one ends them itself; otherwise a
/// watcher thread does, which runs only while commands keep coming.
///
/// A command that the application has no event for gets none of the driver's, and ends with the next one that
/// has. In a long run of such launches, each is held until there is a `Chain` of them, or until somebody
/// looks.
class Stream final : public Counted {
public:
  explicit Stream(Gpu& gpu);
  ~Stream() override;

  /// `status` is that of a job that has already failed.
  void join(StreamJob& job, Event& event, cl_int status);
  /// Ends the commands that are done. Returns whether any are left.
  bool endFinished();
  /// Issues the launches that are held.
  void flush();
  /// Returns when the event has ended, or if there is nothing here that could lead to that.
  void helpUntilEnded(const Event& event);

private:
  friend class Watcher;

  struct Pending {
    Event* event;
    StreamJob* job;
    EventHandle start = nullptr;
    EventHandle end = nullptr;
    /// Takes the place of `end` once the stream has been awaited.
    std::optional<Result> outcome{};
    cl_int status = CL_COMPLETE;
    std::string cause;
  };

  EventHandle record(bool isTimed);
  /// Whether commands have joined since the last call, and nobody can tell when any of them ends. Looking
  /// would then only take the driver's lock from the thread that enqueues. If none has joined, this flushes.
  bool isFillingUnseen();
  /// These three require `issuing_`. The first returns false if the job is to be issued now.
  bool mayHold(const Pending& pending);
  void issueHeld();
  void issue(Pending& pending);
  /// Has `waiter` wait for a command of this stream. Throws if that could not be issued.
  void holdBack(StreamHandle waiter, const Event& command);
  /// Whether all that the command has waited for has ended. It takes on their failure.
  bool hasAwaited(Pending& pending);
  /// Gives the newest command an end, if it lacks one.
  void mark();
  /// Waits for all that has been issued.
  Result drain();
  Result query(const Pending& marked);
  void conclude(Pending& pending, Result result);
  void setTimes(const Pending& pending);

  Gpu& gpu_;
  const Driver& driver_;
  StreamHandle handle_ = nullptr;
  /// Held while a job is issued, which may take as long as a copy.
  Mutex issuing_;
  uint64_t lastJoin_ = 0;
  uint64_t lastTimed_ = 0;
  uint32_t unseenInARow_ = 0;
  /// The newest commands, with their calls.
  std::vector<Pending*> held_;
  std::vector<KernelCall> heldCalls_;
  std::unique_ptr<Chain> chain_;
  Mutex mutex_;
  std::deque<Pending> pending_;
  /// Those that have an end or an outcome.
  std::deque<Pending*> marked_;
  bool hasGrown_ = false;
  /// The pending commands that the application has events for.
  size_t seenCommands_ = 0;
  /// Untimed ones first.
  std::array<std::vector<EventHandle>, 2> spareEvents_;
  /// One thread at a time ends commands.
  std::atomic<bool> isEnding_ = false;
  std::atomic<uint32_t> waiters_ = 0;
  std::atomic<bool> isWatched_ = false;
  uint64_t lastEnd_ = 0;
};

} // namespace weft::gpu
