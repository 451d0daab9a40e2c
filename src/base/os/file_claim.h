#pragma once

#include "base/os/kept_descriptor.h"

#include <string>

namespace weft {

/// Tells other processes that this one is making a file, so that they wait and need not make it
/// too. It only saves work: where there are no locks, every process makes the file.
class FileClaim {
public:
  /// Claims the file at `path`, or waits for the process that has. Either way, the file may exist afterwards.
  explicit FileClaim(const std::string& path);
  FileClaim(const FileClaim&) = delete;
  ~FileClaim();

private:
  std::string lockPath_;
  KeptDescriptor lock_;
};

} // namespace weft
