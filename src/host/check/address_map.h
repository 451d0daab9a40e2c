#pragma once

#include "abi/checks.h"
#include "runtime/objects/kernel.h"

#include <map>

namespace weft::host {

/// The bounds of all that one launch can point to.
class AddressMap {
public:
  /// With the present arguments of `kernel`. A kernel that nobody enqueues has none.
  explicit AddressMap(const Kernel* kernel);

  const abi::Bounds* arguments() const { return arguments_.data(); }

  /// The argument, SVM block or mapping of the process that `address` lies in, or ends at. Empty if there is
  /// none. `hints` are `abi::LookupHints`. The result lives as long as this.
  const abi::Bounds& find(uint64_t address, uint32_t hints);

private:
  abi::Bounds boundsOfArgument(uint64_t address);
  const abi::Bounds* findAllocation(uint64_t address);
  const abi::Bounds* findMapping(uint64_t address) const;
  void readMappings();

  Ref<Context> context_;
  std::vector<abi::Bounds> arguments_;
  /// The arguments whose exact size is known.
  std::vector<abi::Bounds> allocations_;
  Mutex mutex_;
  /// By falling address.
  std::map<uint64_t, abi::Bounds, std::greater<>> blocks_;
  std::map<uint64_t, abi::Bounds, std::greater<>> mappings_;
};

} // namespace weft::host
