#pragma once

#include "abi/cpu.h"
#include "base/os/loader.h"
#include "host/check/findings.h"
#include "host/code/code_file.h"
#include "host/code/imports.h"
#include "host/code/runnable.h"

#include <memory>

namespace weft::host {

struct LoadedKernel : Runnable {
  abi::KernelEntry entry = nullptr;
  /// Only checked code has any.
  std::shared_ptr<Findings> findings;
};

/// Native code, loaded and linked. Every instance has its own copy, even of the same code.
class NativeLibrary {
public:
  /// All throw an `Error` with the cause.
  explicit NativeLibrary(const image::NativeCode& native, ImportResolver resolve = resolveImport);
  LoadedKernel kernel(const std::string& name) const;
  bool hasKernel(const std::string& name) const;
  /// Makes this variant use the program-scope variables of `general`, which must outlive its launches.
  void shareVariablesOf(const NativeLibrary& general);
  void* symbol(const std::string& name) const;

private:
  CodeFile file_;
  SharedLibrary handle_;
  std::vector<image::KernelCode> kernels_;
  image::Variant variant_;
  uint32_t variableCount_;
};

/// One kernel of a variant, which uses the variables of the general code.
struct LoadedVariant {
  /// Throws an `Error` with the cause.
  LoadedVariant(const image::NativeCode& native, const NativeLibrary& general, const std::string& name)
      : library(native), kernel(library.kernel(name)) {
    library.shareVariablesOf(general);
  }

  NativeLibrary library;
  LoadedKernel kernel;
};

} // namespace weft::host
