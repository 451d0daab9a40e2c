#include "devices/fpga/channel.h"

#include "base/arithmetic.h"
#include "base/os/kept_descriptor.h"
#include "base/os/kept_stream.h"
#include "devices/fpga/scheduler.h"

#include <cerrno>
#include <cstring>

namespace weft::fpga {
namespace {

uint64_t capacityOf(uint32_t depth, DepthModel model) {
  constexpr uint64_t block = 256;
  if (depth == 0) return model == DepthModel::Strict ? 1 : block;
  return model == DepthModel::IgnoreDepth ? roundUp(depth, block) : depth;
}

} // namespace

Channel::Channel(const image::Channel& declaration, DepthModel model)
    : packetBytes_(declaration.packetBytes), isIo_(!declaration.io.empty()),
      capacity_(isIo_ ? 1 : capacityOf(declaration.depth, model)), storage_(capacity_ * packetBytes_ + 1),
      name_(declaration.name),
      title_("channel '" + name_ + (isIo_ ? "' (the file '" + declaration.io + "')" : "'")),
      path_(declaration.io) {}

// A call that finds its partner blocked completes the partner's call too, which saves a switch.

bool Channel::read(Fibre& fibre, void* packet, bool mayBlock) {
  Scheduler& scheduler = Scheduler::instance();
  if (count_ == 0 || isIo_) {
    fibre.wait.kind = Wait::Kind::Read;
    fibre.wait.name = &title_;
    if (isIo_) return readFile(fibre, packet, mayBlock);
    countStall(readStalls_);
    fibre.packet = packet;
    mayBlock ? scheduler.block(fibre, readers_) : scheduler.poll(fibre);
    return mayBlock;
  }
  std::memcpy(packet, slot(0), packetBytes_);
  if (++first_ == capacity_) first_ = 0;
  if (writers_.empty()) {
    --count_;
  } else {
    std::memcpy(slot(count_ - 1), writers_.front().packet, packetBytes_);
    scheduler.wake(writers_.front());
  }
  ++packets_;
  scheduler.noteProgress();
  return true;
}

bool Channel::write(Fibre& fibre, void* packet, bool mayBlock) {
  Scheduler& scheduler = Scheduler::instance();
  if (isIo_) {
    writeFile(fibre, packet);
  } else if (!readers_.empty()) {
    std::memcpy(readers_.front().packet, packet, packetBytes_);
    scheduler.wake(readers_.front());
    ++packets_;
    peak_ = std::max<uint64_t>(peak_, 1);
  } else if (count_ < capacity_) {
    std::memcpy(slot(count_++), packet, packetBytes_);
    peak_ = std::max(peak_, count_);
  } else {
    fibre.wait.kind = Wait::Kind::Write;
    fibre.wait.name = &title_;
    countStall(writeStalls_);
    fibre.packet = packet;
    mayBlock ? scheduler.block(fibre, writers_) : scheduler.poll(fibre);
    return mayBlock;
  }
  scheduler.noteProgress();
  return true;
}

/// `count_` is how many bytes of the next packet have arrived.
bool Channel::readFile(Fibre& fibre, void* packet, bool mayBlock) {
  Scheduler& scheduler = Scheduler::instance();
  for (;;) {
    // A named pipe must not hold up the other fibres.
    if (!file_) file_.reset(openStream(path_, /*writes=*/false));
    if (file_) {
      std::clearerr(file_.get());
      count_ += std::fread(&storage_[count_], 1, packetBytes_ - count_, file_.get());
    }
    if (count_ == packetBytes_) break;
    countStall(readStalls_);
    if (!mayBlock) return scheduler.poll(fibre), false;
    scheduler.awaitInput(fibre);
  }
  std::memcpy(packet, storage_.data(), std::exchange(count_, 0));
  ++packets_;
  scheduler.noteProgress();
  return true;
}

void Channel::writeFile(Fibre& fibre, const void* packet) {
  constexpr uint64_t packetsPerTurn = 1024;
  Scheduler& scheduler = Scheduler::instance();
  if (!file_) file_.reset(openStream(path_, /*writes=*/true));
  if (!file_ || std::fwrite(packet, 1, packetBytes_, file_.get()) != packetBytes_)
    scheduler.finish(fibre,
                     "kernel '" + fibre.name() + "' cannot write " + title_ + ": " + std::strerror(errno));
  if (++packets_ % packetsPerTurn == 0) scheduler.poll(fibre);
}

std::string Channel::statistics() const {
  std::string text = R"({"name": ")" + name_ + '"';
  for (auto [field, value] : {std::pair{"capacity", capacity_},
                              {"packets", packets_},
                              {"peak", peak_},
                              {"readStalls", readStalls_},
                              {"writeStalls", writeStalls_}})
    text += std::string(", \"") + field + "\": " + std::to_string(value);
  return text + '}';
}

} // namespace weft::fpga
