// A loaded model, and its pins.
#pragma once

#include "abi/model.h"
#include "base/os/loader.h"
#include "host/code/code_file.h"
#include "image/model.h"

#include <cstring>
#include <random>
#include <span>

namespace weft::fpga {

/// One port of the top module.
class Pin {
public:
  explicit Pin(std::span<std::byte> bytes) : bytes_(bytes) {}

  std::span<std::byte> bytes() const { return bytes_; }
  /// Requires a port of one bit.
  explicit operator bool() const { return bytes_[0] != std::byte{0}; }
  void set(bool value) const { bytes_[0] = std::byte{value}; }
  /// These two reach only the lowest 32 bits.
  uint32_t number() const {
    uint32_t value = 0;
    std::memcpy(&value, bytes_.data(), std::min(bytes_.size(), sizeof value));
    return value;
  }
  void setNumber(uint32_t value) const {
    std::memcpy(bytes_.data(), &value, std::min(bytes_.size(), sizeof value));
  }
  bool bit(size_t index) const {
    return (std::to_integer<unsigned>(bytes_[index / 8]) >> index % 8 & 1) != 0;
  }

private:
  std::span<std::byte> bytes_;
};

/// Decides where a run with a seed stalls. Without one, nothing does.
class Chance {
public:
  explicit Chance(uint32_t seed) : random_(seed), percent_(seed ? 5 + seed % 7 * 10 : 0) {}

  explicit operator bool() const { return percent_ != 0; }
  bool stalls() { return percent_ && below(100) < percent_; }
  uint32_t below(uint32_t bound) { return percent_ ? (random_() >> 8) % bound : 0; }

private:
  std::minstd_rand random_;
  uint32_t percent_;
};

/// In each cycle its users set its inputs, `settle` it, look at its outputs, and `tick` it.
class Chip {
public:
  /// These two throw an `Error` with the cause.
  Chip(const image::Model& model, uint32_t seed);
  Pin pin(const std::string& name, size_t leastBytes = 1) const;

  void settle() const { evaluate(false); }
  void tick() const { evaluate(true); }

private:
  void* symbol(const char* name) const;
  void evaluate(bool clock) const {
    clock_.set(clock);
    evaluate_(model_.get());
  }

  host::CodeFile file_;
  SharedLibrary library_;
  std::unique_ptr<void, abi::model::Destroy> model_;
  abi::model::Evaluate evaluate_;
  Pin clock_;
};

} // namespace weft::fpga
