// A program's hardware, as data. The Verilog and the report are both written from it.
#pragma once

#include "compiler/backends/rtl/logic/operators.h"
#include "compiler/backends/rtl/lower/work_items.h"
#include "compiler/common/hardware_options.h"

#include <map>

namespace weft::compiler::rtl {

/// A value that holds still while a pipeline reads it: a register that others write, or control bits.
struct Slot {
  std::string name;
  unsigned width = 0;
  /// In the kernel's block of control registers.
  std::optional<uint32_t> firstControlBit;
};

/// A RAM with one port for writing. Each read has a copy of its own.
struct Bank {
  std::string name;
  unsigned wordBits = 0;
  uint64_t rows = 0;
  /// Of a table.
  std::vector<llvm::APInt> contents;

  unsigned rowBits() const { return std::max(llvm::Log2_64_Ceil(rows), 1U); }
};

/// A unit between a pipeline and the bus. From its lowest bits up, a request has the address, and then:
/// for a store, the data and a bit for each byte; for an atomic operation, what `weft_atomic_unit` takes.
struct Port {
  enum Kind : uint8_t { Load, Store, Atomic };

  Kind kind = Load;
  Origin origin;
  unsigned bytes = 0;
  /// A power of two that divides every address.
  unsigned alignment = 1;
  /// Requests come long before their replies are needed, so that neighbours can form bursts.
  bool isStreaming = false;
  /// A load may use the word that the last one fetched.
  bool mayReuse = true;
  /// A load also reads the bytes of accesses whose conditions do not hold.
  bool mayOverreach = false;
  /// The words of the bus that it takes in each iteration, as far as that is known.
  double words = 0;
};

/// Where a pipeline may have to wait.
struct Link {
  /// A drain waits until all of a port's stores are done.
  enum Kind : uint8_t { Read, Write, Request, Reply, Drain };

  Kind kind;
  /// A channel of the system, or a port of the pipeline.
  uint32_t index;

  bool isChannel() const { return kind <= Write; }
};

/// The index of an `Exit` that ends the kernel.
constexpr uint32_t endOfKernel = UINT32_MAX;

/// A loop, a nest that runs as one loop, or straight code. One pipeline of a kernel runs at a time.
struct Pipeline {
  Graph graph;
  Schedule schedule;
  bool isLoop = false;
  Place place;
  /// In the order of the program.
  std::vector<Link> links;
  std::vector<Port> ports;
  /// A write happens even if a later read in its stage has to wait.
  bool hasEagerWrites = true;
};

/// One copy of a kernel.
struct KernelHardware {
  const image::KernelInfo* info = nullptr;
  /// With the copy's ids, if there are several.
  std::string name;
  LaunchLimits limits;
  /// By argument: the size of the memory for a `local` pointer.
  std::map<unsigned, uint32_t> localBytes;
  std::vector<Slot> slots;
  std::vector<Bank> banks;
  /// The first starts the kernel.
  std::vector<Pipeline> pipelines;
  std::vector<LoopTiming> loops;
  std::vector<MemoryBanking> memories;

  bool isAutorun() const { return info->autorunCopies[0] != 0; }
};

struct System {
  HardwareOptions options;
  const Part* part = nullptr;
  /// That which is asked for, and the lower one that the longest path is expected to allow.
  unsigned targetMegahertz = 0;
  unsigned megahertz = 0;
  /// Each has the depth of its FIFO.
  std::vector<image::Channel> channels;
  std::vector<KernelHardware> kernels;
  std::optional<Operators> operators;
};

/// Requires that `fpga::analyseDesign` has given `designs`. `kernels` must outlive the result. An error names
/// what cannot be built, and its line.
llvm::Expected<std::unique_ptr<System>> buildSystem(llvm::Module& module,
                                                    llvm::ArrayRef<image::KernelInfo> kernels,
                                                    llvm::ArrayRef<KernelDesign> designs,
                                                    llvm::TargetMachine& machine,
                                                    const HardwareOptions& options);

} // namespace weft::compiler::rtl
