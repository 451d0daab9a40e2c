#pragma once

#include "runtime/memory/pipe.h"

#include <span>

namespace weft {

/// A pipe of which the host has one end, as its flags say. Each function throws the codes of
/// cl_intel_fpga_host_pipe.
class HostPipe final : public Pipe {
public:
  using Pipe::Pipe;

  End hostEnd() const { return flags() & CL_MEM_HOST_READ_ONLY ? End::Read : End::Write; }
  /// False if the pipe is empty or full.
  bool transferOne(void* packet);

  /// Reserves whole packets, up to `bytes`. The result is a copy, since they may wrap round the ring.
  std::span<std::byte> map(size_t bytes);
  /// Hands on the next `bytes` of the mapping at `start`, which goes once all have been.
  void unmap(void* start, size_t bytes);

private:
  struct Mapping {
    Reservation reservation;
    std::vector<std::byte> bytes;
    uint32_t finished = 0;
  };

  void copy(Mapping& mapping, uint32_t first, uint32_t count);
  void tellDevices() const;

  Mutex mappingMutex_;
  std::map<void*, Mapping> mappings_;
};

} // namespace weft
