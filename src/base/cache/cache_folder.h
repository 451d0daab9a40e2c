// The folder of the disk cache, and the files in it that are kept for other programs to read.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// Empty if the environment names none. It need not exist.
std::string cacheFolder();

/// The absolute path of the cache's subfolder `name`, which is made if need be. Empty if there is no cache,
/// or if somebody else can write to it, since it holds native code.
std::string cacheSubfolder(const std::string& name);

/// Makes the cache's file at `path` hold `bytes`, whole or not at all. One that does already is left alone.
/// Older files may be deleted to make room.
bool publishFile(const std::string& path, std::string_view bytes);

} // namespace weft
