#include "base/os/loader.h"

#include "base/os/files.h"

#include <dlfcn.h>
#include <link.h>

#ifdef __ANDROID__
#include <android/dlext.h>
#endif

namespace weft {
namespace {

void* loadAtOnce(const std::string& path) {
#ifdef __ANDROID__
  // An app may load a file in memory only through its descriptor.
  Descriptor file = openFile(path, OpenMode::Read);
  android_dlextinfo source{};
  source.flags = ANDROID_DLEXT_USE_LIBRARY_FD;
  source.library_fd = file.get();
  return android_dlopen_ext(path.c_str(), RTLD_NOW | RTLD_LOCAL, &source);
#else
  return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
#endif
}

} // namespace

SharedLibrary SharedLibrary::ofSystem(const char* name) {
  SharedLibrary library;
  library.handle_ = {dlopen(name, RTLD_LAZY | RTLD_LOCAL), [](void*) {}};
  return library;
}

SharedLibrary SharedLibrary::ofKernels(const std::string& path) {
  SharedLibrary library;
  library.handle_ = {loadAtOnce(path), [](void* handle) { dlclose(handle); }};
  return library;
}

std::string SharedLibrary::lastError() { return dlerror(); }

void* SharedLibrary::find(const char* name) const { return handle_ ? dlsym(handle_.get(), name) : nullptr; }

LoadedFile fileAround(const void* address) {
  Dl_info library{};
  if (!dladdr(address, &library)) return {};
  return {library.dli_fname, reinterpret_cast<uintptr_t>(library.dli_fbase)};
}

std::string fileOfThisCode() { return fileAround(reinterpret_cast<void*>(&fileOfThisCode)).path; }

std::string folderOfLoadedLibrary(const std::string& prefix) {
  struct Search {
    std::string wanted;
    std::string folder;
  } search{'/' + prefix, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* state) {
        auto& [wanted, folder] = *static_cast<Search*>(state);
        std::string_view path = library->dlpi_name;
        size_t name = path.rfind(wanted);
        if (name != std::string_view::npos) folder = path.substr(0, name);
        return int{name != std::string_view::npos};
      },
      &search);
  return search.folder;
}

} // namespace weft
