// Reads and checks an AMD code object, after LLVM's AMDGPUUsage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace weft::test::hip {

struct KernelCode {
  /// Where the kernel's descriptor lies in `CodeObject::memory`.
  uint64_t descriptor = 0;
  uint32_t lanes = 0;
  uint64_t argumentBytes = 0;
  uint64_t localBytes = 0;
  uint64_t privateBytes = 0;
  uint64_t registers = 0;
  uint64_t mostThreads = 0;
};

/// It holds addresses of its own memory, so it stays where it is.
struct CodeObject {
  /// Throws a `std::runtime_error` if ROCm 6.0 would not load `file` on a card with this `EF_AMDGPU_MACH`.
  CodeObject(const void* file, uint32_t machine);
  CodeObject(const CodeObject&) = delete;
  CodeObject& operator=(const CodeObject&) = delete;

  std::string file;
  /// The segments, with their relocations done.
  std::vector<std::byte> memory;
  std::map<std::string, KernelCode> kernels;
  std::map<std::string, std::span<std::byte>> variables;
};

} // namespace weft::test::hip
