#pragma once

#include "base/os/files.h"
#include "devices/fpga/fibre.h"
#include "devices/fpga/packet_storage.h"

#include <cstdio>

namespace weft::fpga {

/// How many packets a channel holds, as in Intel's emulator.
using image::DepthModel;

/// A FIFO between fibres, or between a fibre and a file. Everything requires the scheduler's lock.
class Channel {
public:
  Channel(const image::Channel& declaration, DepthModel model);

  /// Both return whether the packet moved, which it has if they may block.
  bool read(Fibre& fibre, void* packet, bool mayBlock);
  bool write(Fibre& fibre, void* packet, bool mayBlock);

  void flush() {
    if (file_) std::fflush(file_.get());
  }
  /// A JSON object with what has passed through it.
  std::string statistics() const;

private:
  std::byte* slot(uint64_t position) {
    uint64_t index = first_ + position;
    return &storage_[(index >= capacity_ ? index - capacity_ : index) * packetBytes_];
  }
  bool readFile(Fibre& fibre, void* packet, bool mayBlock);
  void writeFile(Fibre& fibre, const void* packet);

  uint32_t packetBytes_;
  bool isIo_;
  uint64_t capacity_;
  uint64_t first_ = 0;
  uint64_t count_ = 0;
  PacketStorage storage_;
  Fibres readers_;
  Fibres writers_;

  uint64_t packets_ = 0;
  uint64_t peak_ = 0;
  uint64_t readStalls_ = 0;
  uint64_t writeStalls_ = 0;

  std::string name_;
  /// For messages.
  std::string title_;
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

} // namespace weft::fpga
