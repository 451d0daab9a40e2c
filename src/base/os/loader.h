// The dynamic loader.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace weft {

#ifdef __ANDROID__
constexpr const char* libmName = "libm.so";
constexpr const char* sleefLibraryName = "libsleef.so";
#else
constexpr const char* libmName = "libm.so.6";
constexpr const char* sleefLibraryName = "libsleef.so.3";
#endif

class SharedLibrary {
public:
  SharedLibrary() = default;
  /// A library of the system's, whose functions are bound at their first calls. It is never unloaded.
  static SharedLibrary ofSystem(const char* name);
  /// Bound at once, and unloaded with this object.
  static SharedLibrary ofKernels(const std::string& path);
  /// Why this thread's last load gave an empty library.
  static std::string lastError();

  explicit operator bool() const { return handle_ != nullptr; }
  /// Null if the library is empty or lacks the symbol.
  void* find(const char* name) const;

private:
  std::unique_ptr<void, void (*)(void*)> handle_{nullptr, nullptr};
};

struct LoadedFile {
  /// It may be relative, and is empty if no file is loaded there.
  std::string path;
  uintptr_t base = 0;
};
LoadedFile fileAround(const void* address);
/// The path of the library or program that this function is linked into.
std::string fileOfThisCode();
/// The folder of a loaded library whose file's name starts with `prefix`; empty if there is none.
std::string folderOfLoadedLibrary(const std::string& prefix);

} // namespace weft
