// The folder of the disk cache, and the files in it that are kept for other programs to read.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// Empty if the environment names none. It need not exist.
std::string cacheFolder();

/// Makes the folder and its parents, as far as possible.
void makeFolders(const std::string& path);

/// The cache holds native code, so a folder that somebody else can write to is not used.
bool isPrivateFolder(const std::string& path);

/// The absolute path of the cache's subfolder `name`, which is made if need be. Empty if there is no cache.
std::string cacheSubfolder(const std::string& name);

/// The content of one of the cache's files, unless somebody else can write to it. This counts as a use.
std::optional<std::string> readCacheFile(const std::string& path);

/// Makes the cache's file at `path` hold `bytes`, whole or not at all. One that does already is left alone.
/// Older files may be deleted to make room.
bool publishFile(const std::string& path, std::string_view bytes);

} // namespace weft
