// A program on an FPGA device.
#pragma once

#include "devices/fpga/channel.h"
#include "host/code/loaded_program.h"

#include <map>

namespace weft::fpga {

/// The code and the channels, which last until the program's last fibre has gone.
class Design {
public:
  Design(const image::Image& image, const std::string& binary);

  host::LoadedProgram& program() const { return *program_; }
  const host::LoadedKernel& kernel(const std::string& name) const { return kernels_.at(name); }
  /// Null if there is none.
  Channel* channel(uint64_t number) { return number < channels_.size() ? channels_[number].get() : nullptr; }
  /// " at file:line", or nothing for an unknown site.
  std::string placeOf(uint32_t site) const { return site < sites_.size() ? " at " + sites_[site] : ""; }

  /// These require the scheduler's lock. The second also writes the statistics, if they are wanted.
  void flushFiles();
  void flush();

private:
  Ref<host::LoadedProgram> program_;
  std::map<std::string, host::LoadedKernel> kernels_;
  std::vector<std::unique_ptr<Channel>> channels_;
  std::vector<Channel*> ioChannels_;
  std::vector<std::string> sites_;
  std::string statisticsPath_;
};

/// Starts the autorun kernels, which end with the result. Throws an `Error` with the cause.
Ref<DeviceProgram> loadDesign(const image::Image& image, const std::string& binary);

} // namespace weft::fpga
