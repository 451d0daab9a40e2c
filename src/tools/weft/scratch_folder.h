#pragma once

#include "base/os/private_files.h"

#include <filesystem>

namespace weft::tool {

/// A new folder of this user's, which goes with all that it holds unless it is kept.
class ScratchFolder {
public:
  /// Throws `std::system_error` if it cannot be made.
  explicit ScratchFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path())
      : path_(makeTemporaryFolder(absolute(parent) / "weft-")) {
    if (path_.empty())
      throw std::system_error(errno, std::generic_category(),
                              "cannot make a folder in '" + parent.string() + "'");
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    if (std::error_code ignored; !isKept_) std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  void keep() { isKept_ = true; }

private:
  std::string path_;
  bool isKept_ = false;
};

} // namespace weft::tool
