#pragma once

#include "devices/fpga/fibre.h"

namespace weft::fpga {

/// A design in which every kernel is blocked or polling.
struct Stall {
  /// Nothing in it, and no file, can end that.
  bool isCertain = true;
  /// But for an autorun kernel that may be counting its polls.
  bool hasCountingAutorun = false;
  bool watchesMemory = false;
};

/// Tells a deadlock from a wait for work that the host has yet to enqueue.
class DeadlockWatch {
public:
  DeadlockWatch();

  /// To be called again and again while every fibre is blocked or polling. `progress` changes whenever a
  /// packet moves or a kernel starts or ends. Returns the account of a deadlock, or nothing.
  std::string look(std::span<const std::unique_ptr<Fibre>> fibres, uint64_t progress, bool awaitsInput);
  /// The same for any design. The account has only its first line.
  std::string look(const Stall& stall, uint64_t progress);

  /// The application's threads that wait for a command of an FPGA device.
  std::vector<int> waiters;

private:
  /// How long to wait where a deadlock is not certain; zero for ever.
  uint64_t patience_;
  uint64_t progress_ = 0;
  uint64_t stalledSince_ = 0;
  uint64_t lastLook_ = 0;
  int stuckLooks_ = 0;
};

} // namespace weft::fpga
