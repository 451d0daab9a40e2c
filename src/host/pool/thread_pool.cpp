#include "host/pool/thread_pool.h"

#include "base/os/affinity.h"
#include "base/os/threads.h"
#include "host/host_device.h"
#include "host/launch/thread_state.h"
#include "host/resources.h"
#include "runtime/objects/queue.h"
#include "runtime/trace/trace.h"

#include <algorithm>
#include <ctime>
#include <map>

namespace weft::host {
namespace {

constexpr uint64_t spinNanoseconds = 100'000;
/// Waking threads takes a good part of this, so they stay up for as long if the last pause was shorter.
constexpr uint64_t longSpinNanoseconds = 2'000'000;
/// While other threads finish a task, its end and the next task are near, and worth this many more spins.
constexpr int mostSpinsBehindOthers = 10;
constexpr uint64_t tickNanoseconds = 1'000'000;
constexpr int quietTicksBeforeSleep = 4;
/// A waiting thread looks only this far along a list. Behind so many tasks, the workers are busy anyway.
constexpr int mostTasksSearched = 64;

/// Null except in workers.
thread_local ThreadPool* ownPool = nullptr;

/// Requires the pool's lock.
void bump(std::atomic<uint64_t>& counter) {
  counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

} // namespace

void Task::start(Event& event) {
  event_ = &event;
  try {
    plan();
  } catch (const std::bad_alloc&) {
    event.queue()->noteFault(CL_OUT_OF_HOST_MEMORY);
    return event.end(CL_OUT_OF_HOST_MEMORY);
  }
  ThreadPool& pool = poolOf(event.queue()->device());
  width_ = std::min(width_, pool.size());
  wanted_ = std::min(wanted_, width_);
  pool.submit(*this);
}

cl_int Task::runAtOnce(Event& event) {
  event_ = &event;
  takePart(0);
  return conclude();
}

void Task::takePart(uint32_t thread) {
  trace::Command* traced = event_->traced();
  uint64_t start = traced && traced->isOnTimeline() ? monotonicTime() : 0;
  work(thread);
  if (start != 0) traced->addWork(start);
}

void Task::setShape(uint64_t width, bool isSmall) {
  width_ = std::clamp<uint64_t>(width, 1, UINT32_MAX);
  wanted_ = isSmall ? 0 : width_;
}

/// All pools, which a fork must find at rest.
struct ThreadPool::Registry {
  Registry() {
    onFork(
        [] {
          registry().mutex.lock();
          registry().forEach([](ThreadPool& pool) { pool.mutex_.lock(); });
        },
        [] {
          registry().forEach([](ThreadPool& pool) { pool.mutex_.unlock(); });
          registry().mutex.unlock();
        },
        [] {
          registry().forEach([](ThreadPool& pool) { pool.resetInChild(); });
          registry().mutex.unlock();
        });
  }

  void forEach(void (*visit)(ThreadPool&)) {
    visit(root);
    for (auto& [share, pool] : confined) visit(*pool);
  }

  ThreadPool root{usableThreads(), processCpus()};
  Mutex mutex;
  std::map<Share, ThreadPool*> confined;
};

ThreadPool::Registry& ThreadPool::registry() {
  static auto* registry = new Registry;
  return *registry;
}

ThreadPool& ThreadPool::root() { return registry().root; }

ThreadPool& ThreadPool::confinedTo(const Share& share) {
  std::lock_guard lock(registry().mutex);
  auto& pools = registry().confined;
  if (auto found = pools.find(share); found != pools.end()) return *found->second;
  std::vector<uint32_t> cpus(share.cpus.size());
  std::ranges::transform(share.cpus, cpus.begin(), &Cpu::number);
  return *pools.emplace(share, new ThreadPool(share.units, std::move(cpus))).first->second;
}

template <void (ThreadPool::*Body)()>
bool ThreadPool::startThread(const char* name) {
  auto run = [](void* argument) -> void* {
    auto* pool = static_cast<ThreadPool*>(argument);
    if (pool->isConfined()) confineThread(pool->cpus_);
    (pool->*Body)();
    return nullptr;
  };
  return startDetached(name, run, this);
}

const Placement& ThreadPool::placement() {
  static const auto* none = new Placement;
  if (isConfined()) return *none;
  // Not a guarded static: a fork in the middle of the search would leave the child waiting for it.
  static std::atomic<const Placement*> known = nullptr;
  if (!known) {
    auto found = std::make_unique<const Placement>(placeThreadsOnHost(cpus_, size_));
    if (const Placement* expected = nullptr; known.compare_exchange_strong(expected, found.get()))
      return *found.release();
  }
  return *known;
}

bool ThreadPool::suitsGate(const Task& task) const {
  return spinningWorkers_ != 0 && task.wanted_ > std::max(spinningWorkers_ / 2, 1U) && running_.empty() &&
         !hasUnstartedTasks() && gate_.isFree();
}

bool ThreadPool::openGate(Task& task, Lock& lock) {
  if (!suitsGate(task)) return false;
  // A guest must not run callbacks, which may block.
  lock.unlock();
  task.event_->markRunning();
  task.isMarkedRunning_ = true;
  lock.lock();
  // Another task may have come meanwhile.
  if (!suitsGate(task)) return false;
  task.hasStarted_ = true;
  task.participants_ = 1;
  running_.push_back(task);
  gate_.open(task);
  return true;
}

void ThreadPool::submit(Task& task) {
  Lock lock(mutex_);
  if (!openGate(task, lock)) (task.wanted_ != 0 ? offered_ : small_).push_back(task);
  bump(submissions_);
  if (!hasTimer_) hasTimer_ = startThread<&ThreadPool::runTimer>("weft-timer");
  if (!hasTimer_) return flushAndUnlock(lock);
  bool wakeTimer = !std::exchange(timerIsTicking_, true);
  if (isConfined())
    flushAndUnlock(lock);
  else
    recruitAndUnlock(lock, 1);
  if (wakeTimer) timerAlarm_.post(1);
}

void ThreadPool::addChores(Chores chores) {
  Lock lock(mutex_);
  chores_.splice(chores_.end(), chores);
  bump(calls_);
  // One core is the application's.
  uint32_t free = size_ - std::min(size_, computing_ + gate_.guests() + 1);
  auto wanted = static_cast<uint32_t>(std::min<size_t>(chores_.size(), free));
  wakeAndUnlock(lock, wanted - std::min(wanted, searching_));
}

void ThreadPool::warmUp() {
  Lock lock(mutex_);
  uint32_t count = size_ - std::min(size_, workers_ + 1);
  workers_ += count;
  searching_ += count;
  lock.unlock();
  startWorkers(count);
}

bool ThreadPool::isBusy() {
  Lock lock(mutex_);
  return !running_.empty() || hasUnstartedTasks();
}

void ThreadPool::flush() {
  Lock lock(mutex_);
  flushAndUnlock(lock);
}

void ThreadPool::helpUntilEnded(const Event& event) {
  if (isConfined()) {
    // The event may depend on a small task of the root device.
    root().flush();
    flush();
  }
  Lock lock(mutex_);
  if (isConfined() && !lacksWorkers_) return;
  // Other tasks might keep this thread for ever, so it takes them only if nobody else can.
  auto isOwn = [&](const Task& task) { return event.needs(*task.event_) || lacksWorkers_; };
  for (uint64_t flushed = 0; !event.hasEnded();) {
    uint64_t submitted = submissions_.load(std::memory_order_relaxed);
    if (Task* task = find(true, isOwn)) {
      participate(*task, 0, lock);
    } else if (hasUnstartedTasks() && std::exchange(flushed, submitted) != submitted) {
      // The event may depend on them by way of another queue, or of the application.
      flushAndUnlock(lock);
      lock.lock();
    } else if (!spinForEnd(lock, event)) {
      break;
    }
  }
  flushAndUnlock(lock);
}

uint32_t ThreadPool::roomIn(const Task& task) const {
  uint32_t threads = gate_.leadsTo(task) ? task.participants_ - 1 + gate_.guests() : task.participants_;
  return task.isDrained_ ? 0 : task.wanted_ - std::min(task.wanted_, threads);
}

/// A task with room for another thread, if the pool has room too.
template <class Predicate>
Task* ThreadPool::find(bool takesSmall, Predicate accepts) {
  if (isFull()) return nullptr;
  for (Task& task : running_)
    if (roomIn(task) != 0 && accepts(task)) return &task;
  auto search = [&](Tasks& tasks) -> Task* {
    int searched = 0;
    for (auto task = tasks.begin(); task != tasks.end() && searched++ < mostTasksSearched; ++task)
      if (accepts(*task)) return &*task;
    return nullptr;
  };
  Task* task = search(offered_);
  return task || !takesSmall ? task : search(small_);
}

void ThreadPool::participate(Task& task, uint32_t thread, Lock& lock) {
  ++computing_;
  ++task.participants_;
  if (!std::exchange(task.hasStarted_, true))
    running_.splice(running_.end(), task.wanted_ != 0 ? offered_ : small_, Tasks::s_iterator_to(task));
  bool isFirst = !std::exchange(task.isMarkedRunning_, true);
  lock.unlock();
  if (isFirst) task.event_->markRunning();
  if (!task.isLost_) task.takePart(thread);
  lock.lock();
  --computing_;
  if (gate_.shut(task)) {
    gate_.free();
    --task.participants_;
  }
  leave(task, lock);
}

void ThreadPool::leave(Task& task, Lock& lock) {
  task.isDrained_ = true;
  if (--task.participants_ != 0) return;
  running_.erase(Tasks::s_iterator_to(task));
  lock.unlock();
  task.event_->end(task.isLost_ ? CL_OUT_OF_RESOURCES : task.conclude());
  lock.lock();
}

void ThreadPool::doChore(Lock& lock) {
  ++searching_;
  {
    Chores own;
    own.splice(own.end(), chores_, chores_.begin());
    lock.unlock();
    own.front()();
  }
  lock.lock();
  --searching_;
}

/// For an application thread. Returns whether a task came, or `awaited` ended, before the time was up.
bool ThreadPool::spinForEnd(Lock& lock, const Event& awaited) {
  // Only a free core is spun on.
  if (isFull()) return false;
  uint64_t seen = submissions_.load(std::memory_order_relaxed);
  auto hasNews = [&] { return submissions_.load(std::memory_order_relaxed) != seen || awaited.hasEnded(); };
  ++searching_;
  for (int spins = 0; spins <= mostSpinsBehindOthers && !hasNews(); ++spins) {
    bool othersCompute = !running_.empty();
    lock.unlock();
    for (uint64_t deadline = monotonicTime() + spinNanoseconds; !hasNews() && monotonicTime() < deadline;)
      for (int i = 0; i < 8 && !hasNews(); ++i) relaxCpu();
    lock.lock();
    if (!othersCompute) break;
  }
  --searching_;
  return hasNews();
}

/// Spins without the lock, and is a guest of each task that comes through the gate, until `calls_` leaves
/// `seen` or none has come for a while. In a long spin, any thread that has real work comes first.
ThreadPool::Visit ThreadPool::spinAtGate(uint32_t thread, uint64_t seen, bool isLong) {
  auto isCalled = [&] { return calls_.load(std::memory_order_relaxed) != seen; };
  Visit visit;
  uint64_t deadline = monotonicTime() + (isLong ? longSpinNanoseconds : spinNanoseconds);
  while (!visit.leftLast && !isCalled() && monotonicTime() < deadline) {
    bool yields = isLong && !visit.hasWorked;
    Task* task = nullptr;
    for (int i = 0; i < (yields ? 256 : 32) && !isCalled() && !(task = gate_.enter()); ++i) relaxCpu();
    if (task) {
      task->takePart(thread);
      visit = {true, gate_.leave() ? task : nullptr};
      deadline = monotonicTime() + spinNanoseconds;
    } else if (yields) {
      yieldCpu();
    }
  }
  return visit;
}

/// For a worker. Returns whether it has been the last guest of a task.
bool ThreadPool::spinForWork(Lock& lock, uint32_t thread) {
  // Spinning workers leave a core for the application.
  if (isFull() || spinningWorkers_ + 1 >= size_) return false;
  uint64_t seen = calls_.load(std::memory_order_relaxed);
  Visit visit;
  ++searching_;
  ++spinningWorkers_;
  for (int spins = 0; !visit.leftLast && calls_.load(std::memory_order_relaxed) == seen; ++spins) {
    bool isLong = spins != 0 && (spins > mostSpinsBehindOthers || running_.empty());
    if (isLong && !spinsLonger_) break;
    lock.unlock();
    visit = spinAtGate(thread, seen, isLong);
    lock.lock();
    if (visit.hasWorked)
      spins = 0;
    else if (isLong)
      break;
  }
  --searching_;
  --spinningWorkers_;
  if (!visit.leftLast) return false;
  gate_.free();
  leave(*visit.leftLast, lock);
  return true;
}

void ThreadPool::recruitAndUnlock(Lock& lock, uint32_t threadsKept) {
  uint32_t guests = gate_.guests();
  uint32_t freeThreads = size_ - std::min(size_, computing_ + guests);
  uint32_t demand = 0;
  bool needsLock = !offered_.empty();
  for (const Task& task : running_) {
    if (roomIn(task) == 0) continue;
    demand += roomIn(task);
    needsLock |= !gate_.leadsTo(task);
  }
  if (needsLock) bump(calls_);
  for (auto task = offered_.begin(); task != offered_.end() && demand < freeThreads; ++task)
    demand += task->wanted_;
  demand = std::min(demand, freeThreads);
  wakeAndUnlock(lock, demand - std::min(demand, searching_ - guests + threadsKept));
}

void ThreadPool::wakeAndUnlock(Lock& lock, uint32_t count) {
  uint32_t woken = std::min(count, sleeping_);
  uint32_t started = std::min(count - woken, size_ - std::min(size_, workers_ - blockedWorkers_));
  if (woken != 0) spinsLonger_ = monotonicTime() - lastSleep_ < longSpinNanoseconds;
  sleeping_ -= woken;
  workers_ += started;
  if (woken + started != 0) lacksWorkers_ = false;
  searching_ += woken + started;
  lock.unlock();

  if (woken) workerAlarm_.post(static_cast<int32_t>(woken));
  startWorkers(started);
}

void ThreadPool::startWorkers(uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    if (startThread<&ThreadPool::runWorker>("weft-worker")) continue;
    std::lock_guard undo(mutex_);
    --workers_;
    --searching_;
    lacksWorkers_ = workers_ == blockedWorkers_;
  }
}

void ThreadPool::flushAndUnlock(Lock& lock) {
  for (Task& task : small_) task.wanted_ = 1;
  offered_.splice(offered_.end(), small_);
  recruitAndUnlock(lock, 0);
}

void ThreadPool::noteBlockedWorker(bool isBlocked) {
  Lock lock(mutex_);
  if (!isBlocked) {
    --blockedWorkers_;
    return;
  }
  ++blockedWorkers_;
  flushAndUnlock(lock);
}

void ThreadPool::runWorker() {
  ownPool = this;
  observeSleep([](bool isAsleep) { ownPool->noteBlockedWorker(isAsleep); });
  const Placement& places = placement();
  // Workers that all mapped theirs in the first launch would wait for each other.
  threadArena(0);
  Lock lock(mutex_);
  uint32_t thread = ++indicesTaken_ % size_;
  if (!places.empty()) confineThread(places[thread]);
  for (;;) {
    --searching_;
    // Right after a task, a small one is most likely its successor, and so this thread's to run.
    bool takesSmall = false;
    bool spins = false;
    for (;;) {
      if (Task* task = find(takesSmall, [](const Task&) { return true; })) {
        spins = task->wanted_ > 1;
        participate(*task, thread, lock);
        takesSmall = true;
      } else if (!chores_.empty() && !isFull()) {
        doChore(lock);
        takesSmall = false;
      } else if (spins) {
        takesSmall = spins = spinForWork(lock, thread);
      } else {
        break;
      }
    }
    ++sleeping_;
    lastSleep_ = monotonicTime();
    lock.unlock();
    workerAlarm_.wait();
    lock.lock();
  }
}

void ThreadPool::runTimer() {
  for (;;) {
    timerAlarm_.wait();
    uint64_t seen = 0;
    for (int quietTicks = 0; quietTicks < quietTicksBeforeSleep;) {
      sleepFor(tickNanoseconds);
      Lock lock(mutex_);
      uint64_t submissions = submissions_.load(std::memory_order_relaxed);
      bool isQuiet = std::exchange(seen, submissions) == submissions && !hasUnstartedTasks();
      // A task that spans two ticks is not small, whatever was expected.
      for (Task& task : small_) task.sawTick_ = true;
      for (Task& task : running_)
        if (std::exchange(task.sawTick_, true)) task.wanted_ = task.width_;
      quietTicks = isQuiet ? quietTicks + 1 : 0;
      timerIsTicking_ = quietTicks < quietTicksBeforeSleep;
      flushAndUnlock(lock);
    }
  }
}

/// The child has none of the threads. It starts its own if it ever submits or waits.
void ThreadPool::resetInChild() {
  workers_ = blockedWorkers_ = indicesTaken_ = sleeping_ = searching_ = spinningWorkers_ = computing_ = 0;
  hasTimer_ = timerIsTicking_ = lacksWorkers_ = false;
  gate_.free();
  workerAlarm_.reset();
  timerAlarm_.reset();
  for (Task& task : running_) {
    task.isLost_ = true;
    task.isDrained_ = false;
    task.participants_ = 0;
    task.wanted_ = 1;
  }
  mutex_.unlock();
}

} // namespace weft::host
