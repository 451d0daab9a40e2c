// A program's code on a card.
#pragma once

#include "devices/gpu/common/gpu.h"
#include "host/code/runnable.h"
#include "runtime/build/specialise.h"

namespace weft::gpu {

/// One entry point of a kernel.
struct Entry {
  FunctionHandle function = nullptr;
  /// The block size that leaves a multiprocessor fullest.
  uint64_t bestBlock = 0;
};

class Module;

struct LoadedKernel : host::Runnable {
  Entry plain;
  /// If the code has tiles.
  Entry coarse;
  std::shared_ptr<const Module> module;
};

/// All but the destructor throw an `Error` with the cause.
class Module : public std::enable_shared_from_this<Module> {
public:
  Module(Gpu& gpu, const image::NativeCode& code);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  Gpu& gpu() const { return gpu_; }
  bool hasKernel(const std::string& name) const;
  LoadedKernel kernel(const std::string& name) const;
  /// Loads a kernel from other code of the same program, which then uses this module's variables.
  LoadedKernel variant(const image::NativeCode& code, const std::string& name) const;

private:
  Entry entry(const std::string& symbol, const image::KernelCode& code) const;
  int attribute(FunctionHandle function, FunctionAttribute which) const;
  Address variableTable() const;

  Gpu& gpu_;
  const Driver& driver_;
  std::string library_;
  ModuleHandle handle_ = nullptr;
  std::vector<image::KernelCode> kernels_;
  image::Variant variant_;
  uint32_t variableCount_;
};

CodeRank rankOn(const Gpu& gpu);

/// The image's code, or code made from its bitcode. Throws an `Error` with the cause.
image::NativeCode obtainCode(const Gpu& gpu, const image::Image& image, const std::string& binary,
                             const CodeWanted& wanted);

} // namespace weft::gpu
