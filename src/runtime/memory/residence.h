// Where the bytes of a buffer are up to date, in a context with devices that have memory of their own.
#pragma once

#include "base/os/sync.h"

#include <cstddef>
#include <map>
#include <vector>

namespace weft {

enum class MemoryKind : uint8_t {
  /// Only its device can use it.
  Device,
  /// Has one address on the host and on every device, and moves to where it is used.
  Managed,
  /// The same, but it stays on the host.
  Pinned,
};

/// The memory of a device that does not share the host's. All but the `noexcept` functions throw an `Error`.
class DeviceMemory {
public:
  virtual ~DeviceMemory() = default;
  /// Aligned to `abi::maxAlignment`.
  virtual uint64_t allocate(size_t size, MemoryKind kind) = 0;
  virtual void free(uint64_t address, MemoryKind kind) noexcept = 0;
  /// These two return when the bytes have arrived. The host's end may also lie on any device.
  virtual void upload(uint64_t target, const std::byte* source, size_t size) = 0;
  virtual void download(std::byte* target, uint64_t source, size_t size) = 0;
  /// Returns when the bytes are zero.
  virtual void clear(uint64_t address, size_t size) = 0;
  /// Locks whole pages of the host's memory, so that copies are faster. False if that is not possible.
  virtual bool pin(std::byte* pages, size_t size) noexcept = 0;
  virtual void unpin(std::byte* pages) noexcept = 0;
};

enum class Access : uint8_t {
  Read,
  ReadWrite,
  /// Every byte is replaced, so the old contents need not come.
  Overwrite,
};

/// The copies of one buffer. It keeps track of ranges, so that devices can write to different parts at once.
/// A null `DeviceMemory` stands for the host.
class Residence {
public:
  /// Unless it `hasContents`, the host's copy holds zeros.
  Residence(std::byte* host, size_t size, bool hasContents);
  Residence(const Residence&) = delete;
  Residence& operator=(const Residence&) = delete;
  ~Residence();

  /// Allocates the copy when it is first asked for.
  uint64_t addressIn(DeviceMemory& memory);
  /// Brings the range up to date in `memory`. Unless it is only read, it is then out of date everywhere else.
  void acquire(DeviceMemory* memory, size_t offset, size_t size, Access access);
  /// Changes whenever a command may write to the buffer.
  uint64_t version() const { return version_; }
  /// Tries to pin the host's copy, which must have pages of its own.
  void pin();

private:
  /// Bit 0 is the host's, and each copy has the next. Bytes that were never used have none, and are zero.
  using Holders = uint64_t;
  struct Copy {
    DeviceMemory* memory;
    uint64_t address;
  };

  size_t indexOf(DeviceMemory& memory);
  std::map<size_t, Holders>::iterator splitAt(size_t offset);

  std::byte* host_;
  size_t size_;
  Mutex mutex_;
  std::vector<Copy> copies_;
  /// Each range lasts until the next, and the last is empty.
  std::map<size_t, Holders> ranges_;
  std::atomic<uint64_t> version_ = 0;
  bool isPinned_ = false;
};

} // namespace weft
