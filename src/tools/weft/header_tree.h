#pragma once

#include "image/capture.h"

#include <filesystem>

namespace weft::tool {

/// While this lives, a capture's headers lie in a temporary folder that stands for the root, and the process
/// works in that folder's copy of the build's own.
class HeaderTree {
public:
  explicit HeaderTree(const image::Capture& capture);
  HeaderTree(const HeaderTree&) = delete;
  ~HeaderTree();

  /// Build options in which each `-I` names the copy of its folder.
  std::string redirect(const std::string& options) const;

private:
  std::filesystem::path copyOf(const std::filesystem::path& original) const;

  std::filesystem::path root_;
  std::filesystem::path workingDirectory_;
  std::filesystem::path previous_ = std::filesystem::current_path();
};

} // namespace weft::tool
