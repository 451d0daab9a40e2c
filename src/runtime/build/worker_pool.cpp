#include "runtime/build/worker_pool.h"

#include "base/limits.h"
#include "base/os/affinity.h"
#include "base/os/cgroups.h"
#include "base/os/process.h"
#include "base/os/threads.h"
#include "runtime/objects/error.h"

#include <algorithm>
#include <mutex>

namespace weft {
namespace {

/// Each holds about 100 MiB.
constexpr size_t mostIdle = 4;

/// The process that has used the pool. It differs in a child that was made without the handlers for a fork.
std::atomic<int> poolsProcess = 0;
std::atomic<bool> isExiting = false;

size_t compilerLimit() {
  // Even on one CPU, a long build must not hold up all others.
  constexpr uint64_t least = 2;
  uint64_t cpus = std::min<uint64_t>(processCpus().size(), Cgroups::own().cpuLimit());
  return Limit{"WEFT_MAX_COMPILERS", std::max(cpus, least), "compilers"}.value();
}

} // namespace

WorkerPool& WorkerPool::instance() {
  // Never destroyed: another thread may be building when the process exits.
  static auto* pool = new WorkerPool;
  return *pool;
}

WorkerPool::WorkerPool() : mostWorkers_(compilerLimit()) {
  poolsProcess = processId();
  onFork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
         [] { instance().disownAll(); });
}

WorkerPool::Turn::Turn(Urgency urgency) : urgency_(urgency) {
  WorkerPool& pool = instance();
  std::unique_lock lock(pool.mutex_);
  if (pool.turns_ < pool.mostWorkers_) {
    ++pool.turns_;
    return;
  }
  pool.waiting_.push_back(this);
  lock.unlock();
  granted_.wait();
  // The thread that posts may be using the semaphore until it lets go of the lock.
  lock.lock();
  hasWaited_ = true;
}

WorkerPool::Turn::~Turn() {
  WorkerPool& pool = instance();
  std::lock_guard lock(pool.mutex_);
  if (pool.waiting_.empty()) {
    --pool.turns_;
    return;
  }
  auto next = std::ranges::find(pool.waiting_, Urgency::Awaited, &Turn::urgency_);
  if (next == pool.waiting_.end()) next = pool.waiting_.begin();
  (*next)->granted_.post(1);
  pool.waiting_.erase(next);
}

image::Response WorkerPool::Turn::ask(const std::string& program, const image::Request& request) const {
  WorkerPool& pool = instance();
  auto worker = pool.acquire(program, urgency_);
  try {
    image::Response response = worker->ask(request);
    pool.release(worker, urgency_, worker->isUsable());
    return response;
  } catch (...) {
    pool.release(worker, urgency_, false);
    throw;
  }
}

// Workers end under the lock, so that none is started in the place of one that still runs, and so that a
// fork finds each socket in one of the lists. One that is idle ends at once.
WorkerPool::Workers::iterator WorkerPool::acquire(const std::string& program, Urgency urgency) {
  std::lock_guard lock(mutex_);
  if (isExiting && urgency == Urgency::Background) throw Error(CL_OUT_OF_RESOURCES, "the process is exiting");
  idle_.remove_if([&](const CompilerProcess& idle) { return !idle.isCurrent(program) || !idle.isUsable(); });
  bool hasRoom = idle_.size() + busy_.size() + inBackground_.size() < mostWorkers_;
  if (idle_.empty() || (urgency == Urgency::Background && idle_.size() == 1 && hasRoom))
    idle_.emplace_front(program);
  Workers& busy = busyWith(urgency);
  busy.splice(busy.begin(), idle_, idle_.begin());
  return busy.begin();
}

void WorkerPool::release(Workers::iterator worker, Urgency urgency, bool isUsable) {
  std::lock_guard lock(mutex_);
  if (isUsable && !isExiting && (idle_.size() < mostIdle || !waiting_.empty()))
    idle_.splice(idle_.begin(), busyWith(urgency), worker);
  else
    busyWith(urgency).erase(worker);
}

void WorkerPool::dismissIdle() {
  WorkerPool& pool = instance();
  std::lock_guard lock(pool.mutex_);
  pool.idle_.clear();
}

/// A child that kept the sockets open would keep the workers alive after their host.
void WorkerPool::disownAll() {
  idle_.splice(idle_.end(), busy_);
  idle_.splice(idle_.end(), inBackground_);
  for (CompilerProcess& worker : idle_) worker.disown();
  turns_ = 0;
  waiting_.clear();
  poolsProcess = processId();
  mutex_.unlock();
}

/// Workers would end by themselves, but as orphans, which stay zombies in a container whose init collects
/// none. A build that the application waits for is left alone, since its thread would see it fail.
void WorkerPool::endAtExit() {
  if (poolsProcess != processId()) return;
  isExiting = true;
  // `exit` may have been called by a signal's handler, in a thread that has the lock.
  constexpr uint64_t patienceNanoseconds = 100'000'000;
  WorkerPool& pool = instance();
  for (uint64_t start = monotonicTime(); !pool.mutex_.tryLock(); yieldCpu())
    if (monotonicTime() - start > patienceNanoseconds) return;
  for (const CompilerProcess& worker : pool.inBackground_) worker.kill();
  pool.idle_.clear();
  pool.mutex_.unlock();
}

} // namespace weft
