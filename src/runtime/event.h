// Events, which are also the nodes of the graph of commands.
#pragma once

#include "runtime/context.h"
#include "runtime/recycled.h"
#include "runtime/sync.h"

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace weft {

class Job;
class Queue;
namespace trace {
class Command;
}

/// Guards the edges and callbacks of all events, and every queue's list of commands. Nothing else is locked,
/// and no foreign code runs, while it is held.
Mutex& graphMutex();

/// A command or a user event. A command starts when all that it depends on has ended. If an event of its wait
/// list failed it fails too, without running; the order of a queue alone passes no failure on.
class Event final : public _cl_event, public Counted, public Recycled<Event> {
public:
  using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

  /// A user event.
  explicit Event(Context& context);
  /// A command that is not enqueued yet. Without a job it only orders other commands.
  Event(Queue& queue, cl_command_type type, std::unique_ptr<Job> job);
  ~Event() override;

  Context& context() const;
  /// Null for a user event.
  Queue* queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }
  /// Rises with each command of a queue.
  uint64_t sequence() const { return sequence_; }
  cl_int status() const { return status_; }
  bool hasEnded() const { return status() <= CL_COMPLETE; }
  bool isProfiled() const { return isProfiled_; }
  /// When a profiled command reached `status`.
  uint64_t timeOf(cl_int status) const {
    return (first_ && status != CL_COMPLETE ? *first_ : *this).times_.at(status);
  }
  /// This command ends a chain that stands for one, so all but its last time are those of `first`.
  void beginsWith(Event& first) { first_ = &first; }

  /// Calls `callback` once the status has reached `trigger`: at once, if it already has.
  void addCallback(cl_int trigger, Callback callback, void* userData);
  /// Whether this thread is running such a callback.
  static bool isInCallback();
  /// Returns the final status. The calling thread may run commands meanwhile.
  cl_int wait();
  /// Waits, and runs nothing.
  void sleepUntilEnded() const;
  /// Ends a user event. False if that was done before.
  bool setUserStatus(cl_int status);

  /// For the device, when the job begins to run.
  void markRunning();
  /// For the device, while the job runs. Null unless there is a trace.
  trace::Command* traced() const { return traced_.get(); }
  /// For a device that times a profiled job itself, before it marks that as running.
  void setTimes(uint64_t start, uint64_t end);
  /// For the device, when the job is over. Destroys the job, and starts what was waiting for it.
  void end(cl_int status);

private:
  friend class Queue;

  struct Edge {
    Event* dependent;
    bool passesFailure;
  };
  struct Listener {
    cl_int trigger;
    Callback callback;
    void* userData;
  };
  class ReadyList;

  /// These two require `graphMutex`. After `reserveEdges`, as many calls of `dependOn` cannot throw.
  void reserveEdges(size_t count);
  void dependOn(Event& earlier, bool passesFailure);

  void start();
  bool submitJob();
  /// These two require `graphMutex`.
  bool mayFollow(const Event& previous) const {
    return follows_ && previous.hasJoined_ && !dependencyFailed_;
  }
  Event* releaseFollower();
  void endAlone(cl_int status, ReadyList& ready);
  void advance(cl_int status);
  void setStatus(cl_int status);
  void runCallbacks();
  cl_int inheritedStatus() const;

  Ref<Context> userContext_;
  Ref<Queue> queue_;
  std::unique_ptr<Job> job_;
  std::unique_ptr<trace::Command> traced_;
  cl_command_type type_;
  bool isProfiled_ = false;
  std::atomic<int32_t> status_;
  mutable std::atomic<bool> hasSleepers_ = false;
  std::atomic<bool> hasListeners_ = false;
  std::atomic<bool> userStatusIsSet_ = false;
  std::array<uint64_t, CL_QUEUED + 1> times_{};
  uint64_t sequence_ = 0;
  AddressHull addresses_;
  Ref<Event> first_;

  /// An enqueued command keeps itself alive until it ends.
  Ref<Event> self_;
  uint32_t blockers_ = 0;
  bool dependencyFailed_ = false;
  /// Its predecessor in the queue is among the blockers.
  bool awaitsPrevious_ = false;
  /// As `Streaming` describes.
  bool follows_ = false;
  bool hasJoined_ = false;
  bool hasDeviceTimes_ = false;
  std::vector<Edge> dependents_;
  std::vector<Listener> listeners_;
  /// The neighbours among the queue's unfinished commands.
  Event* previous_ = nullptr;
  Event* next_ = nullptr;
  Event* nextReady_ = nullptr;
};

} // namespace weft
