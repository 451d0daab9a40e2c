// The host's side of a design's AXI4-Lite port.
#pragma once

#include "devices/fpga/simulation/chip.h"

#include <deque>
#include <functional>

namespace weft::fpga {

/// Transfers happen one at a time, in their order.
class ControlPort {
public:
  ControlPort(const Chip& chip, uint32_t seed);

  void write(uint32_t address, uint32_t value) { transfers_.push_back({address, value, {}}); }
  void read(uint32_t address, std::function<void(uint32_t)> receive) {
    transfers_.push_back({address, 0, std::move(receive)});
  }

  void drive();
  void observe();
  void reset();
  bool isBusy() const { return !transfers_.empty(); }

private:
  struct Transfer {
    uint32_t address, value;
    std::function<void(uint32_t)> receive;
  };

  Chance chance_;
  Pin awaddr_, awvalid_, awready_, wdata_, wvalid_, wready_, bvalid_, bready_, araddr_, arvalid_, arready_,
      rdata_, rvalid_, rready_;
  std::deque<Transfer> transfers_;
  bool hasSentAddress_ = false;
  bool hasSentData_ = false;
};

} // namespace weft::fpga
