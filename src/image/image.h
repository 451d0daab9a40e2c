// An image: a compiled program, as it passes from the compiler to the runtime and as users store it.
#pragma once

#include "image/counters.h"
#include "image/model.h"
#include "image/variant.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace weft::image {

enum class ArgumentKind : uint8_t { Value, Global, Constant, Local, Image, Sampler, Pipe, Queue };
enum class AccessQualifier : uint8_t { None, ReadOnly, WriteOnly, ReadWrite };

struct KernelArgument {
  std::string name;
  std::string typeName;
  ArgumentKind kind = ArgumentKind::Value;
  AccessQualifier access = AccessQualifier::None;
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  /// The argument's place in the argument block. All kinds but `Value` take eight bytes.
  uint32_t offset = 0;
  uint32_t size = 0;

  /// For a pipe: reads wait for a packet, and writes for room.
  bool isBlocking = false;
  /// `typeName` without typedefs; empty in older images.
  std::string baseTypeName{};
  /// For a pipe: the source says that the host has the other end.
  bool isHostAccessible = false;

  bool operator==(const KernelArgument&) const = default;
};

/// What the source says about a kernel, whatever the target.
struct KernelInfo {
  std::string name;
  std::vector<KernelArgument> arguments;
  uint32_t argumentBytes = 0;
  /// From `reqd_work_group_size`; zeros without it.
  std::array<uint32_t, 3> requiredLocalSize{};
  /// The text of CL_KERNEL_ATTRIBUTES.
  std::string attributes;
  /// The local size need not divide the global size.
  bool allowsNonUniformGroups = false;
  /// An FPGA device runs this many copies without being asked, over and over. Zeros for an ordinary kernel.
  std::array<uint32_t, 3> autorunCopies{};
  /// From `intel_reqd_sub_group_size`; zero without it.
  uint32_t requiredSubGroupSize = 0;
  /// Only other kernels enqueue it, and the application does not see it. Its first argument points to the
  /// block's literal.
  bool isBlock = false;

  bool hasBlockingPipes() const { return std::ranges::any_of(arguments, &KernelArgument::isBlocking); }
  bool takesImages() const {
    return std::ranges::count(arguments, ArgumentKind::Image, &KernelArgument::kind) != 0;
  }
  /// Any other kernel is a fibre only if its code uses a channel.
  bool isDeclaredFibre() const { return autorunCopies[0] || hasBlockingPipes(); }
  bool operator==(const KernelInfo&) const = default;
};

/// What the runtime needs in order to ask for variants.
struct TuningCode {
  /// The variants that are likely to be faster. With a local size, a CPU can also fuse narrow groups.
  bool gainsFromLocalSize = false;
  bool gainsFromDistinctBuffers = false;
  /// Of the entry point, as a measure of the time that a build takes. Zero if the code is not optimised.
  uint32_t instructionCount = 0;
  /// `Variant::distinctBuffers` would be right for the kernel.
  bool allowsDistinctBuffers = false;
  /// The integer arguments that go into addresses, comparisons or divisors, and so are worth knowing.
  std::vector<uint32_t> steeringArguments{};
  /// The buffers that the kernel only reads.
  std::vector<uint32_t> readArguments{};
  /// In a variant: schedules near this one that may be faster, the likeliest first.
  std::vector<ScheduleChoice> alternatives{};

  bool operator==(const TuningCode&) const = default;
};

/// About code for a CPU.
struct CpuCode {
  /// Neighbouring groups of a range run as one row, so ranges, not groups, should be long along the vectors.
  bool fusesGroups = false;
  /// Even so, ranges should be one vector wide and many rows deep: the rows read the same columns, which then
  /// stay in the cache.
  bool prefersStrips = false;
  /// What a work-item would write past the cache with `Variant::streamsOutput`.
  uint32_t streamedBytes = 0;
  uint64_t workspaceBytes = 0;
  /// The most instructions that a work-item runs; zero if it has a loop, or calls the runtime.
  uint32_t boundedLength = 0;
  /// Ranges should hold a multiple of this many rows, along the lowest dimension that is not the vectors'.
  uint32_t jammedRows = 1;
  /// The code was made quickly, and a `Specialise` request for the kernel gives the optimised code.
  bool isDeferred = false;
  /// What optimising it takes of `Request::allowance`.
  uint64_t effort = 0;

  bool operator==(const CpuCode&) const = default;
};

/// What makes a CPU's code the FPGA device's business.
struct FpgaCode {
  /// It uses channels or blocking pipes, or is autorun, so it runs only as a fibre.
  bool usesChannels = false;
  bool usesPipes = false;

  bool operator==(const FpgaCode&) const = default;
};

struct GpuCode {
  /// The code does not depend on the size of its groups.
  bool ignoresGroups = false;
  /// It needs the buffer of `abi/printf.h`.
  bool prints = false;
  /// If either is above 1, there is a second entry point in which a thread runs a tile of work-items: so many
  /// along the warps' dimension, in each of so many rows along `abi::rowDimension`.
  uint32_t itemsPerThread = 1;
  uint32_t rowsPerThread = 1;
  /// The distance between those of one row. Threads take turns within each run of so many times their number.
  uint32_t itemStride = 1;
  /// The compiler knew the launch's size, or was told the tile, so launches need not be large to use it.
  bool prefersTiles = false;
  /// If the code ignores groups: the most threads that a block should have, or zero for the runtime's choice.
  uint32_t blockSize = 0;
  /// The image objects that it filters through textures. Apart from its arguments, its samplers have these
  /// modes: a bit for each value under `abi::SamplerModeMask`.
  std::vector<uint32_t> filteredImages{};
  uint32_t samplerModes = 0;
  /// If not zero, a group has one dimension and is spread over a block of so many threads, of which some
  /// idle.
  uint32_t spreadThreads = 0;

  bool hasTiles() const { return itemsPerThread > 1 || rowsPerThread > 1; }
  bool operator==(const GpuCode&) const = default;
};

struct CheckedCode {
  /// The code names source lines, as `file:line`, and arguments and variables by their indices here.
  std::vector<std::string> sites;
  std::vector<std::string> objects;
  /// How much local memory shares one stamp: 1, 2 or 4 bytes, or 0 if the code keeps none.
  uint32_t stampedBytes = 0;

  bool operator==(const CheckedCode&) const = default;
};

/// What the runtime needs to know about one kernel's native code.
struct KernelCode {
  std::string name;
  uint32_t maxWorkGroupSize = 0;
  /// The dimension along which work-items fill SIMD lanes, and how many do so at once (1 in scalar code).
  uint32_t vectorDimension = 0;
  uint32_t vectorWidth = 1;
  /// The source lets floating-point results depend on optimisation, so a variant might change them.
  bool hasRelaxedMaths = false;
  uint64_t localBytes = 0;
  /// For one work-item, as CL_KERNEL_PRIVATE_MEM_SIZE reports it.
  uint64_t privateBytes = 0;
  /// Of every sub-group of a work-group but the last.
  uint32_t subGroupSize = 1;
  TuningCode tuning{};
  CpuCode cpu{};
  FpgaCode fpga{};
  GpuCode gpu{};
  CheckedCode checked{};
  /// Only in the counted variant.
  std::vector<Counter> counters{};

  bool operator==(const KernelCode&) const = default;
};

/// One FIFO between kernels. An array in the source has one for each element.
struct Channel {
  std::string name;
  uint32_t packetBytes = 0;
  /// As in the source; zero without the attribute.
  uint32_t depth = 0;
  /// The file that stands for the far end of an io channel.
  std::string io;

  bool operator==(const Channel&) const = default;
};

/// Machine code for one target.
struct NativeCode {
  std::string triple;
  std::string cpu;
  /// Instruction-set extensions that the code may use, by LLVM's names.
  std::vector<std::string> features;
  Variant variant;
  std::vector<KernelCode> kernels;
  /// The functions that belong in `abi::importTable`, in order.
  std::vector<std::string> imports;
  /// An ELF shared object, or for NVIDIA GPUs the text of PTX.
  std::string library;
  /// The length of `abi::variableTable`; zero if there is none.
  uint32_t variableCount = 0;
  /// Code names channels, and the places of its calls as `file:line`, by their indices here.
  std::vector<Channel> channels;
  std::vector<std::string> sites;

  bool operator==(const NativeCode&) const = default;
};

enum class ImageKind : uint8_t { Object, Library, Executable };

/// How many packets an FPGA device lets a channel hold.
enum class DepthModel : uint8_t { Unstated, Strict, Default, IgnoreDepth };

/// From a value of `--channel-depths=` or of Intel's variable, whatever follows it.
constexpr DepthModel depthModelNamed(std::string_view name) {
  return name.starts_with("default")        ? DepthModel::Default
         : name.starts_with("ignore-depth") ? DepthModel::IgnoreDepth
                                            : DepthModel::Strict;
}

struct Image {
  ImageKind kind = ImageKind::Executable;
  /// The build options that still matter when native code is made from the bitcode.
  std::string options;
  std::vector<KernelInfo> kernels;
  /// The program for `spir64`, without the built-in library.
  std::string bitcode;
  std::vector<NativeCode> natives;
  /// The size of all program-scope variables in the global address space.
  uint64_t variableBytes = 0;
  DepthModel channelDepths = DepthModel::Unstated;
  /// At most one. With it, an FPGA device simulates the program's hardware.
  std::vector<Model> models{};

  bool operator==(const Image&) const = default;
};

} // namespace weft::image
