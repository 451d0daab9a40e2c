#pragma once

#include "base/os/files.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace weft::fpga {

/// Replaces the file of WEFT_CHANNEL_STATS. If that fails, says so and clears the path.
inline void writeStatistics(std::string& path, const std::string& text) {
  Descriptor file = openFile(path, OpenMode::Replace);
  if (file && writeAll(file, text)) return;
  std::fprintf(stderr, "weft: cannot write WEFT_CHANNEL_STATS to %s: %s\n", path.c_str(),
               std::strerror(errno));
  path.clear();
}

} // namespace weft::fpga
