#pragma once

#include "base/os/sync.h"
#include "host/pool/gate.h"
#include "host/pool/placement.h"
#include "runtime/objects/device.h"

#include <boost/intrusive/list.hpp>

#include <functional>
#include <list>
#include <mutex>

namespace weft::host {

using TaskHook = boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>>;

/// A job that any number of threads can share.
class Task : public Job, public TaskHook {
public:
  void start(Event& event) final;
  cl_int runAtOnce(Event& event) final;
  void joinReplay(Replay& replay, std::unique_ptr<Job> self) final;

protected:
  /// `width` is how many threads the task can keep busy. A small task is expected to be over before a
  /// sleeping thread could wake.
  void setShape(uint64_t width, bool isSmall);
  /// Called when nothing holds the task back any more. It may call `setShape`, and may fail for want of
  /// memory.
  virtual void plan() {}
  /// Takes pieces of the work until none is left. Runs on several threads at once, each of which
  /// keeps its `thread` index from task to task. Application threads have index 0.
  virtual void work(uint32_t thread) = 0;
  /// Called once, after all threads have left. Returns the command's final status.
  virtual cl_int conclude() { return CL_COMPLETE; }
  Event& event() const { return *event_; }

private:
  friend class ThreadPool;

  /// Calls `work`, and notes it in the trace.
  void takePart(uint32_t thread);

  Event* event_ = nullptr;
  uint32_t width_ = 1;
  /// How many threads are worth waking.
  uint32_t wanted_ = 0;
  uint32_t participants_ = 0;
  bool hasStarted_ = false;
  bool isMarkedRunning_ = false;
  bool isDrained_ = false;
  bool sawTick_ = false;
  /// It was running when the process forked, and this is the child.
  bool isLost_ = false;
};

/// Runs tasks on at most `size()` threads at a time, counting application threads that wait.
///
/// Whoever submits a task is likely to wait for it next, so one place is left for that thread, and for a
/// small task nobody is woken at all. A timer thread, which ticks only while tasks keep coming or wait, hands
/// out whatever has been left lying.
///
/// A sub-device's pool is confined to its CPUs. Application threads run elsewhere, so they take no part in
/// it. Pools are never destroyed: their threads may still be at work when the process exits.
class ThreadPool {
public:
  static ThreadPool& root();
  /// Sub-devices with equal shares get the same pool.
  static ThreadPool& confinedTo(const Share& share);

  uint32_t size() const { return size_; }
  const std::vector<uint32_t>& cpus() const { return cpus_; }
  /// Empty for a confined pool.
  const Placement& placement();

  bool isBusy();
  /// Starts the workers, so that the first task need not.
  void warmUp();
  void submit(Task& task);
  /// Short pieces of work that nothing waits for. Workers do them when there is no task.
  using Chores = std::list<std::function<void()>>;
  void addChores(Chores chores);
  /// Wakes threads for all tasks, leaving no place for the caller.
  void flush();
  /// Runs the tasks that `event` needs, and leaves the others to workers. Returns when it has ended, or when
  /// there has been nothing to do for a moment.
  void helpUntilEnded(const Event& event);

private:
  using Lock = std::unique_lock<Mutex>;
  using Tasks = boost::intrusive::list<Task, boost::intrusive::constant_time_size<false>>;

  struct Registry;
  struct Visit {
    bool hasWorked = false;
    /// A task of which this thread was the last guest, and that it must end.
    Task* leftLast = nullptr;
  };

  ThreadPool(uint32_t size, std::vector<uint32_t> cpus) : size_(size), cpus_(std::move(cpus)) {}
  static Registry& registry();
  bool isConfined() const { return this != &root(); }
  template <void (ThreadPool::*Body)()>
  bool startThread(const char* name);

  template <class Predicate>
  Task* find(bool takesSmall, Predicate accepts);
  bool hasUnstartedTasks() const { return !offered_.empty() || !small_.empty(); }
  bool isFull() const { return computing_ + gate_.guests() >= size_; }
  uint32_t roomIn(const Task& task) const;
  bool suitsGate(const Task& task) const;
  /// Returns whether the spinning workers may now take the task without the lock.
  bool openGate(Task& task, Lock& lock);
  void participate(Task& task, uint32_t thread, Lock& lock);
  /// For one participant. The last ends the task.
  void leave(Task& task, Lock& lock);
  void doChore(Lock& lock);
  bool spinForEnd(Lock& lock, const Event& awaited);
  Visit spinAtGate(uint32_t thread, uint64_t seen, bool isLong);
  bool spinForWork(Lock& lock, uint32_t thread);
  void recruitAndUnlock(Lock& lock, uint32_t threadsKept);
  void wakeAndUnlock(Lock& lock, uint32_t count);
  void flushAndUnlock(Lock& lock);
  void noteBlockedWorker(bool isBlocked);
  /// Requires that they are counted, and that the lock is free.
  void startWorkers(uint32_t count);
  void runWorker();
  void runTimer();
  void resetInChild();

  const uint32_t size_;
  const std::vector<uint32_t> cpus_;
  /// On cache lines of its own, like all that spinning threads read.
  alignas(128) Mutex mutex_;
  /// Submitted tasks that have not concluded, oldest first: those that have started, those that want a
  /// thread, and those that nobody is woken for yet.
  alignas(128) Tasks running_;
  Tasks offered_;
  Tasks small_;
  Chores chores_;
  uint32_t workers_ = 0;
  /// Workers that sleep in a wait of the application's. Others may be started in their place.
  uint32_t blockedWorkers_ = 0;
  /// No worker is left, and the system has refused another.
  bool lacksWorkers_ = false;
  uint32_t indicesTaken_ = 0;
  uint32_t sleeping_ = 0;
  /// Threads that are about to look for a task: they spin, have been woken, do a chore or are guests.
  uint32_t searching_ = 0;
  uint32_t spinningWorkers_ = 0;
  uint32_t computing_ = 0;
  Semaphore workerAlarm_;
  /// When the last worker fell asleep, and whether tasks have been following each other so closely that it
  /// should not have.
  uint64_t lastSleep_ = 0;
  bool spinsLonger_ = false;
  bool hasTimer_ = false;
  bool timerIsTicking_ = false;
  Semaphore timerAlarm_;
  alignas(128) std::atomic<uint64_t> submissions_ = 0;
  /// Changes when spinning workers should take the lock and look.
  alignas(128) std::atomic<uint64_t> calls_ = 0;
  Gate gate_;
};

} // namespace weft::host
