#include "devices/fpga/simulation/file_stream.h"

#include "base/os/kept_stream.h"

#include <cerrno>

namespace weft::fpga {

FileStream::FileStream(const Chip& chip, const image::ModelStream& stream, uint32_t seed)
    : stream_(stream), chance_(seed), data_(chip.pin(stream.signal + "_tdata", stream.packetBytes)),
      valid_(chip.pin(stream.signal + "_tvalid")), ready_(chip.pin(stream.signal + "_tready")) {
  (stream.isOutput ? ready_ : valid_).set(false);
}

void FileStream::drive() {
  if (stream_.isOutput) return ready_.set(!chance_.stalls());
  if (!isOffered_ && !isStarved_ && !chance_.stalls()) {
    if (!file_) file_.reset(openStream(stream_.path, /*writes=*/false));
    if (file_)
      arrived_ += std::fread(&data_.bytes()[arrived_], 1, stream_.packetBytes - arrived_, file_.get());
    isOffered_ = arrived_ == stream_.packetBytes;
    isStarved_ = !isOffered_;
  }
  valid_.set(isOffered_);
}

void FileStream::observe() {
  if (!valid_ || !ready_) return;
  arrived_ = 0;
  isOffered_ = false;
  if (!stream_.isOutput) return;
  if (!file_) file_.reset(openStream(stream_.path, /*writes=*/true));
  if (!file_ || std::fwrite(data_.bytes().data(), 1, stream_.packetBytes, file_.get()) != stream_.packetBytes)
    fault = "cannot write channel '" + stream_.channel + "' (the file '" + stream_.path +
            "'): " + std::strerror(errno);
}

void FileStream::refresh() {
  isStarved_ = false;
  if (!file_) return;
  std::clearerr(file_.get());
  if (stream_.isOutput) std::fflush(file_.get());
}

} // namespace weft::fpga
