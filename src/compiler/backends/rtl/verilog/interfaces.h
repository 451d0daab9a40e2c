// The outside of the top module: its control port, and its bus to memory.
#pragma once

#include "compiler/backends/rtl/verilog/print_system.h"

#include <set>

namespace weft::compiler::rtl {

/// The control registers of a kernel that the host launches.
struct RegisterBlock {
  std::string instance;
  uint32_t address;
  /// The offsets of the words that the kernel reads.
  std::set<uint32_t> words{};

  /// Notes the words, and gives their bits.
  std::string bits(uint32_t first, unsigned count);
};

/// Each block's instance has the signals `_start`, `_finish` and `_waits`. The hash is the parameter `HASH`.
void printControlPort(llvm::raw_ostream& declarations, llvm::raw_ostream& logic,
                      llvm::ArrayRef<RegisterBlock> blocks, std::vector<TopPort>& ports);

/// Declares the signals that `weft_bus` has towards its units, under the same names.
void printMemoryPort(llvm::raw_ostream& declarations, llvm::raw_ostream& logic,
                     const HardwareOptions& options, size_t readers, size_t writers,
                     std::vector<TopPort>& ports);

} // namespace weft::compiler::rtl
