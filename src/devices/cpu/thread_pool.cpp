#include "devices/cpu/thread_pool.h"

#include "devices/cpu/cpu_device.h"
#include "devices/cpu/host.h"
#include "runtime/queue.h"
#include "runtime/system.h"
#include "runtime/trace.h"

#include <pthread.h>

#include <algorithm>
#include <ctime>
#include <map>

namespace weft::cpu {
namespace {

constexpr uint64_t spinNanoseconds = 100'000;
/// While other threads finish a task, its end and the next task are near, and worth this many more spins.
constexpr int mostSpinsBehindOthers = 10;
constexpr timespec tick{.tv_sec = 0, .tv_nsec = 1'000'000};
constexpr int quietTicksBeforeSleep = 4;

thread_local bool threadIsConfined = false;

} // namespace

void Task::start(Event& event) {
  event_ = &event;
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

void Task::takePart(uint32_t seat) {
  trace::Command* traced = event_->traced();
  uint64_t start = traced ? monotonicTime() : 0;
  work(seat);
  if (traced) traced->addWork(start);
}

void Task::setShape(uint64_t width, bool isSmall) {
  width_ = std::clamp<uint64_t>(width, 1, UINT32_MAX);
  wanted_ = isSmall ? 0 : width_;
}

/// All pools, which a fork must find at rest.
struct ThreadPool::Registry {
  Registry() {
    pthread_atfork(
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

  ThreadPool root{usableThreads(), allowedCpus()};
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
  auto runInPlace = [](void* pool) -> void* {
    (static_cast<ThreadPool*>(pool)->*Body)();
    return nullptr;
  };
  auto moveAndRun = [](void* argument) -> void* {
    auto* pool = static_cast<ThreadPool*>(argument);
    confineThread(pool->cpus_);
    threadIsConfined = pool->isConfined();
    (pool->*Body)();
    return nullptr;
  };
  // A thread inherits the CPUs of the one that starts it.
  return startDetached(name, isConfined() || threadIsConfined ? +moveAndRun : +runInPlace, this);
}

const Placement& ThreadPool::placement() {
  static const auto* none = new Placement;
  if (isConfined()) return *none;
  // Not a guarded static: a fork in the middle of the search would leave the child waiting for it.
  static std::atomic<const Placement*> known = nullptr;
  if (!known) {
    auto found = std::make_unique<const Placement>(placeSeatsOnHost(cpus_, size_));
    if (const Placement* expected = nullptr; known.compare_exchange_strong(expected, found.get()))
      return *found.release();
  }
  return *known;
}

void ThreadPool::submit(Task& task) {
  Lock lock(mutex_);
  *std::exchange(end_, &task.next_) = &task;
  submissions_.store(submissions_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (!hasTimer_) hasTimer_ = startThread<&ThreadPool::runTimer>("weft-timer");
  if (!hasTimer_) return flushAndUnlock(lock);
  bool wakeTimer = !std::exchange(timerIsTicking_, true);
  if (isConfined())
    flushAndUnlock(lock);
  else
    recruitAndUnlock(lock, 1);
  if (wakeTimer) timerAlarm_.post(1);
}

bool ThreadPool::isBusy() {
  Lock lock(mutex_);
  return first_ != nullptr;
}

void ThreadPool::flush() {
  Lock lock(mutex_);
  flushAndUnlock(lock);
}

void ThreadPool::helpUntilEnded(const Event& event) {
  if (isConfined()) {
    // The event may depend on a small task of the root device.
    root().flush();
    return flush();
  }
  // Other tasks might keep this thread long after its event has ended.
  auto leadsToEvent = [&](const Task& task) {
    return task.participants_ < std::max(task.wanted_, 1U) && task.event_->queue() == event.queue() &&
           task.event_->sequence() <= event.sequence();
  };
  Lock lock(mutex_);
  while (!event.hasEnded()) {
    if (Task* task = find(leadsToEvent)) {
      participate(*task, 0, lock);
    } else if (find([](const Task& other) { return other.participants_ + other.wanted_ == 0; })) {
      // The event may depend on a small task of another queue.
      flushAndUnlock(lock);
      lock.lock();
    } else if (!spinForWork(lock, &event)) {
      break;
    }
  }
  flushAndUnlock(lock);
}

template <class Predicate>
Task* ThreadPool::find(Predicate accepts) const {
  if (computing_ == size_) return nullptr;
  for (Task* task = first_; task; task = task->next_)
    if (!task->isDrained_ && accepts(*task)) return task;
  return nullptr;
}

void ThreadPool::participate(Task& task, uint32_t seat, Lock& lock) {
  ++computing_;
  ++task.participants_;
  bool isFirst = !std::exchange(task.hasStarted_, true);
  lock.unlock();
  if (isFirst) task.event_->markRunning();
  if (!task.isLost_) task.takePart(seat);
  lock.lock();
  --computing_;
  task.isDrained_ = true;
  if (--task.participants_ != 0) return;
  unlink(task);
  lock.unlock();
  task.event_->end(task.isLost_ ? CL_OUT_OF_RESOURCES : task.conclude());
  lock.lock();
}

void ThreadPool::unlink(Task& task) {
  Task** link = &first_;
  while (*link != &task) link = &(*link)->next_;
  *link = task.next_;
  if (!task.next_) end_ = link;
}

/// Whether a task came, or `awaited` ended, before the time was up.
bool ThreadPool::spinForWork(Lock& lock, const Event* awaited) {
  // Only a free core is spun on, and spinning workers leave one for the application.
  if (computing_ == size_ || (!awaited && spinningWorkers_ + 1 >= size_)) return false;
  uint64_t seen = submissions_.load(std::memory_order_relaxed);
  auto hasNews = [&] {
    return submissions_.load(std::memory_order_relaxed) != seen || (awaited && awaited->hasEnded());
  };
  ++searching_;
  spinningWorkers_ += !awaited;
  for (int spins = 0; spins <= mostSpinsBehindOthers && !hasNews(); ++spins) {
    bool othersCompute = computing_ != 0;
    lock.unlock();
    for (uint64_t deadline = monotonicTime() + spinNanoseconds; !hasNews() && monotonicTime() < deadline;)
      for (int i = 0; i < 8; ++i) relaxCpu();
    lock.lock();
    if (!othersCompute) break;
  }
  --searching_;
  spinningWorkers_ -= !awaited;
  return hasNews();
}

void ThreadPool::recruitAndUnlock(Lock& lock, uint32_t placesKept) {
  uint32_t freePlaces = size_ - computing_;
  uint32_t demand = 0;
  for (Task* task = first_; task && demand < freePlaces; task = task->next_)
    if (!task->isDrained_ && task->wanted_ > task->participants_)
      demand += task->wanted_ - task->participants_;
  demand = std::min(demand, freePlaces);
  demand -= std::min(demand, searching_ + placesKept);

  uint32_t woken = std::min(demand, sleeping_);
  uint32_t started = std::min(demand - woken, size_ - workers_);
  sleeping_ -= woken;
  workers_ += started;
  searching_ += woken + started;
  lock.unlock();

  if (woken) workerAlarm_.post(static_cast<int32_t>(woken));
  for (uint32_t i = 0; i < started; ++i) {
    if (startThread<&ThreadPool::runWorker>("weft-worker")) continue;
    std::lock_guard undo(mutex_);
    --workers_;
    --searching_;
  }
}

void ThreadPool::flushAndUnlock(Lock& lock) {
  for (Task* task = first_; task; task = task->next_) task->wanted_ = std::max(task->wanted_, 1U);
  recruitAndUnlock(lock, 0);
}

void ThreadPool::runWorker() {
  const Placement& places = placement();
  Lock lock(mutex_);
  uint32_t seat = ++seatsTaken_ % size_;
  if (!places.empty()) confineThread(places[seat]), threadIsConfined = true;
  for (;;) {
    --searching_;
    // Right after a task, a small one is most likely its successor, and so this thread's to run.
    uint32_t leastWanted = 0;
    bool spins = false;
    for (;;) {
      if (Task* task =
              find([&](const Task& t) { return t.participants_ < std::max(t.wanted_, leastWanted); })) {
        spins = task->wanted_ > 1;
        participate(*task, seat, lock);
        leastWanted = 1;
      } else if (std::exchange(spins, false)) {
        spinForWork(lock, nullptr);
        leastWanted = 0;
      } else {
        break;
      }
    }
    ++sleeping_;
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
      nanosleep(&tick, nullptr);
      Lock lock(mutex_);
      // A task that spans two ticks is not small, whatever was expected.
      for (Task* task = first_; task; task = task->next_)
        if (std::exchange(task->sawTick_, true)) task->wanted_ = task->width_;
      uint64_t submissions = submissions_.load(std::memory_order_relaxed);
      quietTicks = std::exchange(seen, submissions) == submissions ? quietTicks + 1 : 0;
      timerIsTicking_ = quietTicks < quietTicksBeforeSleep;
      flushAndUnlock(lock);
    }
  }
}

/// The child has none of the threads. It starts its own if it ever submits or waits.
void ThreadPool::resetInChild() {
  workers_ = seatsTaken_ = sleeping_ = searching_ = spinningWorkers_ = computing_ = 0;
  hasTimer_ = timerIsTicking_ = false;
  workerAlarm_.reset();
  timerAlarm_.reset();
  for (Task* task = first_; task; task = task->next_) {
    task->isLost_ = task->hasStarted_;
    task->isDrained_ = false;
    task->participants_ = 0;
  }
  mutex_.unlock();
}

} // namespace weft::cpu
