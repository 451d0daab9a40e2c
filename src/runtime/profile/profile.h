// Keeps the figures that `weft profile` reads. Apart from `depth`, all of it requires a profile.
#pragma once

#include "image/profile.h"
#include "runtime/build/compiler.h"

namespace weft::profile {

using image::profile::Commands;
using image::profile::Sheet;

enum class Depth : uint8_t {
  Off,
  Times,
  /// Kernels are sampled and counted too.
  Lines,
  /// Even those that counting may make round otherwise.
  All,
};

/// As the environment had it when this was first asked.
Depth depth();
const std::string& folder();

/// The process's one sheet for such commands, which lasts as long as it does.
const Sheet& sheetFor(Commands commands);

/// What every device can say about launches.
Commands launchesOf(const image::KernelCode& code, const image::Variant& variant, const abi::Launch& launch);

/// What a command adds to the profile, besides its count and its time.
struct Entry {
  /// Without one, the command goes under the name of its type.
  const Sheet* sheet = nullptr;
  bool isCopy = false;
  /// A copy has changed no byte.
  bool wasIdle = false;
  /// As in `Commands::Figure`.
  uint64_t size = 0;
  uint64_t groups = 0;
  uint64_t busy = 0;
  uint64_t footprint = 0;
  uint64_t faults = 0;
  bool overlaps = false;
  /// What profiling has added to the command's time, and the least that it can have taken without that.
  uint64_t paused = 0;
  uint64_t shortest = 0;
};

/// Follows one queue.
class QueueLedger {
public:
  explicit QueueLedger(bool isOnGpu) : isOnGpu_(isOnGpu) {}
  /// `name` is that of the command's type, and must be a literal.
  void add(const Entry& entry, const char* name, uint64_t start, uint64_t end);

private:
  bool isOnGpu_;
  std::atomic<const Sheet*> lastLaunch_ = nullptr;
  std::atomic<uint64_t> lastEnd_ = 0;
};

// These lose their record if memory runs out.

/// For a copy between the host and a GPU that no command has asked for. It has run from `start` until now.
void addMigration(bool isToHost, uint64_t bytes, uint64_t start) noexcept;
void addBuild(const image::Request& request, const image::Response& response, bool wasCached, Urgency urgency,
              uint64_t start) noexcept;
/// `request` is the one that has made the executable, if this process has.
void addProgram(const std::string& binary, const image::Request& request) noexcept;

} // namespace weft::profile
