#include "runtime/objects/event.h"

#include "base/os/fork_safe_mutex.h"
#include "runtime/objects/device.h"
#include "runtime/objects/queue.h"
#include "runtime/trace/trace.h"

#include <mutex>
#include <ranges>

namespace weft {
namespace {

thread_local void (*sleepObserver)(bool) = nullptr;

} // namespace

Mutex& graphMutex() { return forkSafeMutex<Event>(); }

void observeSleep(void (*observer)(bool)) { sleepObserver = observer; }

/// Commands whose last blocker has ended, oldest first. Long chains need no recursion this way.
class Event::ReadyList {
public:
  /// While this lives, the thread has a list in hand that it will start later.
  class InHand {
  public:
    explicit InHand(ReadyList& list) : list_(&list) {}
    /// For a thread that waits. It starts all that it has in hand first, since it may be waiting for that.
    InHand() {
      for (InHand* each = outer_; each && each->list_; each = each->outer_) each->list_->startAll();
    }
    InHand(const InHand&) = delete;
    InHand& operator=(const InHand&) = delete;
    ~InHand() { innermost = outer_; }

    /// The list that this thread comes back to without passing through the application's code.
    static ReadyList* nearby() {
      return innermost && innermost->isInCallback_ == isInCallback() ? innermost->list_ : nullptr;
    }

  private:
    static inline thread_local InHand* innermost = nullptr;

    ReadyList* list_ = nullptr;
    bool isInCallback_ = list_ && isInCallback();
    InHand* outer_ = std::exchange(innermost, this);
  };

  bool isEmpty() const { return first_ == nullptr; }
  void unblock(Event& event) {
    if (--event.blockers_ == 0) append(event, event);
  }

  void startAll() {
    if (isEmpty()) return;
    // A job has ended within its own start.
    if (ReadyList* outer = InHand::nearby()) return outer->append(*std::exchange(first_, nullptr), *last_);
    InHand inHand(*this);
    while (!isEmpty()) {
      Event* event = std::exchange(first_, first_->nextReady_);
      if (!event->submitJob()) event->endAlone(event->inheritedStatus(), *this);
    }
  }

private:
  void append(Event& first, Event& last) {
    (first_ ? last_->nextReady_ : first_) = &first;
    last_ = &last;
  }

  Event* first_ = nullptr;
  Event* last_ = nullptr;
};

Event::Event(Context& context) : userContext_(&context), type_(CL_COMMAND_USER), status_(CL_SUBMITTED) {}

Event::Event(Queue& queue, cl_command_type type, std::unique_ptr<Job> job)
    : queue_(&queue), job_(std::move(job)), type_(type), isProfiled_(queue.isProfiling()),
      status_(CL_QUEUED) {
  follows_ = job_ && job_->streaming() == Streaming::Follows;
  if (isProfiled_) times_[CL_QUEUED] = monotonicTime();
  if (queue.tracks_) traced_ = std::make_unique<trace::Command>(type, job_.get());
}

Event::~Event() = default;

Context& Event::context() const { return queue_ ? queue_->context() : *userContext_; }

void Event::addJobs(std::span<std::unique_ptr<Job>> jobs) {
  laterJobs_.reserve(jobs.size());
  for (std::unique_ptr<Job>& job : jobs | std::views::reverse) {
    auto traced = traced_ ? std::make_unique<trace::Command>(type_, job.get()) : nullptr;
    laterJobs_.push_back({std::move(job), std::move(traced)});
    follows_ = false;
  }
}

void Event::addCallback(cl_int trigger, Callback callback, void* userData) {
  Callbacks own;
  own.emplace_back([this, trigger, callback, userData] {
    cl_int reached = status();
    callback(this, reached < 0 ? reached : trigger, userData);
    // `runDueCallbacks` added one.
    dropOwner();
  });
  {
    std::lock_guard lock(graphMutex());
    if (!listeners_) listeners_ = std::make_unique<Listeners>();
    Callbacks& all = listeners_->at(trigger);
    all.splice(all.end(), own);
    hasListeners_ = true;
  }
  runDueCallbacks();
}

cl_int Event::wait() {
  if (hasEnded()) return status();
  ReadyList::InHand nothing;
  if (queue_) {
    if (!queue_->isInOrder()) markNeeds();
    queue_->device().helpUntilEnded(*this);
  }
  sleepUntilEnded();
  return status();
}

bool Event::needs(const Event& other) const {
  if (other.queue() != queue()) return false;
  if (queue_->isInOrder()) return other.sequence_ <= sequence_;
  return &other == this || other.neededBy_ == sequence_ || other.sequence_ <= needsAllUpTo_;
}

/// All that it visits ends before the wait does, so the cost is that of the commands.
void Event::markNeeds() {
  std::lock_guard lock(graphMutex());
  for (Event* stack = blockers_ != 0 ? this : nullptr; stack;) {
    Event& command = *stack;
    stack = std::exchange(command.nextReady_, nullptr);
    if (command.awaitsEarlier_) needsAllUpTo_ = std::max(needsAllUpTo_.load(), command.sequence_);
    for (const Edge& edge : command.edges_)
      if (edge.earlier && edge.earlier->neededBy_.exchange(sequence_) != sequence_ &&
          edge.earlier->blockers_ != 0)
        edge.earlier->nextReady_ = std::exchange(stack, edge.earlier);
  }
}

void Event::sleepUntilEnded() const {
  if (hasEnded()) return;
  handOverCallbacks();
  if (sleepObserver) sleepObserver(true);
  hasSleepers_ = true;
  for (cl_int seen = status(); seen > CL_COMPLETE; seen = status()) futexWait(status_, seen);
  if (sleepObserver) sleepObserver(false);
}

bool Event::setUserStatus(cl_int status) {
  if (userStatusIsSet_.exchange(true)) return false;
  Ref<Event> keepAlive(this);
  if (status < 0) failure_ = Failure::Requested;
  endWithDependents(status);
  for (Device* device : context().devices()) device->flush();
  return true;
}

void Event::dependOn(Event& earlier, bool passesFailure) {
  if (earlier.hasEnded()) {
    if (passesFailure) failure_ = std::max(failure_, earlier.failure_);
    return;
  }
  if (passesFailure && follows_ && earlier.hasJoined_ && &earlier.queue_->device() == &queue_->device()) {
    streamWaits_.emplace_back(&earlier);
    return;
  }
  Edge& edge =
      edges_.emplace_back(this, earlier.queue() == queue() ? &earlier : nullptr, nullptr, passesFailure);
  (earlier.firstDependent_ ? earlier.lastDependent_->next : earlier.firstDependent_) = &edge;
  earlier.lastDependent_ = &edge;
  ++blockers_;
}

cl_int Event::inheritedStatus() const {
  return failure_ == Failure::None ? CL_COMPLETE : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

void Event::start() {
  if (job_ && failure_ == Failure::None && job_->isInstant()) {
    advance(CL_SUBMITTED);
    markRunning();
    end(job_->runAtOnce(*this));
  } else if (!submitJob()) {
    endWithDependents(inheritedStatus());
  }
}

/// False if there is nothing to run. Otherwise the command may have ended, and be gone, on return.
bool Event::submitJob() {
  if (failure_ != Failure::None) return false;
  advance(CL_SUBMITTED);
  if (!job_) {
    markRunning();
    return false;
  }
  if (job_->streaming() == Streaming::None || !queue_->isInOrder() || !laterJobs_.empty()) {
    job_->start(*this);
    return true;
  }
  for (Ref<Event> command = this; command;) {
    command->job_->start(*command);
    std::unique_lock lock(graphMutex());
    Ref<Event> follower = command->releaseFollower();
    lock.unlock();
    command = std::move(follower);
    if (command) command->advance(CL_SUBMITTED);
  }
  return true;
}

void Event::startNextJob() {
  if (traced_) traced_->end(*queue_->tracks_, CL_COMPLETE);
  job_ = std::move(laterJobs_.back().job);
  traced_ = std::move(laterJobs_.back().traced);
  laterJobs_.pop_back();
  ownEndTime_ = 0;
  job_->start(*this);
}

Event* Event::releaseFollower() {
  if (hasEnded()) return nullptr;
  hasJoined_ = true;
  if (!next_ || next_->blockers_ != 1 || !next_->awaitsEarlier_ || !next_->mayFollow(*this)) return nullptr;
  next_->awaitsEarlier_ = false;
  next_->blockers_ = 0;
  return next_;
}

void Event::setTimes(uint64_t start, uint64_t end) {
  times_[CL_RUNNING] = start;
  times_[CL_COMPLETE] = end;
  hasDeviceTimes_ = true;
  if (traced_) traced_->setTimes(start, end);
}

void Job::abandon(Event& event, cl_int status) { event.end(status); }

void Event::markRunning() {
  if (traced_) traced_->markRunning();
  // Each of a command's jobs says so.
  if (status() != CL_RUNNING) advance(CL_RUNNING);
}

void Event::end(cl_int status) {
  if (job_ && job_->lingers(*this, status)) return;
  if (status < 0) {
    failure_ = Failure::Fault;
  } else if (!laterJobs_.empty()) {
    return startNextJob();
  }
  endWithDependents(status);
}

void Event::endWithDependents(cl_int status) {
  ReadyList ready;
  endAlone(status, ready);
  ready.startAll();
}

void Event::endAlone(cl_int status, ReadyList& ready) {
  Ref<Event> keepAlive = std::move(self_);
  // Whoever sees the final status may count on the command being in the trace, and holding no buffer any
  // more.
  if (traced_) std::exchange(traced_, nullptr)->end(*queue_->tracks_, status);
  job_.reset();
  laterJobs_.clear();
  streamWaits_.clear();
  {
    std::lock_guard lock(graphMutex());
    if (failure_ == Failure::Fault) queue_->noteFaultOf(*this, status);
    setStatus(status);
    for (Edge* edge = std::exchange(firstDependent_, nullptr); edge; edge = edge->next) {
      edge->earlier = nullptr;
      if (edge->passesFailure) edge->dependent->failure_ = std::max(edge->dependent->failure_, failure_);
      ready.unblock(*edge->dependent);
    }
    if (queue_) {
      if (!previous_ && next_ && std::exchange(next_->awaitsEarlier_, false)) ready.unblock(*next_);
      queue_->remove(*this);
    }
  }
  addresses_.held.reset();
  if (hasListeners_) {
    ReadyList::InHand inHand(ready);
    runDueCallbacks();
  }
  if (hasSleepers_) futexWake(status_);
}

void Event::advance(cl_int status) {
  setStatus(status);
  if (hasListeners_) runDueCallbacks();
}

void Event::setStatus(cl_int status) {
  if (isProfiled_ && status >= 0 && !hasDeviceTimes_) times_[status] = monotonicTime();
  status_ = status;
}

void Event::runDueCallbacks() {
  Callbacks due;
  {
    std::lock_guard lock(graphMutex());
    for (cl_int trigger = CL_SUBMITTED; trigger >= std::max(status(), CL_COMPLETE); --trigger)
      due.splice(due.end(), listeners_->at(trigger));
  }
  // Only now, so that a user event that is never set can still go.
  for (size_t i = 0; i < due.size(); ++i) addOwner();
  runCallbacks(std::move(due));
}

} // namespace weft
