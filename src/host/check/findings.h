#pragma once

#include "abi/cpu.h"
#include "base/os/sync.h"
#include "image/image.h"

#include <atomic>
#include <set>

namespace weft::host {

enum class Fault : uint8_t { OutOfBounds, Misaligned, ReadOnly, Race, Unwritten, Barrier };

/// Remembers what one kernel has reported, so that each fault is told once for each line.
class Findings {
public:
  explicit Findings(size_t sites) : faultsAtSite_(sites) {}

  /// True once for each fault and site. Inlining gives a line many sites.
  bool isFirstAtSite(uint32_t site, Fault fault);
  bool isFirstOf(std::string key);

private:
  std::vector<std::atomic<uint8_t>> faultsAtSite_;
  Mutex mutex_;
  std::set<std::string> told_;
};

/// One access of one work-item, as checked code passes it.
struct CheckedAccess {
  abi::Extent globalId;
  uint32_t site;
  uint32_t flags;
  uint32_t object;
  int64_t offset;
  uint64_t length;
};

/// Such as "out-of-bounds write".
std::string nameOf(Fault fault, uint32_t flags);
/// Such as "of 4 bytes at offset 40 of global argument 0 'out'".
std::string describeTarget(const CheckedAccess& access, const image::KernelCode& code);
std::string describeId(const abi::Extent& id);

} // namespace weft::host
