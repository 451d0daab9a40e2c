#include "devices/fpga/simulation/control_port.h"

namespace weft::fpga {

ControlPort::ControlPort(const Chip& chip, uint32_t seed)
    : chance_(seed), awaddr_(chip.pin("s_axil_awaddr")), awvalid_(chip.pin("s_axil_awvalid")),
      awready_(chip.pin("s_axil_awready")), wdata_(chip.pin("s_axil_wdata")),
      wvalid_(chip.pin("s_axil_wvalid")), wready_(chip.pin("s_axil_wready")),
      bvalid_(chip.pin("s_axil_bvalid")), bready_(chip.pin("s_axil_bready")),
      araddr_(chip.pin("s_axil_araddr")), arvalid_(chip.pin("s_axil_arvalid")),
      arready_(chip.pin("s_axil_arready")), rdata_(chip.pin("s_axil_rdata")),
      rvalid_(chip.pin("s_axil_rvalid")), rready_(chip.pin("s_axil_rready")) {}

void ControlPort::reset() {
  transfers_.clear();
  hasSentAddress_ = hasSentData_ = false;
  for (const Pin* pin : {&awvalid_, &wvalid_, &arvalid_, &bready_, &rready_}) pin->set(false);
}

void ControlPort::drive() {
  if (transfers_.empty()) return;
  const Transfer& transfer = transfers_.front();
  // An offer stands until it is taken.
  auto offer = [&](const Pin& valid, bool isSent) { valid.set(!isSent && (valid || !chance_.stalls())); };
  if (transfer.receive) {
    araddr_.setNumber(transfer.address);
    offer(arvalid_, hasSentAddress_);
    rready_.set(!chance_.stalls());
    return;
  }
  awaddr_.setNumber(transfer.address);
  wdata_.setNumber(transfer.value);
  offer(awvalid_, hasSentAddress_);
  offer(wvalid_, hasSentData_);
  bready_.set(!chance_.stalls());
}

void ControlPort::observe() {
  if (transfers_.empty()) return;
  hasSentAddress_ |= (awvalid_ && awready_) || (arvalid_ && arready_);
  hasSentData_ |= wvalid_ && wready_;
  if (!(bvalid_ && bready_) && !(rvalid_ && rready_)) return;
  Transfer transfer = std::move(transfers_.front());
  transfers_.pop_front();
  hasSentAddress_ = hasSentData_ = false;
  if (transfer.receive) transfer.receive(rdata_.number());
}

} // namespace weft::fpga
