#include "host/code/native_library.h"

#include "host/code/imports.h"
#include "runtime/objects/error.h"

#include <algorithm>
#include <cstring>

namespace weft::host {
namespace {

[[noreturn]] void fail(const std::string& cause) {
  throw Error(CL_BUILD_PROGRAM_FAILURE, "cannot load the program's native code: " + cause);
}

} // namespace

NativeLibrary::NativeLibrary(const image::NativeCode& native, ImportResolver resolve)
    : file_(CodeFile::inCache(native.library)), kernels_(native.kernels), variant_(native.variant),
      variableCount_(native.variableCount) {
  if (file_) handle_ = SharedLibrary::ofKernels(file_.path());
  // The cache may have been deleted just now, or lie where no code may run.
  if (!handle_) {
    try {
      file_ = CodeFile::inMemory(native.library);
    } catch (const Error& error) {
      fail(error.what());
    }
    handle_ = SharedLibrary::ofKernels(file_.path());
    if (!handle_) fail(SharedLibrary::lastError());
    file_.noteLoaded();
  }
  if (!native.imports.empty())
    std::ranges::transform(native.imports, static_cast<void**>(symbol(abi::importTable)), resolve);
}

void NativeLibrary::shareVariablesOf(const NativeLibrary& general) {
  if (variableCount_ != general.variableCount_) fail("its variables are not those of the program");
  if (variableCount_ != 0)
    std::memcpy(symbol(abi::variableTable), general.symbol(abi::variableTable),
                variableCount_ * sizeof(void*));
}

void* NativeLibrary::symbol(const std::string& name) const {
  void* address = handle_.find(name.c_str());
  if (!address) fail("it lacks '" + name + "'");
  return address;
}

bool NativeLibrary::hasKernel(const std::string& name) const {
  return std::ranges::count(kernels_, name, &image::KernelCode::name) != 0;
}

LoadedKernel NativeLibrary::kernel(const std::string& name) const {
  auto code = std::ranges::find(kernels_, name, &image::KernelCode::name);
  if (code == kernels_.end() || code->vectorDimension > 2 || code->vectorWidth == 0 ||
      code->maxWorkGroupSize == 0)
    fail("it does not describe the kernel '" + name + "'");
  return {{*code, variant_},
          reinterpret_cast<abi::KernelEntry>(symbol(abi::entryPrefix + name)),
          variant_.isChecked ? std::make_shared<Findings>(code->checked.sites.size()) : nullptr};
}

} // namespace weft::host
