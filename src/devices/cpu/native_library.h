#pragma once

#include "image/abi.h"
#include "image/image.h"
#include "runtime/system.h"

#include <memory>

namespace weft::cpu {

/// A kernel's entry point, with what is known about the code behind it.
struct LoadedKernel {
  abi::KernelEntry entry = nullptr;
  image::KernelCode code;
};

/// Native code, loaded and linked. Every instance has its own copy, even of the same code.
class NativeLibrary {
public:
  /// All throw an `Error` with the cause.
  explicit NativeLibrary(const image::NativeCode& native);
  LoadedKernel kernel(const std::string& name) const;
  bool hasKernel(const std::string& name) const;
  /// Makes this variant use the program-scope variables of `general`, which must outlive its launches.
  void shareVariablesOf(const NativeLibrary& general);

private:
  struct Close {
    void operator()(void* handle) const;
  };

  void* symbol(const std::string& name) const;

  /// Open for as long as the code is loaded: the dynamic linker knows a library by its path, and would answer
  /// a reused descriptor number with the previous library.
  Descriptor file_;
  std::unique_ptr<void, Close> handle_;
  std::vector<image::KernelCode> kernels_;
  uint32_t variableCount_;
};

} // namespace weft::cpu
