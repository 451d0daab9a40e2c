#include "runtime/compiler.h"

#include "image/host.h"
#include "image/spirv.h"
#include "runtime/build_cache.h"
#include "runtime/compiler_process.h"
#include "runtime/error.h"
#include "runtime/sync.h"
#include "runtime/trace.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <list>
#include <mutex>

namespace weft {
namespace {

/// Workers for as many builds as run at once, of which a few are kept warm.
class WorkerPool {
public:
  static WorkerPool& instance() {
    // Never destroyed: another thread may be building when the process exits.
    static auto* pool = new WorkerPool;
    return *pool;
  }

  image::Response ask(const std::string& program, const image::Request& request, Urgency urgency) {
    auto worker = acquire(program, urgency);
    try {
      image::Response response = worker->ask(request);
      release(worker, worker->isUsable());
      return response;
    } catch (...) {
      release(worker, false);
      throw;
    }
  }

  void dismissIdle() {
    Workers dismissed;
    std::lock_guard lock(mutex_);
    dismissed.swap(idle_);
  }

private:
  using Workers = std::list<CompilerProcess>;
  static constexpr size_t maxIdle = 4;

  WorkerPool() {
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] { instance().disownAll(); });
  }

  // In these two, workers that are not kept end after the lock is released.
  Workers::iterator acquire(const std::string& program, Urgency urgency) {
    Workers dismissed;
    std::lock_guard lock(mutex_);
    while (!idle_.empty() && !(idle_.front().isCurrent(program) && idle_.front().isUsable()))
      dismissed.splice(dismissed.end(), idle_, idle_.begin());
    if (idle_.size() < (urgency == Urgency::Background ? 2U : 1U)) idle_.emplace_front(program);
    busy_.splice(busy_.begin(), idle_, idle_.begin());
    return busy_.begin();
  }

  void release(Workers::iterator worker, bool isUsable) {
    Workers dismissed;
    std::lock_guard lock(mutex_);
    Workers& destination = isUsable && idle_.size() < maxIdle ? idle_ : dismissed;
    destination.splice(destination.begin(), busy_, worker);
  }

  /// A child that kept the sockets open would keep the workers alive after their host.
  void disownAll() {
    idle_.splice(idle_.end(), busy_);
    for (CompilerProcess& worker : idle_) worker.disown();
    mutex_.unlock();
  }

  Mutex mutex_;
  Workers idle_;
  Workers busy_;
};

std::string installedCompiler() {
  Dl_info library{};
  std::array<char, PATH_MAX> resolved{};
  if (!dladdr(reinterpret_cast<void*>(&installedCompiler), &library) ||
      !realpath(library.dli_fname, resolved.data()))
    return {};
  std::string path = resolved.data();
  return path.substr(0, path.rfind('/')) + "/../bin/weftc";
}

/// Found as the library loads: its path may be relative, and the application may change directory.
const std::string& defaultCompiler = *new std::string(installedCompiler());

/// The build id covers only the compiler that was built with this library.
std::string identityOf(const std::string& program) {
  struct stat status{};
  if (stat(program.c_str(), &status) != 0) return {};
  return std::to_string(status.st_size) + ' ' + std::to_string(status.st_mtim.tv_sec) + ' ' +
         std::to_string(status.st_mtim.tv_nsec);
}

std::string workingDirectory() {
  std::array<char, PATH_MAX> path{};
  return getcwd(path.data(), path.size()) ? path.data() : "";
}

} // namespace

std::string compilerPath() {
  std::string path = environmentVariable("WEFT_COMPILER");
  return path.empty() ? defaultCompiler : path;
}

const std::string& spirvTranslator() {
  static const auto* path = new std::string(compilerIsAvailable() ? image::findSpirvTranslator() : "");
  return *path;
}

bool compilerIsAvailable() { return access(compilerPath().c_str(), X_OK) == 0; }

image::Response compile(image::Request request, Urgency urgency) {
  if (request.target.empty()) request.target = image::hostTarget();
  // It is part of the key, and such a build is never stored, so it always reaches the compiler.
  request.dumpDirectory = environmentVariable("WEFT_DUMP");
  uint64_t start = monotonicTime();
  std::string program = compilerPath();
  CacheEntry entry(request, identityOf(program));
  if (std::optional<image::Response> cached = entry.loadOrClaim()) {
    if (trace::isOn()) trace::addBuild(request, *cached, trace::Origin::Cache, urgency, start);
    return std::move(*cached);
  }

  request.workingDirectory = workingDirectory();
  image::Response response;
  try {
    response = WorkerPool::instance().ask(program, request, urgency);
  } catch (const Error& error) {
    response.status = image::Status::CompilerError;
    response.log = std::string("error: ") + error.what() + '\n';
  }
  if (response.cacheable) entry.store(response);
  if (trace::isOn()) trace::addBuild(request, response, trace::Origin::Compiler, urgency, start);
  return response;
}

void unloadCompiler() { WorkerPool::instance().dismissIdle(); }

} // namespace weft
