// What code built with `Variant::isChecked` shares with the runtime. `Launch::host` points to a `Checks`.
#pragma once

#include <cstdint>

namespace weft::abi {

/// The memory that a pointer may reach.
struct Bounds {
  uint64_t start;
  uint64_t readableBytes;
  uint64_t writableBytes;
  /// An index into `KernelCode::checkedObjects`, which starts with the arguments; or `unnamedObject`.
  uint32_t object;
};
constexpr uint32_t unnamedObject = UINT32_MAX;

struct Checks {
  /// One for each of the kernel's arguments.
  const Bounds* arguments;
  uint64_t localStart;
  uint64_t localBytes;
  /// A stamp for each `KernelCode::stampedBytes` of local memory, and room for a vector after the last.
  uint32_t* lastWriters;
  uint32_t* lastReaders;
};

/// The bits that say what an access does.
enum AccessFlags : uint8_t {
  /// An access with neither this nor `Writes` is a read for which unwritten bytes are no fault.
  Reads = 1,
  Writes = 2,
  IsAtomic = 4,
  /// It may take in padding, so only a read of nothing but unwritten bytes is a fault.
  MayHaveGaps = 8,
  /// The check is given the bytes to be written.
  HasValue = 16,
  /// It writes to an object that may only be read.
  IsForbidden = 32,
  /// A volatile read, which in OpenCL 1 is the way to read what atomic operations change.
  IsPolling = 64,
  /// It looks for unwritten bytes, and neither races nor leaves a stamp.
  OnlyProbes = 128,
};

/// The bits that help to find the object of a pointer.
enum LookupHints : uint8_t {
  /// The access lies before the pointer, so an object that ends there is meant.
  MayBeEnd = 1,
  /// It points to local or private memory.
  IsInThread = 2,
};

/// A stamp is an epoch, which counts the barriers that the group has passed, plus who made the access. It is
/// zero where there has been none.
namespace stamp {
constexpr uint32_t several = 1 << 12;
constexpr uint32_t atomic = 1 << 13;
constexpr uint32_t firstEpoch = 1 << 14;
/// The count stops here, and so does the search for races.
constexpr uint32_t lastEpoch = -firstEpoch;
} // namespace stamp

/// The most stamps for one work-item that vector code handles itself.
constexpr unsigned mostInlineStamps = 16;

} // namespace weft::abi
