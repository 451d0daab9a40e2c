#pragma once

#include "base/os/file_claim.h"
#include "image/protocol.h"

#include <optional>
#include <string>

namespace weft {

/// The place in the disk cache for the response to one request.
///
/// A file appears whole or not at all, so readers need no lock. Every fault, from a missing home to a damaged
/// file, just means a miss.
class CacheEntry {
public:
  /// `compilerIdentity` differs between any two compilers.
  CacheEntry(const image::Request& request, std::string_view compilerIdentity);

  /// The stored response, if the files that its build consulted are still as they were. If another process is
  /// building it, this waits. After a miss, others wait for as long as this object lives.
  std::optional<image::Response> loadOrClaim();
  /// The same without waiting or claiming.
  std::optional<image::Response> load() const;
  void store(const image::Response& response) const;

private:
  std::string folder_;
  std::string name_;
  std::string sourceFolder_;
  std::optional<FileClaim> claim_;
};

} // namespace weft
