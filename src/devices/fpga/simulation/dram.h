// The memory behind a design's AXI4 master.
#pragma once

#include "devices/fpga/simulation/address_space.h"
#include "devices/fpga/simulation/chip.h"
#include "devices/fpga/simulation/conditions.h"

#include <deque>

namespace weft::fpga {

/// A write takes effect with its response, which is as late as AXI allows.
class Dram {
public:
  Dram(const Chip& chip, const image::Model& model, const Conditions& conditions, const AddressSpace& space);

  void drive();
  void observe();
  void reset();
  bool isBusy() const { return !reads_.empty() || !writes_.empty(); }

  /// Set by an access outside the buffers of its kernel.
  std::string fault;

private:
  struct AddressPins {
    AddressPins(const Chip& chip, const std::string& prefix);
    Pin id, address, length, valid, ready;
  };
  struct Burst {
    uint32_t id;
    uint64_t address;
    uint32_t words;
    /// Its words that have passed.
    uint32_t done = 0;
    uint64_t due = UINT64_MAX;
    /// A write's words, each with its strobes. A read's, if it has fetched them early.
    std::vector<std::byte> data{};
  };
  struct Bank {
    uint64_t row = UINT64_MAX;
    uint64_t freeAt = 0;
  };

  Burst accept(const AddressPins& pins) const;
  void schedule(Burst& burst);
  /// The oldest if that is due; with a seed, any that no other of its ID is before.
  std::deque<Burst>::iterator chooseDue(std::deque<Burst>& bursts);
  void answerRead();
  void answerWrite();
  void fetch(const Burst& burst, uint32_t word, std::byte* target);
  void commit(const Burst& burst);
  void reportStray(const image::ModelUnit& unit, const char* verb, uint64_t address);

  const image::Model& model_;
  const Conditions& conditions_;
  const AddressSpace& space_;
  size_t bus_;
  Chance chance_;
  AddressPins ar_, aw_;
  Pin rid_, rdata_, rvalid_, wdata_, wstrb_, wvalid_, wready_, bid_, bvalid_;
  std::deque<Burst> reads_, writes_;
  /// The writes that have all their words.
  size_t complete_ = 0;
  std::vector<Bank> banks_;
  uint64_t now_ = 0;
  /// In hundredths of a word.
  uint32_t credit_ = 0;
  bool writesFirst_ = false;
  uint32_t run_ = 0;
};

} // namespace weft::fpga
