#include "devices/gpu/common/stream.h"

#include "base/os/threads.h"
#include "runtime/objects/queue.h"
#include "runtime/trace/trace.h"

#include <cmath>
#include <ctime>
#include <mutex>

namespace weft::gpu {
namespace {

constexpr timespec watcherNap{.tv_sec = 0, .tv_nsec = 100'000};
/// Each holds its buffers until it is ended.
constexpr size_t mostUnseenCommands = 512;
constexpr uint64_t warmNanoseconds = 1'000'000;
/// A shorter run is more likely to be waited for soon.
constexpr uint32_t leastRunForChains = 24;
/// If commands come further apart, the GPU might idle while they are held. Launching a chain takes a part of
/// this.
constexpr uint64_t rapidNanoseconds = 50'000;
constexpr int quietNapsBeforeSleep = 100;
/// A thread that has waited this long naps between looks, and is then late by a few per cent at most.
constexpr uint64_t spinNanoseconds = 5'000'000;

Stream& streamOf(const Event& event) { return static_cast<Stream&>(*event.queue()->deviceState()); }

bool isTimed(const Event& event, const StreamJob& job) {
  return event.isProfiled() || event.traced() || job.wantsTime();
}

/// Runs `action`, and turns what it throws into a status and a cause.
template <class Action>
void attempt(cl_int& status, std::string& cause, Action action) {
  if (status != CL_COMPLETE) return;
  try {
    action();
  } catch (const Error& error) {
    status = error.code();
    cause = error.what();
  } catch (const std::bad_alloc&) {
    status = CL_OUT_OF_HOST_MEMORY;
  }
}

/// The jobs of a command buffer, which need no events of the driver between them.
class Sequence final : public StreamJob {
public:
  void add(std::unique_ptr<StreamJob> job) {
    streaming_ = std::min(streaming_, job->streaming());
    jobs_.push_back(std::move(job));
  }

  Streaming streaming() const override { return streaming_; }
  bool suitsGraphs() const override {
    return std::ranges::all_of(jobs_, [](const auto& job) { return job->suitsGraphs(); });
  }
  void issue(const Driver& driver, StreamHandle stream) override {
    for (const auto& job : jobs_) job->issue(driver, stream);
  }
  void conclude() override {
    for (const auto& job : jobs_) job->conclude();
  }
  std::string subject() const override { return "a command buffer"; }
  void describe(trace::Label& label) const override { label.add("commands", jobs_.size()); }

private:
  std::vector<std::unique_ptr<StreamJob>> jobs_;
  Streaming streaming_ = Streaming::Follows;
};

class Marker final : public StreamJob {
public:
  void issue(const Driver&, StreamHandle) override {}
  std::string subject() const override { return "a marker"; }
};

} // namespace

std::unique_ptr<Job> makeMarker() { return std::make_unique<Marker>(); }

/// Ends the commands that nobody waits for.
class Watcher {
public:
  static void watch(Stream& stream) {
    if (stream.isWatched_.exchange(true)) return;
    // Never destroyed: its thread may still be at work when the process exits.
    static auto* self = new Watcher;
    std::lock_guard lock(self->mutex_);
    self->streams_.emplace_back(&stream);
    if (std::exchange(self->isAsleep_, false)) self->alarm_.post(1);
    if (!self->hasThread_)
      self->hasThread_ = startDetached(
          "weft-gpu",
          [](void* own) -> void* {
            static_cast<Watcher*>(own)->run();
            return nullptr;
          },
          self);
  }

private:
  void run() {
    std::vector<Ref<Stream>> streams;
    for (int quietNaps = 0;;) {
      nanosleep(&watcherNap, nullptr);
      std::unique_lock lock(mutex_);
      streams.swap(streams_);
      quietNaps = streams.empty() ? quietNaps + 1 : 0;
      bool sleeps = isAsleep_ = quietNaps > quietNapsBeforeSleep;
      lock.unlock();
      for (const Ref<Stream>& stream : streams) {
        stream->isWatched_ = false;
        if (stream->waiters_ != 0 || stream->isFillingUnseen() || stream->endFinished()) watch(*stream);
      }
      streams.clear();
      if (sleeps) alarm_.wait();
    }
  }

  Mutex mutex_;
  std::vector<Ref<Stream>> streams_;
  bool hasThread_ = false;
  bool isAsleep_ = false;
  Semaphore alarm_;
};

void StreamJob::start(Event& event) { streamOf(event).join(*this, event, CL_COMPLETE); }
void StreamJob::abandon(Event& event, cl_int status) { streamOf(event).join(*this, event, status); }

void StreamJob::joinReplay(Replay& replay, std::unique_ptr<Job> self) {
  isReplay_ = true;
  if (wantsTime()) return replay.push_back(std::move(self));
  if (replay.empty() || !dynamic_cast<Sequence*>(replay.back().get()))
    replay.push_back(std::make_unique<Sequence>());
  static_cast<Sequence&>(*replay.back())
      .add(std::unique_ptr<StreamJob>(static_cast<StreamJob*>(self.release())));
}

Stream::Stream(Gpu& gpu) : gpu_(gpu), driver_(gpu.driver()), chain_(driver_.makeChain()) {
  held_.reserve(Chain::length);
  heldCalls_.reserve(Chain::length);
  Gpu::Current current(gpu);
  driver_.check(driver_.createStream(&handle_, nonBlockingStream), "creating a stream");
}

Stream::~Stream() {
  gpu_.attempt([&] {
    chain_.reset();
    for (const std::vector<EventHandle>& events : spareEvents_)
      for (EventHandle event : events) driver_.destroyEvent(event);
    driver_.destroyStream(handle_);
  });
}

EventHandle Stream::record(bool isTimed) {
  EventHandle event = nullptr;
  if (std::lock_guard lock(mutex_); !spareEvents_[isTimed].empty()) {
    event = spareEvents_[isTimed].back();
    spareEvents_[isTimed].pop_back();
  }
  if (!event) driver_.check(driver_.createEvent(&event, isTimed ? 0 : untimedEvent), "creating an event");
  Result result = driver_.recordEvent(event, handle_);
  if (result != success) driver_.destroyEvent(event);
  driver_.check(result, "recording an event");
  return event;
}

Result Stream::drain() {
  Result result = invalidValue;
  gpu_.attempt([&] { result = driver_.awaitStream(handle_); });
  return result;
}

bool Stream::mayHold(const Pending& pending) {
  bool isUnseen = pending.status == CL_COMPLETE && pending.event->streamWaits().empty() &&
                  !pending.job->hasEvent() && !isTimed(*pending.event, *pending.job);
  uint64_t now = monotonicTime();
  bool isRapid = now - std::exchange(lastJoin_, now) < rapidNanoseconds;
  unseenInARow_ = isUnseen && isRapid ? std::min(unseenInARow_ + 1, leastRunForChains) : 0;
  std::optional<KernelCall> call =
      chain_ && unseenInARow_ == leastRunForChains ? pending.job->asOneCall() : std::nullopt;
  if (call) heldCalls_.push_back(*call);
  return call.has_value();
}

void Stream::issueHeld() {
  if (held_.empty()) return;
  bool isChained = false;
  if (held_.size() == Chain::length)
    gpu_.attempt([&] { isChained = chain_->launch(std::span(heldCalls_).first<Chain::length>(), handle_); });
  // Each ends with a later mark, and so not before it is issued.
  for (Pending* pending : isChained ? std::span<Pending*>() : held_)
    attempt(pending->status, pending->cause, [&] {
      Gpu::Current current(gpu_);
      pending->job->issue(driver_, handle_);
    });
  held_.clear();
  heldCalls_.clear();
}

void Stream::flush() {
  // Whoever is issuing a command that is not held has issued those first. Otherwise the watcher will.
  if (!issuing_.tryLock()) return;
  std::lock_guard issuing(issuing_, std::adopt_lock);
  issueHeld();
  unseenInARow_ = 0;
}

void Stream::join(StreamJob& job, Event& event, cl_int status) {
  Ref<Stream> keepAlive(this);
  Pending pending{.event = &event, .job = &job, .status = status, .cause = {}};
  {
    std::lock_guard issuing(issuing_);
    bool isHeld = mayHold(pending);
    if (!isHeld) {
      issueHeld();
      attempt(pending.status, pending.cause, [&] { issue(pending); });
    }
    // Whatever part of it was issued must be over before its buffers may go.
    if (pending.status != CL_COMPLETE) pending.outcome = drain();
    std::unique_lock lock(mutex_);
    Pending& added = pending_.emplace_back(std::move(pending));
    if (added.end || added.outcome) marked_.push_back(&added);
    hasGrown_ = true;
    seenCommands_ += job.hasEvent();
    lock.unlock();
    if (isHeld) held_.push_back(&added);
    if (held_.size() == Chain::length) issueHeld();
  }
  Watcher::watch(*this);
}

void Stream::issue(Pending& pending) {
  Gpu::Current current(gpu_);
  for (const Ref<Event>& earlier : pending.event->streamWaits())
    streamOf(*earlier).holdBack(handle_, *earlier);
  bool hasTime = isTimed(*pending.event, *pending.job);
  if (hasTime) {
    if (lastJoin_ - std::exchange(lastTimed_, lastJoin_) > warmNanoseconds) gpu_.warmUp(handle_);
    pending.start = record(true);
  }
  pending.job->issue(driver_, handle_);
  if (hasTime || pending.job->hasEvent()) pending.end = record(hasTime);
}

void Stream::holdBack(StreamHandle waiter, const Event& command) {
  // The lock keeps the driver's event from being used again.
  std::lock_guard lock(mutex_);
  auto found = std::find_if(marked_.rbegin(), marked_.rend(),
                            [&](const Pending* own) { return own->event == &command; });
  bool isOver = found == marked_.rend();
  require(isOver ? command.status() >= 0 : (*found)->end != nullptr,
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  if (!isOver && waiter != handle_)
    driver_.check(driver_.waitInStream(waiter, (*found)->end, 0), "waiting for an event");
}

bool Stream::hasAwaited(Pending& pending) {
  for (const Ref<Event>& earlier : pending.event->streamWaits()) {
    if (!earlier->hasEnded()) streamOf(*earlier).endFinished();
    if (!earlier->hasEnded()) return false;
    if (earlier->status() < 0) pending.status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return true;
}

bool Stream::isFillingUnseen() {
  std::unique_lock lock(mutex_);
  if (std::exchange(hasGrown_, false)) return seenCommands_ == 0 && pending_.size() < mostUnseenCommands;
  lock.unlock();
  flush();
  return false;
}

void Stream::mark() {
  // Whoever is issuing will be done before long.
  if (!issuing_.tryLock()) return;
  std::lock_guard issuing(issuing_, std::adopt_lock);
  std::unique_lock lock(mutex_);
  if (!marked_.empty()) return;
  Pending& newest = pending_.back();
  lock.unlock();
  issueHeld();
  attempt(newest.status, newest.cause, [&] {
    Gpu::Current current(gpu_);
    newest.end = record(false);
  });
  if (!newest.end) newest.outcome = drain();
  lock.lock();
  marked_.push_back(&newest);
}

Result Stream::query(const Pending& marked) {
  if (marked.outcome) return *marked.outcome;
  Result result = invalidValue;
  gpu_.attempt([&] { result = driver_.queryEvent(marked.end); });
  return result;
}

void Stream::conclude(Pending& pending, Result result) {
  attempt(pending.status, pending.cause, [&] {
    // After a fault the driver gives this error for all work, and says no more about where it was.
    if (result != success) driver_.check(result, (pending.job->subject() + ", or work near it,").c_str());
    if (pending.start) setTimes(pending);
    pending.job->conclude();
  });
}

void Stream::setTimes(const Pending& pending) {
  Gpu::Current current(gpu_);
  float milliseconds = 0;
  driver_.check(driver_.millisecondsBetween(&milliseconds, pending.start, pending.end), "reading the clock");
  uint64_t nanoseconds = std::llround(milliseconds * 1e6);
  if (pending.job->wantsTime()) pending.job->takeTime(nanoseconds);
  if (!pending.event->isProfiled() && !pending.event->traced()) return;
  uint64_t start = std::max({gpu_.timeOf(pending.start), pending.event->timeOf(CL_SUBMITTED), lastEnd_});
  lastEnd_ = start + nanoseconds;
  pending.event->setTimes(start, lastEnd_);
}

bool Stream::endFinished() {
  if (isEnding_.exchange(true, std::memory_order_acquire)) return true;
  std::unique_lock lock(mutex_);
  for (Result result = notReady; !pending_.empty();) {
    // Adding to a deque moves none of its elements.
    Pending& first = pending_.front();
    const Pending* marked = marked_.empty() ? nullptr : marked_.front();
    lock.unlock();
    if (!marked)
      mark();
    else if (result == notReady)
      result = query(*marked);
    if (result != notReady && !hasAwaited(first)) result = notReady;
    if (result != notReady) conclude(first, result);
    lock.lock();
    if (result == notReady) break;
    if (&first == marked) {
      marked_.pop_front();
      result = notReady;
    }
    seenCommands_ -= first.job->hasEvent();
    Pending finished = std::move(first);
    pending_.pop_front();
    for (EventHandle event : {finished.start, finished.end})
      if (event) spareEvents_[finished.start != nullptr].push_back(event);
    lock.unlock();
    if (!finished.cause.empty()) finished.event->context().reportError(finished.cause.c_str());
    finished.event->markRunning();
    finished.event->end(finished.status);
    lock.lock();
  }
  isEnding_.store(false, std::memory_order_release);
  return !pending_.empty();
}

void Stream::helpUntilEnded(const Event& event) {
  ++waiters_;
  flush();
  for (uint64_t start = monotonicTime(); !event.hasEnded() && endFinished() && !event.hasEnded();)
    if (monotonicTime() - start > spinNanoseconds) nanosleep(&watcherNap, nullptr);
  --waiters_;
}

} // namespace weft::gpu
