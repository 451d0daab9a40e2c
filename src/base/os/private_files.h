// Files and folders that only this user can write to.
#pragma once

#include "base/os/files.h"

#include <optional>
#include <string>

namespace weft {

/// Makes the folder and its parents, as far as possible.
void makeFolders(const std::string& path);
bool isPrivateFolder(const std::string& path);
/// The file's content, unless somebody else can write to it. Renews its time of modification.
std::optional<std::string> readPrivateFile(const std::string& path);
/// Makes the file hold `bytes`, whole or not at all.
bool putInPlace(const std::string& path, std::string_view bytes);

/// A new folder whose path starts with `prefix`. Empty if the system refuses.
std::string makeTemporaryFolder(const std::string& prefix);
/// The same for a file, which is open for reading and writing.
Descriptor makeTemporaryFile(const std::string& prefix);

} // namespace weft
