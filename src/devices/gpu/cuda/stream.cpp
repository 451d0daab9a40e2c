#include "devices/gpu/cuda/stream.h"

#include "base/os/threads.h"
#include "runtime/objects/queue.h"
#include "runtime/trace/trace.h"

#include <cmath>
#include <ctime>
#include <mutex>

namespace weft::cuda {
namespace {

constexpr timespec watcherNap{.tv_sec = 0, .tv_nsec = 100'000};
constexpr int quietNapsBeforeSleep = 100;
/// A thread that has waited this long naps between looks, and is then late by a few per cent at most.
constexpr uint64_t spinNanoseconds = 5'000'000;

Stream& streamOf(const Event& event) { return static_cast<Stream&>(*event.queue()->deviceState()); }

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
  void issue(StreamHandle stream) override {
    for (const auto& job : jobs_) job->issue(stream);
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

} // namespace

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
        if (stream->waiters_ != 0 || stream->endFinished()) watch(*stream);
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
  if (replay.empty() || !dynamic_cast<Sequence*>(replay.back().get()))
    replay.push_back(std::make_unique<Sequence>());
  static_cast<Sequence&>(*replay.back())
      .add(std::unique_ptr<StreamJob>(static_cast<StreamJob*>(self.release())));
}

Stream::Stream(Gpu& gpu) : gpu_(gpu) {
  Gpu::Current current(gpu);
  check(driver().createStream(&handle_, nonBlockingStream), "creating a stream");
}

Stream::~Stream() {
  gpu_.attempt([&] {
    for (EventHandle event : spareEvents_) driver().destroyEvent(event);
    driver().destroyStream(handle_);
  });
}

EventHandle Stream::record(bool isTimed) {
  EventHandle event = nullptr;
  if (std::lock_guard lock(mutex_); !spareEvents_.empty()) {
    event = spareEvents_.back();
    spareEvents_.pop_back();
  }
  if (!event) check(driver().createEvent(&event, isTimed ? 0 : untimedEvent), "creating an event");
  Result result = driver().recordEvent(event, handle_);
  if (result != success) driver().destroyEvent(event);
  check(result, "recording an event");
  return event;
}

void Stream::join(StreamJob& job, Event& event, cl_int status) {
  Ref<Stream> keepAlive(this);
  Pending pending{.event = &event, .job = &job, .status = status, .cause = {}};
  {
    std::lock_guard issuing(issuing_);
    attempt(pending.status, pending.cause, [&] {
      Gpu::Current current(gpu_);
      bool isTimed = event.isProfiled() || event.traced();
      if (isTimed) pending.start = record(true);
      job.issue(handle_);
      pending.end = record(isTimed);
    });
    // Whatever part of it was issued must be over before its buffers may go.
    if (pending.status != CL_COMPLETE) gpu_.attempt([&] { driver().awaitStream(handle_); });
    std::lock_guard lock(mutex_);
    pending_.push_back(std::move(pending));
  }
  Watcher::watch(*this);
}

bool Stream::hasFinished(Pending& pending) {
  bool isReady = true;
  attempt(pending.status, pending.cause, [&] {
    Gpu::Current current(gpu_);
    Result result = driver().queryEvent(pending.end);
    isReady = result != notReady;
    if (!isReady) return;
    // After a fault the driver gives this error for all work, and says no more about where it was.
    if (result != success) check(result, (pending.job->subject() + ", or work near it,").c_str());
    if (pending.start) setTimes(pending);
    pending.job->conclude();
  });
  return isReady;
}

void Stream::setTimes(const Pending& pending) {
  float milliseconds = 0;
  check(driver().millisecondsBetween(&milliseconds, pending.start, pending.end), "reading the clock");
  uint64_t start = std::max({gpu_.timeOf(pending.start), pending.event->timeOf(CL_SUBMITTED), lastEnd_});
  lastEnd_ = start + std::llround(milliseconds * 1e6);
  pending.event->setTimes(start, lastEnd_);
}

bool Stream::endFinished() {
  if (isEnding_.exchange(true, std::memory_order_acquire)) return true;
  std::unique_lock lock(mutex_);
  while (!pending_.empty()) {
    // Adding to a deque moves none of its elements.
    Pending& first = pending_.front();
    lock.unlock();
    bool isOver = hasFinished(first);
    lock.lock();
    if (!isOver) break;
    Pending finished = std::move(first);
    pending_.pop_front();
    for (EventHandle event : {finished.start, finished.end})
      if (event) spareEvents_.push_back(event);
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
  for (uint64_t start = monotonicTime(); !event.hasEnded() && endFinished() && !event.hasEnded();)
    if (monotonicTime() - start > spinNanoseconds) nanosleep(&watcherNap, nullptr);
  --waiters_;
}

} // namespace weft::cuda
