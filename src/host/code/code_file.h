#pragma once

#include "base/os/kept_descriptor.h"

#include <memory>

namespace weft::host {

/// A file with native code, for the dynamic linker to load and for profilers and debuggers to read.
///
/// The linker answers a file that it has loaded with the same library and the same variables. So no two
/// instances have the same file, and an instance must outlive the library that is loaded from it.
class CodeFile {
public:
  /// In the cache, where `perf report` finds it after the process has ended. Empty if that cannot be done.
  static CodeFile inCache(std::string_view library);
  /// Throws an `Error` with the cause if the system refuses.
  static CodeFile inMemory(std::string_view library);

  /// Closes a file in memory, unless a debugger may want to read it. The library's pages keep it alive.
  void noteLoaded();

  /// Names the same file in every process.
  const std::string& path() const { return path_; }
  explicit operator bool() const { return !path_.empty(); }

private:
  struct Release {
    void operator()(const std::string* name) const;
  };

  std::string path_;
  KeptDescriptor memory_;
  KeptDescriptor folder_;
  /// This file's entry among the names that the process uses.
  std::unique_ptr<const std::string, Release> claim_;
};

} // namespace weft::host
