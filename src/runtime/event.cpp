#include "runtime/event.h"

#include "runtime/device.h"
#include "runtime/fork_safe_mutex.h"
#include "runtime/queue.h"
#include "runtime/trace.h"

#include <mutex>

namespace weft {
namespace {

thread_local uint32_t callbackDepth = 0;

} // namespace

Mutex& graphMutex() { return forkSafeMutex<Event>(); }

/// Commands whose last blocker has ended, oldest first. Long chains of markers need no recursion this way.
class Event::ReadyList {
public:
  void unblock(Event& event) {
    if (--event.blockers_ != 0) return;
    (first_ ? last_->nextReady_ : first_) = &event;
    last_ = &event;
  }
  Event* take() { return first_ ? std::exchange(first_, first_->nextReady_) : nullptr; }

private:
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

void Event::addCallback(cl_int trigger, Callback callback, void* userData) {
  {
    std::lock_guard lock(graphMutex());
    listeners_.push_back({trigger, callback, userData});
    hasListeners_ = true;
  }
  runCallbacks();
}

bool Event::isInCallback() { return callbackDepth != 0; }

cl_int Event::wait() {
  if (queue_ && !hasEnded()) queue_->device().helpUntilEnded(*this);
  sleepUntilEnded();
  return status();
}

void Event::sleepUntilEnded() const {
  if (hasEnded()) return;
  hasSleepers_ = true;
  for (cl_int seen = status(); seen > CL_COMPLETE; seen = status()) futexWait(status_, seen);
}

bool Event::setUserStatus(cl_int status) {
  if (userStatusIsSet_.exchange(true)) return false;
  Ref<Event> keepAlive(this);
  end(status);
  for (Device* device : context().devices()) device->flush();
  return true;
}

void Event::reserveEdges(size_t count) {
  if (!hasEnded() && dependents_.capacity() - dependents_.size() < count)
    dependents_.reserve(2 * dependents_.size() + count);
}

void Event::dependOn(Event& earlier, bool passesFailure) {
  if (earlier.hasEnded()) {
    dependencyFailed_ |= passesFailure && earlier.status() < 0;
    return;
  }
  earlier.dependents_.push_back({this, passesFailure});
  ++blockers_;
}

cl_int Event::inheritedStatus() const {
  return dependencyFailed_ ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
}

void Event::start() {
  if (job_ && !dependencyFailed_ && job_->isInstant()) {
    advance(CL_SUBMITTED);
    markRunning();
    end(job_->runAtOnce(*this));
  } else if (!submitJob()) {
    end(inheritedStatus());
  }
}

/// False if there is nothing to run. Otherwise the command may have ended, and be gone, on return.
bool Event::submitJob() {
  if (dependencyFailed_) return false;
  advance(CL_SUBMITTED);
  if (!job_) {
    markRunning();
    return false;
  }
  if (job_->streaming() == Streaming::None || !queue_->isInOrder()) return job_->start(*this), true;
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

Event* Event::releaseFollower() {
  if (hasEnded()) return nullptr;
  hasJoined_ = true;
  if (!next_ || next_->blockers_ != 1 || !next_->awaitsPrevious_ || !next_->mayFollow(*this)) return nullptr;
  next_->awaitsPrevious_ = false;
  next_->blockers_ = 0;
  return next_;
}

void Event::setTimes(uint64_t start, uint64_t end) {
  times_[CL_RUNNING] = start;
  times_[CL_COMPLETE] = end;
  hasDeviceTimes_ = true;
}

void Job::abandon(Event& event, cl_int status) { event.end(status); }

void Event::markRunning() {
  if (traced_) traced_->markRunning();
  advance(CL_RUNNING);
}

void Event::end(cl_int status) {
  ReadyList ready;
  endAlone(status, ready);
  while (Event* event = ready.take())
    if (!event->submitJob()) event->endAlone(event->inheritedStatus(), ready);
}

void Event::endAlone(cl_int status, ReadyList& ready) {
  Ref<Event> keepAlive = std::move(self_);
  // Whoever sees the final status may count on the command being in the trace, and holding no buffer any
  // more.
  if (traced_) std::exchange(traced_, nullptr)->end(*queue_->tracks_, status);
  job_.reset();
  {
    std::lock_guard lock(graphMutex());
    setStatus(status);
    for (Edge edge : dependents_) {
      edge.dependent->dependencyFailed_ |= edge.passesFailure && status < 0;
      ready.unblock(*edge.dependent);
    }
    dependents_.clear();
    if (queue_) {
      if (next_ && std::exchange(next_->awaitsPrevious_, false)) ready.unblock(*next_);
      queue_->remove(*this);
    }
  }
  if (hasListeners_) runCallbacks();
  if (hasSleepers_) futexWake(status_);
}

void Event::advance(cl_int status) {
  setStatus(status);
  if (hasListeners_) runCallbacks();
}

void Event::setStatus(cl_int status) {
  if (isProfiled_ && status >= 0 && !hasDeviceTimes_) times_[status] = monotonicTime();
  status_ = status;
}

void Event::runCallbacks() {
  Ref<Event> keepAlive(this);
  for (;;) {
    std::unique_lock lock(graphMutex());
    cl_int reached = status();
    auto due = std::ranges::max_element(listeners_, {}, &Listener::trigger);
    if (due == listeners_.end() || due->trigger < reached) return;
    Listener listener = *due;
    listeners_.erase(due);
    lock.unlock();
    ++callbackDepth;
    listener.callback(this, reached < 0 ? reached : listener.trigger, listener.userData);
    --callbackDepth;
  }
}

} // namespace weft
