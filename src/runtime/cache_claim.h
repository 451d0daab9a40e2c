#pragma once

#include "runtime/kept_descriptor.h"

#include <string>

namespace weft {

/// Tells other processes that this one is making a file of the cache, so that they wait and need not make it
/// too. It only saves work: where there are no locks, every process makes the file.
class CacheClaim {
public:
  /// Claims the file at `path`, or waits for the process that has. Either way, the file may exist afterwards.
  explicit CacheClaim(const std::string& path);
  CacheClaim(const CacheClaim&) = delete;
  ~CacheClaim();

private:
  std::string lockPath_;
  KeptDescriptor lock_;
};

} // namespace weft
