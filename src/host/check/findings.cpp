#include "host/check/findings.h"

#include "abi/checks.h"

#include <mutex>

namespace weft::host {

bool Findings::isFirstAtSite(uint32_t site, Fault fault) {
  auto bit = static_cast<uint8_t>(1 << static_cast<int>(fault));
  std::atomic<uint8_t>& faults = faultsAtSite_[site];
  return !(faults.load(std::memory_order_relaxed) & bit) && !(faults.fetch_or(bit) & bit);
}

bool Findings::isFirstOf(std::string key) {
  std::lock_guard lock(mutex_);
  return told_.insert(std::move(key)).second;
}

std::string nameOf(Fault fault, uint32_t flags) {
  std::string access = flags & abi::IsAtomic ? "atomic " : "";
  access += !(flags & abi::Writes) ? "read" : flags & abi::Reads ? "update" : "write";
  switch (fault) {
  case Fault::OutOfBounds: return "out-of-bounds " + access;
  case Fault::Misaligned: return "misaligned " + access;
  case Fault::ReadOnly: return "read-only memory: " + access;
  case Fault::Race: return "data race: " + access;
  case Fault::Unwritten: return "uninitialised " + access;
  case Fault::Barrier: break;
  }
  return "divergent barrier";
}

std::string describeTarget(const CheckedAccess& access, const image::KernelCode& code) {
  return "of " + std::to_string(access.length) + (access.length == 1 ? " byte" : " bytes") + " at offset " +
         std::to_string(access.offset) + " of " +
         (access.object < code.checked.objects.size() ? code.checked.objects[access.object]
                                                      : "the memory behind a pointer");
}

std::string describeId(const abi::Extent& id) {
  return '(' + std::to_string(id[0]) + ", " + std::to_string(id[1]) + ", " + std::to_string(id[2]) + ')';
}

} // namespace weft::host
