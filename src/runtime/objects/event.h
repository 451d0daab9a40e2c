// Events, which are also the nodes of the graph of commands.
#pragma once

#include "base/os/sync.h"
#include "runtime/objects/context.h"
#include "runtime/objects/recycled.h"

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

/// For a device's thread: `observer` hears when a wait in a callback puts the thread to sleep, and when it
/// wakes.
void observeSleep(void (*observer)(bool isAsleep));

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
  cl_int status() const { return status_; }
  bool hasEnded() const { return status() <= CL_COMPLETE; }
  bool isProfiled() const { return isProfiled_; }
  /// When a profiled command reached `status`.
  uint64_t timeOf(cl_int status) const { return times_.at(status); }
  /// When it ended, apart from the kernels that it has enqueued.
  uint64_t ownEndTime() const { return ownEndTime_ ? ownEndTime_ : timeOf(CL_COMPLETE); }
  /// Gives a command that is not enqueued yet more jobs. Each starts when the one before has succeeded.
  void addJobs(std::span<std::unique_ptr<Job>> jobs);

  /// Calls `callback`, as `runCallbacks` does, once the status has reached `trigger`.
  void addCallback(cl_int trigger, Callback callback, void* userData);
  /// Returns the final status. The calling thread may run commands meanwhile.
  cl_int wait();
  /// For the device, during a `wait`: whether `other` is this command, or one of its queue that must end
  /// first.
  bool needs(const Event& other) const;
  /// For the device: the commands of the wait list that were in its streams when this one was enqueued. They
  /// hold nothing back. The device has this one wait for them, and ends it after them, with their failure.
  std::span<const Ref<Event>> streamWaits() const { return streamWaits_; }
  /// Waits, and runs nothing.
  void sleepUntilEnded() const;
  /// Ends a user event. False if that was done before.
  bool setUserStatus(cl_int status);

  /// For the device, when the job begins to run.
  void markRunning();
  /// For the device, while the job runs. Null unless there is a trace or a profile.
  trace::Command* traced() const { return traced_.get(); }
  /// For a device that times a profiled or traced job itself, before it marks that as running.
  void setTimes(uint64_t start, uint64_t end);
  /// For a job that begins to linger.
  void markOwnEnd() { ownEndTime_ = monotonicTime(); }
  /// For the device, when the job is over. Destroys the job, and starts what was waiting for it. An error is
  /// a fault of the queue.
  void end(cl_int status);

private:
  friend class Queue;

  /// From the mildest to the worst.
  enum class Failure : uint8_t {
    None,
    /// It goes back to a user event, so the application knows of it.
    Requested,
    Fault,
  };
  /// Belongs to its dependent.
  struct Edge {
    Event* dependent;
    /// Null once it has ended, and unless it is a command of the same queue.
    Event* earlier;
    /// The next that leaves the same event.
    Edge* next;
    bool passesFailure;
  };
  struct LaterJob {
    std::unique_ptr<Job> job;
    std::unique_ptr<trace::Command> traced;
  };
  /// By the status that triggers them.
  using Listeners = std::array<Callbacks, CL_SUBMITTED + 1>;
  class ReadyList;

  /// Requires `graphMutex` and, if `earlier` has not ended, room in `edges_` and `streamWaits_`.
  void dependOn(Event& earlier, bool passesFailure);
  void markNeeds();

  void start();
  bool submitJob();
  void startNextJob();
  /// These two require `graphMutex`.
  bool mayFollow(const Event& previous) const {
    return follows_ && previous.hasJoined_ && failure_ == Failure::None;
  }
  Event* releaseFollower();
  void endWithDependents(cl_int status);
  void endAlone(cl_int status, ReadyList& ready);
  void advance(cl_int status);
  void setStatus(cl_int status);
  void runDueCallbacks();
  cl_int inheritedStatus() const;

  Ref<Context> userContext_;
  Ref<Queue> queue_;
  std::unique_ptr<Job> job_;
  std::unique_ptr<trace::Command> traced_;
  /// The last comes next.
  std::vector<LaterJob> laterJobs_;
  cl_command_type type_;
  bool isProfiled_ = false;
  std::atomic<int32_t> status_;
  mutable std::atomic<bool> hasSleepers_ = false;
  std::atomic<bool> hasListeners_ = false;
  std::atomic<bool> userStatusIsSet_ = false;
  std::array<uint64_t, CL_QUEUED + 1> times_{};
  /// Zero unless the last job has lingered.
  uint64_t ownEndTime_ = 0;
  /// Rises with each command of a queue.
  uint64_t sequence_ = 0;
  /// For `needs` in a queue that is out of order: the sequence of the command that was last found to need
  /// this one, and that up to which this one needs all.
  std::atomic<uint64_t> neededBy_ = 0;
  std::atomic<uint64_t> needsAllUpTo_ = 0;
  AddressUsers::User addresses_;

  /// An enqueued command keeps itself alive until it ends.
  Ref<Event> self_;
  uint32_t blockers_ = 0;
  /// Before it starts, that of its wait list.
  Failure failure_ = Failure::None;
  /// One of the blockers stands for all earlier commands of the queue.
  bool awaitsEarlier_ = false;
  /// As `Streaming` describes.
  bool follows_ = false;
  bool hasJoined_ = false;
  bool hasDeviceTimes_ = false;
  std::vector<Edge> edges_;
  std::vector<Ref<Event>> streamWaits_;
  Edge* firstDependent_ = nullptr;
  Edge* lastDependent_ = nullptr;
  std::unique_ptr<Listeners> listeners_;
  /// The neighbours among the queue's unfinished commands.
  Event* previous_ = nullptr;
  Event* next_ = nullptr;
  /// Links a `ReadyList` or, while the command has blockers, the stack of `markNeeds`.
  Event* nextReady_ = nullptr;
};

} // namespace weft
