// A file at the far end of an io channel's AXI4-Stream port.
#pragma once

#include "devices/fpga/simulation/chip.h"

#include <cstdio>

namespace weft::fpga {

/// As on the emulator, a reader waits for the file or for more data, and the first packet replaces the file.
class FileStream {
public:
  FileStream(const Chip& chip, const image::ModelStream& stream, uint32_t seed);

  void drive();
  void observe();
  /// Writes what is buffered, and has another look at a file that had nothing more.
  void refresh();
  bool awaitsInput() const { return isStarved_; }

  std::string fault;

private:
  const image::ModelStream& stream_;
  Chance chance_;
  Pin data_, valid_, ready_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  /// Of the next packet to be read.
  size_t arrived_ = 0;
  bool isOffered_ = false;
  bool isStarved_ = false;
};

} // namespace weft::fpga
