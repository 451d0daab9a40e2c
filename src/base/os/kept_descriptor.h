#pragma once

#include "base/os/files.h"

#include <sys/types.h>

namespace weft {

/// Owns a descriptor from one call of the application's to another. In between, the application may close
/// it and get the same number for a file of its own, which must then be neither used nor closed.
class KeptDescriptor {
public:
  KeptDescriptor() = default;
  /// Moves `file` off the numbers of the standard streams, which anybody may write to. Empty, with `errno`
  /// set, if that fails.
  explicit KeptDescriptor(Descriptor file);
  KeptDescriptor(KeptDescriptor&&) noexcept = default;
  KeptDescriptor& operator=(KeptDescriptor other) noexcept;
  ~KeptDescriptor();

  /// -1 unless the number still stands for the same file.
  int get() const;
  explicit operator bool() const { return get() >= 0; }

private:
  Descriptor file_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

} // namespace weft
