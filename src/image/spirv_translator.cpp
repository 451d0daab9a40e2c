#include "image/spirv.h"

#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <ranges>

namespace weft::image {
namespace {

/// LLVM cannot read the bitcode of a later version than its own.
constexpr int newestVersion = 22;
constexpr int oldestVersion = 15;

/// The folder of a SYCL runtime that the process has loaded, which comes with a translator that suits it.
std::string syclLibraryFolder() {
  std::string folder;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* result) {
        std::string_view path = library->dlpi_name;
        size_t name = path.rfind("/libsycl");
        if (name != std::string_view::npos) *static_cast<std::string*>(result) = path.substr(0, name);
        return int{name != std::string_view::npos};
      },
      &folder);
  return folder;
}

bool canRun(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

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
  if (chosen && *chosen) return canRun(chosen) ? chosen : "";
  if (std::string folder = syclLibraryFolder(); !folder.empty())
    if (std::string path = folder + "/../bin/compiler/llvm-spirv"; canRun(path)) return path;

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
          !folder.empty() && path.starts_with('/') && canRun(path))
        return path;
  return {};
}

} // namespace weft::image
