#include "host/code/code_file.h"

#include "base/cache/cache_folder.h"
#include "base/hash.h"
#include "base/os/files.h"
#include "base/os/fork_safe_mutex.h"
#include "base/os/process.h"
#include "base/text.h"
#include "runtime/objects/error.h"

#include <cstring>
#include <set>

namespace weft::host {
namespace {

/// A process that loads one program over and over must not fill the disk.
constexpr int mostCopies = 16;
/// A small part of the usual limit of 1,024 descriptors.
constexpr int mostKeptDescriptors = 64;

/// Requires `forkSafeMutex<CodeFile>`.
std::set<std::string>& claims() {
  // Never destroyed: programs may be released while the process exits.
  static auto* names = new std::set<std::string>;
  return *names;
}

/// Null if the name is taken.
const std::string* claim(std::string name) {
  std::lock_guard lock(forkSafeMutex<CodeFile>());
  auto [entry, isNew] = claims().insert(std::move(name));
  return isNew ? &*entry : nullptr;
}

/// Null if all copies are taken.
const std::string* claimCopy(const std::string& stem) {
  for (int copy = 0; copy < mostCopies; ++copy)
    if (const std::string* name = claim(stem + '-' + std::to_string(copy) + ".so")) return name;
  return nullptr;
}

/// Steps that lead nowhere, and differ with each call. Descriptors' numbers come again, and the linker would
/// answer a path that it knows with the library that it has.
std::string uniqueDetour() {
  static std::atomic<uint64_t> calls = 0;
  std::string steps;
  for (uint64_t bits = calls++; bits != 0; bits >>= 1) steps += bits & 1 ? "./" : "/";
  return steps;
}

/// A debugger reads a library bit by bit, long after it was loaded.
bool isWantedByDebuggers(std::string_view library) {
  return library.find(".debug_line") != std::string_view::npos ||
         leadingNumber(processStatus("TracerPid")) != 0;
}

/// One of the few places for a file that keeps its descriptor; null if all are taken.
const std::string* claimDescriptor() {
  for (int place = 0; place < mostKeptDescriptors; ++place)
    if (const std::string* name = claim(std::to_string(place))) return name;
  return nullptr;
}

} // namespace

CodeFile CodeFile::inCache(std::string_view library) {
  std::string folder = cacheSubfolder("code");
  // On a network, a file that another machine deletes is taken from under the code that runs from it.
  if (folder.empty() || !isOnThisMachine(folder)) return {};
  CodeFile file;
  file.claim_.reset(claimCopy("weft-" + hashOf(library).hex()));
  if (!file.claim_) return {};
  file.path_ = folder + '/' + *file.claim_;
  if (!publishFile(file.path_, library)) return {};
  return file;
}

CodeFile CodeFile::inMemory(std::string_view library) {
  auto check = [](bool isDone) {
    if (!isDone) throw Error(CL_BUILD_PROGRAM_FAILURE, std::strerror(errno));
  };
  std::string folder = descriptorFolder();
  if (folder.empty())
    throw Error(CL_BUILD_PROGRAM_FAILURE,
                "/proc is not mounted, and the cache (WEFT_CACHE_DIR) cannot take it");
  check(mayGrowFileTo(library.size()));
  Descriptor memory = memoryFile("weft-program");
  check(memory && writeAll(memory, library));
  CodeFile file;
  file.memory_ = KeptDescriptor(std::move(memory));
  check(static_cast<bool>(file.memory_));
  if (isWantedByDebuggers(library)) file.claim_.reset(claimDescriptor());
  if (!file.claim_) {
    // Once both are closed this path leads nowhere, and never to a pipe on which a debugger would hang.
    file.folder_ = KeptDescriptor(openFile(folder, OpenMode::Folder));
    check(static_cast<bool>(file.folder_));
    folder += std::to_string(file.folder_.get()) + '/';
  }
  file.path_ = folder + uniqueDetour() + std::to_string(file.memory_.get());
  return file;
}

void CodeFile::noteLoaded() {
  if (claim_) return;
  memory_ = {};
  folder_ = {};
}

void CodeFile::Release::operator()(const std::string* name) const {
  std::lock_guard lock(forkSafeMutex<CodeFile>());
  claims().erase(claims().find(*name));
}

} // namespace weft::host
