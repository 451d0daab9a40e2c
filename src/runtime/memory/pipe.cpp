#include "runtime/memory/pipe.h"

#include <cstring>
#include <mutex>

namespace weft {
namespace {

uint64_t firstSlot(Pipe::Reservation reservation) { return reservation & UINT32_MAX; }

} // namespace

Pipe::Pipe(Context& context, cl_mem_flags flags, cl_uint packetBytes, cl_uint capacity,
           std::vector<cl_mem_properties> properties)
    : Buffer(context, flags, size_t{packetBytes} * capacity, nullptr, std::move(properties)),
      packetBytes_(packetBytes), capacity_(capacity), isFull_(capacity) {}

Pipe::Reservation Pipe::reserve(End end, uint32_t count) {
  std::lock_guard lock(ringMutex_);
  return reserveLocked(end, count);
}

uint32_t Pipe::room(End end) {
  std::lock_guard lock(ringMutex_);
  return available(end);
}

Pipe::Reservation Pipe::partOf(Reservation reservation, uint32_t first, uint32_t count) const {
  return uint64_t{count} << 32 | (firstSlot(reservation) + first) % capacity_;
}

bool Pipe::transfer(End end, Reservation reservation, uint32_t index, void* packet, uint32_t bytes) {
  if (index >= lengthOf(reservation) || bytes > packetBytes_) return false;
  std::byte* slot = data() + (firstSlot(reservation) + index) % capacity_ * packetBytes_;
  if (end == End::Write)
    std::memcpy(slot, packet, bytes);
  else
    std::memcpy(packet, slot, bytes);
  return true;
}

void Pipe::commit(End end, Reservation reservation) {
  std::lock_guard lock(ringMutex_);
  commitLocked(end, reservation);
}

bool Pipe::transferNext(End end, void* packet, uint32_t bytes) {
  if (bytes > packetBytes_) return false;
  std::lock_guard lock(ringMutex_);
  Reservation reservation = reserveLocked(end, 1);
  if (!transfer(end, reservation, 0, packet, bytes)) return false;
  commitLocked(end, reservation);
  return true;
}

uint64_t Pipe::available(End end) const {
  return end == End::Write ? read_.committed + capacity_ - written_.reserved
                           : written_.committed - read_.reserved;
}

Pipe::Reservation Pipe::reserveLocked(End end, uint32_t count) {
  Progress& own = end == End::Write ? written_ : read_;
  if (count > available(end)) return noReservation;
  return uint64_t{count} << 32 | std::exchange(own.reserved, own.reserved + count) % capacity_;
}

void Pipe::commitLocked(End end, Reservation reservation) {
  bool fills = end == End::Write;
  for (uint64_t i = 0; i < lengthOf(reservation); ++i)
    isFull_[(firstSlot(reservation) + i) % capacity_] = fills;
  Progress& own = fills ? written_ : read_;
  while (own.committed < own.reserved && isFull_[own.committed % capacity_] == fills) ++own.committed;
}

} // namespace weft
