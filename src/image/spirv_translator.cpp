#include "base/os/files.h"
#include "base/os/loader.h"
#include "image/spirv.h"

#include <cstdlib>
#include <filesystem>
#include <ranges>

namespace weft::image {
namespace {

/// LLVM cannot read the bitcode of a later version than its own.
constexpr int newestVersion = 22;
constexpr int oldestVersion = 15;

} // namespace

uint32_t newestSpirvMinor(const std::string& translator) {
  // The oldest lacks several instructions of 1.4.
  std::error_code ignored;
  std::string suffix = '-' + std::to_string(oldestVersion);
  return translator.ends_with(suffix) ||
                 std::filesystem::canonical(translator, ignored).string().ends_with(suffix)
             ? 3
             : 4;
}

std::string findSpirvTranslator() {
  const char* chosen = std::getenv("WEFT_SPIRV_TRANSLATOR");
  if (chosen && *chosen) return isExecutable(chosen) ? chosen : "";
  // A SYCL runtime comes with a translator that suits it.
  if (std::string folder = folderOfLoadedLibrary("libsycl"); !folder.empty())
    if (std::string path = folder + "/../bin/compiler/llvm-spirv"; isExecutable(path)) return path;

  std::vector<std::string> names{"compiler/llvm-spirv"};
  for (int version = newestVersion; version >= oldestVersion; --version) {
    if (version == oldestVersion) names.emplace_back("llvm-spirv");
    names.push_back("llvm-spirv-" + std::to_string(version));
  }
  const char* variable = std::getenv("PATH");
  std::string folders = std::string(variable ? variable : "") + ":/usr/bin";
  for (const std::string& name : names)
    for (auto folder : std::views::split(folders, ':'))
      if (std::string path = std::string(folder.begin(), folder.end()) + '/' + name;
          !folder.empty() && path.starts_with('/') && isExecutable(path))
        return path;
  return {};
}

} // namespace weft::image
