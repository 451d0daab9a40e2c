#pragma once

#include "image/capture.h"
#include "tools/weft/opencl.h"

namespace weft::tool {

/// A captured launch, set up on one device. Failures throw `std::runtime_error`.
class ReplayedLaunch {
public:
  /// Builds the program. `file` holds the capture's blocks, and both must outlive this.
  ReplayedLaunch(const image::Capture& capture, std::string_view file, cl_device_id device);

  double buildSeconds() const { return buildSeconds_; }
  /// Gives the memory its first contents again, and returns the seconds from the enqueue to the end.
  double run();
  /// What each of `Capture::memories` holds now.
  std::vector<std::string> results() const;

private:
  void build(cl_device_id device);
  void setArgument(cl_uint index);
  cl_mem bufferFor(const image::CapturedArgument& argument, const std::string& action);
  cl_mem imageFor(const image::CapturedArgument& argument, const std::string& action);

  const image::Capture& capture_;
  std::string_view file_;
  const OpenCl& cl_ = openCl();
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_program> program_{nullptr, cl_.clReleaseProgram};
  Owned<cl_kernel> kernel_{nullptr, cl_.clReleaseKernel};
  /// For each of `Capture::memories`; null if only image objects use it.
  std::vector<Owned<cl_mem>> buffers_;
  /// Sub-buffers and image objects.
  std::vector<Owned<cl_mem>> views_;
  std::vector<std::pair<const image::CapturedArgument*, cl_mem>> images_;
  std::vector<Owned<cl_sampler>> samplers_;
  double buildSeconds_ = 0;
  /// For each memory: a run may have changed it, as far as the first has shown.
  std::vector<bool> isStale_;
  unsigned runs_ = 0;
};

} // namespace weft::tool
