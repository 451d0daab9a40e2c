#include "runtime/build/compiler.h"

#include "base/os/files.h"
#include "base/os/loader.h"
#include "base/os/process.h"
#include "base/os/sync.h"
#include "image/native_target.h"
#include "image/spirv.h"
#include "runtime/build/worker_pool.h"
#include "runtime/cache/build_cache.h"
#include "runtime/objects/error.h"
#include "runtime/trace/trace.h"

#include <array>
#include <climits>

namespace weft {
namespace {

std::string installedCompiler() {
  std::string path = canonicalPath(fileOfThisCode());
  if (path.empty()) return {};
  return path.substr(0, path.rfind('/')) + "/../bin/weftc";
}

/// Found as the library loads: its path may be relative, and the application may change directory.
const std::string& defaultCompiler = *new std::string(installedCompiler());

/// The build id covers only the compiler that was built with this library.
std::string identityOf(const std::string& program) {
  std::optional<FileStatus> status = statusOf(program);
  if (!status) return {};
  auto [seconds, nanoseconds] = status->modified;
  return std::to_string(status->size) + ' ' + std::to_string(seconds) + ' ' + std::to_string(nanoseconds);
}

} // namespace

std::string compilerPath() {
  std::string path = environmentVariable("WEFT_COMPILER");
  return path.empty() ? defaultCompiler : path;
}

const std::string& spirvTranslator() {
  static const auto* path =
      new std::string(compilerIsAvailable() ? image::findSpirvTranslator(compilerPath()) : "");
  return *path;
}

uint32_t openClMinor() {
  static const uint32_t minor = image::openClMinorWith(spirvTranslator());
  return minor;
}

bool compilerIsAvailable() { return isExecutable(compilerPath()); }

image::Response compile(image::Request request, Urgency urgency) {
  if (request.target.empty()) request.target = image::hostTarget();
  // It is part of the key, and such a build is never stored, so it always reaches the compiler.
  request.dumpDirectory = environmentVariable("WEFT_DUMP");
  if (!request.dumpDirectory.empty()) request.allowance = 0;
  uint64_t start = monotonicTime();
  std::string program = compilerPath();
  CacheEntry entry(request, identityOf(program));
  std::optional<image::Response> cached =
      urgency == Urgency::OnlyIfCached ? entry.load() : entry.loadOrClaim();
  if (!cached && urgency == Urgency::OnlyIfCached) {
    image::Response missing;
    missing.status = image::Status::CompilerError;
    return missing;
  }
  std::optional<WorkerPool::Turn> turn;
  // Another thread may have built the same meanwhile.
  if (!cached && turn.emplace(urgency).hasWaited()) cached = entry.load();
  auto record = [&](const image::Response& response, trace::Origin origin) {
    if (trace::isOn()) trace::addBuild(request, response, origin, urgency, start);
    if (profile::depth() != profile::Depth::Off)
      profile::addBuild(request, response, origin == trace::Origin::Cache, urgency, start);
  };
  if (cached) {
    record(*cached, trace::Origin::Cache);
    return std::move(*cached);
  }

  if (request.workingDirectory.empty()) request.workingDirectory = workingDirectory();
  image::Response response;
  try {
    response = turn->ask(program, request);
  } catch (const Error& error) {
    response.status = image::Status::CompilerError;
    response.log = std::string("error: ") + error.what() + '\n';
  }
  if (response.cacheable) entry.store(response);
  record(response, trace::Origin::Compiler);
  return response;
}

void unloadCompiler() { WorkerPool::dismissIdle(); }

} // namespace weft
