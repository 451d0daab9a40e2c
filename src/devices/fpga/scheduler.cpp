#include "devices/fpga/scheduler.h"

#include "base/os/other_threads.h"
#include "base/os/threads.h"
#include "devices/fpga/design.h"
#include "host/resources.h"
#include "runtime/objects/queue.h"

namespace weft::fpga {
namespace {

/// A second thread pays when fibres run this long between switches.
constexpr uint64_t coarseNanoseconds = 2'000;
constexpr uint64_t switchesPerLook = 256;
constexpr uint64_t busyNap = 250'000;
constexpr uint64_t quietNap = 10'000'000;
constexpr uint64_t pollsPerReview = 1 << 15;

} // namespace

Scheduler& Scheduler::instance() {
  // Never destroyed: its threads may still be at work when the process exits.
  static auto* scheduler = new Scheduler;
  return *scheduler;
}

Scheduler::Scheduler() : mostThreads_(host::usableThreads()) {
  onFork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
         [] {
           Scheduler& self = instance();
           self.threads_ = self.running_ = self.sleeping_ = 0;
           self.hasWatcher_ = false;
           self.alarm_.reset();
           self.deadlocks_.waiters.clear();
           self.mutex_.unlock();
         });
}

void Scheduler::start(std::unique_ptr<Fibre> fibre) {
  Lock lock(mutex_);
  Fibre& own = *fibres_.emplace_back(std::move(fibre));
  launched_ += !own.isAutorun();
  ready_.push_back(own);
  noteProgress();
  isParked_ = false;
  ++launches_;
  if (hasWatcher_) return futexWake(launches_);
  callThread();
  if (threads_ != 0) return;
  own.failure = "no thread could be started for kernel '" + own.name() + "'";
  retire(own, lock);
}

void Scheduler::stop(const Design& design) {
  Lock lock(mutex_);
  for (const std::unique_ptr<Fibre>& fibre : fibres_) {
    if (fibre->design.get() != &design) continue;
    fibre->isFinished = true;
    // One that is running is retired when it next suspends.
    if (fibre->is_linked()) wake(*fibre);
    isParked_ = false;
  }
  if (hasWork() && running_ == 0 && !hasWatcher_) callThread();
}

void Scheduler::notePipeChange() {
  Lock lock(mutex_);
  wakePipeWaiters();
  if (!hasWork()) return;
  ++launches_;
  futexWake(launches_);
  if (running_ == 0 && !hasWatcher_) callThread();
}

void Scheduler::sleepUntilEnded(const Event& event) {
  if (event.hasEnded()) return;
  Lock lock(mutex_);
  deadlocks_.waiters.push_back(threadId());
  lock.unlock();
  event.sleepUntilEnded();
  lock.lock();
  std::erase(deadlocks_.waiters, threadId());
}

std::vector<int> Scheduler::waiters() {
  Lock lock(mutex_);
  return deadlocks_.waiters;
}

void Scheduler::poll(Fibre& fibre) {
  fibre.wait.isPolling = true;
  countStall(idlePolls_);
  block(fibre, ready_);
  fibre.wait.isPolling = false;
}

void Scheduler::restart(Fibre& fibre) {
  fibre.wait = {};
  // One that has moved a packet will block soon enough, if it has a partner.
  if (idlePolls_++ != 0 || ++switches_ % switchesPerLook == 0) poll(fibre);
}

void Scheduler::finish(Fibre& fibre, std::string failure) {
  fibre.isFinished = true;
  fibre.hasReturned = failure.empty();
  fibre.failure = std::move(failure);
  fibre.suspend();
  std::abort();
}

void Scheduler::callThread() {
  auto body = [](void* self) -> void* {
    static_cast<Scheduler*>(self)->runThread();
    return nullptr;
  };
  if (sleeping_ != 0) {
    --sleeping_;
    alarm_.post(1);
  } else if (threads_ < mostThreads_) {
    threads_ += startDetached(schedulerThreadName, body, this);
  }
}

void Scheduler::runThread() {
  Lock lock(mutex_);
  for (bool mayJoin = false;;) {
    if (hasWork() && (running_ == 0 || mayJoin)) {
      if (!hasWatcher_) callThread();
      runFibres(lock);
      mayJoin = false;
    } else if (!hasWatcher_ && (running_ != 0 || launched_ != 0)) {
      hasWatcher_ = true;
      mayJoin = watch(lock);
      hasWatcher_ = false;
    } else {
      ++sleeping_;
      lock.unlock();
      alarm_.wait();
      lock.lock();
    }
  }
}

void Scheduler::runFibres(Lock& lock) {
  ++running_;
  for (uint64_t count = 1, since = monotonicTime(); hasWork(); ++count) {
    Fibre& fibre = ready_.front();
    fibre.unlink();
    ++switches_;
    if (fibre.event && !std::exchange(fibre.hasStarted, true)) {
      lock.unlock();
      fibre.event->markRunning();
      lock.lock();
    }
    if (!fibre.isFinished) fibre.resume();
    if (fibre.isFinished) retire(fibre, lock);
    if (count % switchesPerLook != 0) continue;

    uint64_t now = monotonicTime();
    isCoarse_ = now - std::exchange(since, now) >= switchesPerLook * coarseNanoseconds;
    if (running_ > 1 && !isCoarse_) break;
    ready_.splice(ready_.end(), awaitingInput_);
    if (idlePolls_ < pollsPerReview + fibres_.size() * 4 || running_ > 1) continue;
    idlePolls_ = 1;
    isParked_ = launched_ == 0;
    review(lock);
  }
  --running_;
}

void Scheduler::retire(Fibre& fibre, Lock& lock) {
  auto found = std::ranges::find(fibres_, &fibre, &std::unique_ptr<Fibre>::get);
  std::unique_ptr<Fibre> owned = std::move(*found);
  fibres_.erase(found);
  fibre.unlink();
  launched_ -= !fibre.isAutorun();
  noteProgress();
  Event* event = fibre.event;
  std::string failure = std::move(fibre.failure);
  bool hasFailed = !fibre.hasReturned;
  if (event) fibre.design->flush();
  lock.unlock();
  if (event && fibre.checks) hasFailed |= fibre.checks->conclude(*event) != CL_COMPLETE;
  owned.reset();
  if (event && !failure.empty()) event->context().announceError(failure);
  if (!event && !failure.empty()) std::fputs(("weft: " + failure + '\n').c_str(), stderr);
  if (event && hasFailed) event->queue()->noteFault(CL_OUT_OF_RESOURCES);
  if (event) event->end(hasFailed ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
  lock.lock();
}

/// Returns whether the threads that are running could use help.
bool Scheduler::watch(Lock& lock) {
  uint64_t start = monotonicTime();
  uint64_t before = switches_;
  int32_t seen = launches_;
  bool isQuiet = running_ == 0;
  if (isCoarse_ && !isQuiet) {
    // The next fibre is likely to be ready sooner than this thread could wake.
    while (!hasWork() && running_ != 0 && monotonicTime() - start < busyNap) {
      lock.unlock();
      for (int i = 0; i < 64; ++i) relaxCpu();
      lock.lock();
    }
    if (hasWork()) return true;
  }
  lock.unlock();
  futexWaitFor(launches_, seen, isQuiet ? quietNap : busyNap);
  lock.lock();
  if (running_ == 0 && !hasWork()) {
    review(lock);
    ready_.splice(ready_.end(), awaitingInput_);
  }
  return !isQuiet && monotonicTime() - start >= (switches_ - before) * coarseNanoseconds;
}

void Scheduler::review(Lock& lock) {
  for (const std::unique_ptr<Fibre>& fibre : fibres_) fibre->design->flushFiles();
  if (launched_ == 0) return;
  std::string deadlock = deadlocks_.look(fibres_, progress_, !awaitingInput_.empty());
  if (deadlock.empty()) {
    if (!hasWork()) return;
    // Kernels that only poll need not have a whole core.
    int32_t seen = launches_;
    lock.unlock();
    futexWaitFor(launches_, seen, busyNap);
    lock.lock();
    return;
  }
  for (const std::unique_ptr<Fibre>& fibre : fibres_) {
    if (fibre->isAutorun()) continue;
    fibre->isFinished = true;
    fibre->failure = std::exchange(deadlock, {});
    wake(*fibre);
  }
}

} // namespace weft::fpga
