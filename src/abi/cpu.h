// How the CPU device calls compiled kernels. Stored images depend on every layout here: a field may be
// appended to a struct, but none may move.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::abi {

using Extent = std::array<uint64_t, 3>;

/// The largest work-group of any kernel. A kernel's code may state a lower limit.
constexpr uint32_t maxWorkGroupSize = 4096;

/// The most work-items that one vector may hold.
constexpr unsigned maxLanes = 64;
/// Groups narrower than this leave most lanes of a vector idle.
constexpr uint32_t narrowGroup = 8;
/// The alignment of the argument block, of local memory and of the workspace: that of `long16`.
constexpr uint64_t maxAlignment = 128;

/// Code assumes that global offset + global size stays at or below this in every dimension, unless it was
/// built with `Variant::wideIds`.
constexpr uint64_t narrowIdLimit = 0x7fffffff;

/// What all work-items of one NDRange share. Unused dimensions have offset 0 and sizes of 1.
struct Launch {
  Extent globalOffset;
  Extent globalSize;
  Extent groupCount;
  Extent enqueuedLocalSize;
  uint64_t dimensions;
  /// The device's own state for this launch. Code only hands it back to imported functions.
  void* host;
};

/// A non-empty box of work-groups, all of one size.
struct GroupRange {
  Extent begin;
  Extent end;
  /// Equal to `Launch::enqueuedLocalSize`, except in the last groups of a non-uniform range.
  Extent localSize;
};

/// Runs every work-item of `range` on the calling thread.
///
/// `arguments` holds each argument at its `KernelArgument::offset`: the bytes of a value, the address of a
/// buffer, or, for a `local` pointer, a 64-bit byte offset into `localMemory`.
/// `localMemory` starts with the kernel's own `KernelCode::localBytes`; `local` arguments follow.
/// `workspace` has `KernelCode::workspaceBytes`, of which a launch usually touches a small part.
/// The last two belong to this thread for the call, and need no initialisation.
using KernelEntry = void (*)(const void* arguments, const Launch* launch, const GroupRange* range,
                             void* localMemory, void* workspace);

/// Where the calling thread keeps local and private memory; any other address is global. The import
/// `thread_memory` returns a pointer to this. Each range includes the address just past its end.
struct ThreadMemory {
  struct Range {
    uint64_t first;
    uint64_t size;
  };

  Range localMemory;
  Range workspace;
  Range stack;
};

/// A kernel's entry point is this prefix followed by its name.
constexpr const char* entryPrefix = "weft.kernel.";

/// Native code for a whole program may have a kernel of this name besides the program's own. The device runs
/// one work-item of it after loading, to construct program-scope objects.
constexpr const char* constructorKernel = "weft.construct";

/// A writable array of function addresses, one for each of `NativeCode::imports`, that the loader fills.
///
/// Vector maths is named `<function>.<f32|f64>.<lanes>`, as in `sin.f32.8`. One lane is the scalar form;
/// the others fill a 128-, 256- or 512-bit register. All forms of a function agree bit for bit.
///
/// An FPGA device also has `channel_read`, `channel_write`, `channel_try_read` and `channel_try_write`, which
/// take `(uint64_t channel, void* packet, uint32_t site)`; `compute_id(uint32_t dimension)`; and `set_site`
/// and `spin`, which take a site.
constexpr const char* importTable = "weft.imports";
/// Before the name of a function of the C library, libm or the compiler's run-time library, in that table.
constexpr const char* systemImportPrefix = "system.";

/// An array with the address of each program-scope variable. The general code owns the variables. A variant
/// has none of its own, and the loader copies the general code's table over its table.
constexpr const char* variableTable = "weft.variables";

/// Counted code has an array of this name and the kernel's, with these 64-bit words for each of
/// `KernelCode::counters`: the vectors that have passed it, their lanes, those that were live, and the hits.
constexpr const char* countersPrefix = "weft.counters.";
enum Count : uint8_t { CountRuns, CountSlots, CountLanes, CountHits, CountWords };

} // namespace weft::abi
