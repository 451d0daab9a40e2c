#include "runtime/memory/host_pipe.h"

#include "runtime/objects/device.h"
#include "runtime/objects/error.h"

#include <mutex>

namespace weft {

bool HostPipe::transferOne(void* packet) {
  bool hasMoved = transferNext(hostEnd(), packet, packetBytes());
  if (hasMoved) tellDevices();
  return hasMoved;
}

std::span<std::byte> HostPipe::map(size_t bytes) {
  require(bytes >= packetBytes(), CL_INVALID_VALUE);
  std::lock_guard lock(mappingMutex_);
  // Memory first, since a reservation cannot be taken back.
  uint64_t packets = std::min<uint64_t>(bytes / packetBytes(), room(hostEnd()));
  require(packets != 0, CL_OUT_OF_RESOURCES);
  std::vector<std::byte> staging(packets * packetBytes());
  void* start = staging.data();
  auto entry = mappings_.emplace(start, Mapping{noReservation, std::move(staging)}).first;
  Mapping& mapping = entry->second;
  mapping.reservation = reserve(hostEnd(), packets);
  if (mapping.reservation == noReservation) {
    mappings_.erase(entry);
    throw Error(CL_OUT_OF_RESOURCES);
  }
  if (hostEnd() == End::Read) copy(mapping, 0, packets);
  return mapping.bytes;
}

void HostPipe::unmap(void* start, size_t bytes) {
  std::unique_lock lock(mappingMutex_);
  auto found = mappings_.find(start);
  require(found != mappings_.end() && bytes % packetBytes() == 0, CL_INVALID_VALUE);
  Mapping& mapping = found->second;
  uint32_t left = lengthOf(mapping.reservation) - mapping.finished;
  size_t count = bytes / packetBytes();
  require(count <= left, CL_INVALID_VALUE);
  if (hostEnd() == End::Write) copy(mapping, mapping.finished, count);
  commit(hostEnd(), partOf(mapping.reservation, mapping.finished, count));
  mapping.finished += count;
  if (count == left) mappings_.erase(found);
  lock.unlock();
  tellDevices();
}

void HostPipe::copy(Mapping& mapping, uint32_t first, uint32_t count) {
  for (uint32_t index = first; index < first + count; ++index)
    transfer(hostEnd(), mapping.reservation, index, &mapping.bytes[size_t{index} * packetBytes()],
             packetBytes());
}

void HostPipe::tellDevices() const {
  for (Device* device : context().devices()) device->notePipeChange();
}

} // namespace weft
