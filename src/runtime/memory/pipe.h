#pragma once

#include "runtime/memory/buffer.h"

namespace weft {

/// A ring of packets, which kernels may fill and drain at the same time.
///
/// Each end reserves runs of slots, and commits them in any order. The other end gets a slot once it and all
/// before it are committed.
class Pipe : public Buffer {
public:
  enum class End : uint32_t { Read, Write };
  /// A `reserve_id_t`: the first slot in the low half, and the number of packets in the high one.
  using Reservation = uint64_t;
  static constexpr Reservation noReservation = UINT64_MAX;

  static constexpr cl_uint maxPacketBytes = 16384;

  /// Requires that both sizes are positive.
  Pipe(Context& context, cl_mem_flags flags, cl_uint packetBytes, cl_uint capacity,
       std::vector<cl_mem_properties> properties);

  cl_mem_object_type type() const override { return CL_MEM_OBJECT_PIPE; }
  const void* kernelAddress() const override { return this; }
  cl_uint packetBytes() const { return packetBytes_; }
  cl_uint capacity() const { return capacity_; }
  /// The packets that are written and not yet reserved for reading.
  cl_uint packetCount() { return room(End::Read); }

  Reservation reserve(End end, uint32_t count);
  /// The most that could be reserved now.
  uint32_t room(End end);
  static uint32_t lengthOf(Reservation reservation) {
    return reservation == noReservation ? 0 : reservation >> 32;
  }
  /// A run of its packets.
  Reservation partOf(Reservation reservation, uint32_t first, uint32_t count) const;
  /// Copies packet `index` of a reservation to or from `packet`. False if there is no such packet, or if
  /// `bytes` is more than a packet holds.
  bool transfer(End end, Reservation reservation, uint32_t index, void* packet, uint32_t bytes);
  void commit(End end, Reservation reservation);
  /// All three steps for one packet. False if the pipe is empty or full.
  bool transferNext(End end, void* packet, uint32_t bytes);

private:
  /// Counts of packets since the pipe was made.
  struct Progress {
    uint64_t reserved = 0;
    uint64_t committed = 0;
  };

  /// These require the lock.
  uint64_t available(End end) const;
  Reservation reserveLocked(End end, uint32_t count);
  void commitLocked(End end, Reservation reservation);

  cl_uint packetBytes_;
  cl_uint capacity_;
  Mutex ringMutex_;
  Progress read_;
  Progress written_;
  /// Whether the last commit of each slot was a writer's.
  std::vector<bool> isFull_;
};

} // namespace weft
