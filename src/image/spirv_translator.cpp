#include "base/os/files.h"
#include "base/os/loader.h"
#include "base/os/process.h"
#include "image/spirv.h"

#include <charconv>
#include <ranges>

namespace weft::image {
namespace {

/// LLVM cannot read the bitcode of a later version than its own.
constexpr int newestVersion = 22;
/// Earlier ones lack `SPV_KHR_subgroup_rotate`, and most of them SPIR-V 1.4 too.
constexpr int oldestVersion = 15;

/// The number after the first `prefix` that has one; zero if none has.
int numberAfter(std::string_view prefix, std::string_view text) {
  int number = 0;
  for (size_t found = 0; number == 0 && (found = text.find(prefix)) != std::string_view::npos;) {
    text.remove_prefix(found + prefix.size());
    std::from_chars(text.data(), text.data() + text.size(), number);
  }
  return number;
}

/// The version of LLVM, from the file's name or else from the libraries that it needs; zero if neither says.
/// To run it would slow the start of every program, and Intel's may refuse `--version`.
int versionOf(const std::string& translator) {
  for (const std::string& path : {translator, canonicalPath(translator)})
    if (int version = numberAfter("llvm-spirv-", std::string_view(path).substr(path.rfind('/') + 1)))
      return version;
  Descriptor file = openFile(translator, OpenMode::Read);
  std::string start = file ? readStart(file.get(), 1 << 20) : "";
  for (const char* library : {"libLLVM-", "libLLVM.so.", "libLLVMSPIRVLib.so."})
    if (int version = numberAfter(library, start)) return version;
  return 0;
}

bool isTooOld(int version) { return version != 0 && version < oldestVersion; }

std::string findOnPath() {
  std::vector<std::string> names{"compiler/llvm-spirv"};
  for (int version = newestVersion; version >= oldestVersion; --version) {
    if (version == oldestVersion) names.emplace_back("llvm-spirv");
    names.push_back("llvm-spirv-" + std::to_string(version));
  }
  std::string folders = environmentVariable("PATH") + ":/usr/bin";
  std::string lastResort;
  for (const std::string& name : names)
    for (auto folder : std::views::split(folders, ':')) {
      std::string path = std::string(folder.begin(), folder.end()) + '/' + name;
      if (folder.empty() || !path.starts_with('/') || !isExecutable(path)) continue;
      int version = versionOf(path);
      if (version > newestVersion) continue;
      if (!isTooOld(version)) return path;
      if (lastResort.empty()) lastResort = path;
    }
  return lastResort;
}

} // namespace

uint32_t newestSpirvMinor(const std::string& translator) { return isTooOld(versionOf(translator)) ? 3 : 4; }

std::string findSpirvTranslator(const std::string& compiler) {
  if (std::string chosen = environmentVariable("WEFT_SPIRV_TRANSLATOR"); !chosen.empty())
    return isExecutable(chosen) ? chosen : "";
  // A SYCL runtime comes with a translator that suits it.
  if (std::string folder = folderOfLoadedLibrary("libsycl"); !folder.empty())
    if (std::string path = folder + "/../bin/compiler/llvm-spirv"; isExecutable(path)) return path;
  // The wheel's extra is a package beside Weft's own.
  constexpr std::string_view inWheel = "/weft_opencl/bin/weftc";
  if (std::string path = canonicalPath(compiler); path.ends_with(inWheel)) {
    path.replace(path.size() - inWheel.size(), inWheel.size(), "/dpcpp_llvm_spirv/bin/llvm-spirv");
    if (isExecutable(path)) return path;
  }
  return findOnPath();
}

} // namespace weft::image
