#include "runtime/profile/profile.h"

#include "base/os/files.h"
#include "base/os/fork_safe_mutex.h"
#include "base/os/loader.h"
#include "base/os/process.h"
#include "image/serialise.h"

#include <cstring>
#include <map>
#include <set>

namespace weft::profile {
namespace {

namespace records = image::profile;

/// Each sheet is a mapping, and a process may have only so many.
constexpr size_t mostSheets = 10'000;
/// After a longer pause, the host was doing work of its own rather than enqueueing.
constexpr uint64_t longestGap = 100'000;

Depth begin() {
  if (folder().empty()) return Depth::Off;
  if (!write(folder(), records::Process{canonicalPath(fileOfThisCode()), compilerPath()})) {
    std::fprintf(stderr, "weft: cannot write to '%s' (%s): %s\n", folder().c_str(), records::folderVariable,
                 std::strerror(errno));
    return Depth::Off;
  }
  std::string name = environmentVariable(records::depthVariable);
  return name == "all" ? Depth::All : name == "lines" ? Depth::Lines : Depth::Times;
}

const Sheet& sheetNamed(const char* name, bool isCopy, bool isOnGpu) {
  static auto* known = new std::map<std::tuple<const char*, bool, bool>, const Sheet*>;
  std::unique_lock lock(forkSafeMutex<QueueLedger>());
  if (auto found = known->find({name, isCopy, isOnGpu}); found != known->end()) return *found->second;
  lock.unlock();
  const Sheet& sheet = sheetFor(
      {.type = isCopy ? Commands::Type::Copy : Commands::Type::Other, .name = name, .isOnGpu = isOnGpu});
  lock.lock();
  return *((*known)[{name, isCopy, isOnGpu}] = &sheet);
}

} // namespace

const std::string& folder() {
  static const auto* path = new std::string(environmentVariable(records::folderVariable));
  return *path;
}

Depth depth() {
  static const Depth wanted = begin();
  return wanted;
}

const Sheet& sheetFor(Commands commands) {
  static auto* sheets = new std::map<std::string, Sheet>;
  abi::Extent globalSize = std::exchange(commands.globalSize, {});
  std::string key = records::bytesOf(commands);
  std::lock_guard lock(forkSafeMutex<Sheet>());
  if (sheets->size() >= mostSheets && !sheets->contains(key))
    key = records::bytesOf(commands = {.name = "further commands"});
  auto [found, isNew] = sheets->try_emplace(key);
  commands.globalSize = globalSize;
  if (isNew) found->second = write(folder(), commands, Commands::Figures);
  return found->second;
}

Commands launchesOf(const image::KernelCode& code, const image::Variant& variant, const abi::Launch& launch) {
  return {.type = Commands::Type::Launch,
          .name = code.name,
          .variant = variant,
          .vectorWidth = code.vectorWidth,
          .vectorDimension = code.vectorDimension,
          .dimensions = static_cast<uint32_t>(launch.dimensions),
          .localSize = launch.enqueuedLocalSize,
          .globalSize = launch.globalSize};
}

void QueueLedger::add(const Entry& entry, const char* name, uint64_t start, uint64_t end) {
  const Sheet& sheet = entry.sheet ? *entry.sheet : sheetNamed(name, entry.isCopy, isOnGpu_);
  uint64_t taken = end - start;
  taken -= std::min(entry.paused, taken - std::min(entry.shortest, taken));
  sheet.add(Commands::Count, 1);
  sheet.add(Commands::Nanoseconds, taken);
  sheet.add(Commands::Size, entry.size);
  sheet.add(Commands::Groups, entry.groups);
  sheet.add(Commands::Busy, entry.busy);
  sheet.add(Commands::Footprint, entry.footprint);
  sheet.add(Commands::Overlapping, entry.overlaps);
  sheet.add(Commands::Faults, entry.faults);
  sheet.add(Commands::IdleCount, entry.wasIdle);
  sheet.add(Commands::IdleNanoseconds, entry.wasIdle ? taken : 0);
  // Commands that end at once, out of order, may lose a gap.
  uint64_t gap = start - lastEnd_.load(std::memory_order_relaxed);
  if (const Sheet* last = lastLaunch_.load(std::memory_order_acquire); last && gap < longestGap)
    last->add(Commands::Gaps, gap);
  lastLaunch_.store(entry.sheet, std::memory_order_release);
  lastEnd_.store(end, std::memory_order_relaxed);
}

void addMigration(bool isToHost, uint64_t bytes, uint64_t start) noexcept try {
  QueueLedger(true).add({.isCopy = true, .size = bytes},
                        isToHost ? "migrate to the host" : "migrate to a GPU", start, monotonicTime());
} catch (const std::bad_alloc&) {
  return;
}

void addBuild(const image::Request& request, const image::Response& response, bool wasCached, Urgency urgency,
              uint64_t start) noexcept try {
  bool isVariant = request.action == image::Action::Specialise;
  const std::string& binary = isVariant ? request.images.front() : response.image;
  records::Build build{request.action,
                       request.options,
                       hashOf(request.source),
                       request.source.size(),
                       binary.empty() ? "" : records::identityOf(binary),
                       request.kernel,
                       request.variant,
                       wasCached,
                       urgency == Urgency::Background,
                       monotonicTime() - start};
  if (std::optional<image::Image> built = image::deserialise(response.image);
      built && !built->natives.empty())
    for (const image::KernelCode& code : built->natives.front().kernels) {
      build.kernels.push_back(code.name);
      build.instructions.push_back(code.tuning.instructionCount);
    }
  write(folder(), build);
} catch (const std::bad_alloc&) {
  return;
}

void addProgram(const std::string& binary, const image::Request& request) noexcept try {
  static auto* known = new std::set<std::string>;
  std::string id = records::identityOf(binary);
  if (std::lock_guard lock(forkSafeMutex<records::Program>()); !known->insert(id).second) return;
  write(folder(), records::Program{id, binary, request.translator.empty() ? request.source : "",
                                   request.headers, workingDirectory()});
} catch (const std::bad_alloc&) {
  return;
}

} // namespace weft::profile
