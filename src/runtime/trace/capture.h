// Saves the launches that WEFT_CAPTURE asks for.
#pragma once

#include "runtime/objects/device.h"

namespace weft {

bool isCapturing();

/// Calls of the host to make just before and just after a launch, with its buffers on the host. Neither
/// fails: what cannot be saved is told on standard error.
struct CaptureCalls {
  std::function<void()> before;
  std::function<void()> after;
};

/// Counts a launch of `kernel` with its present arguments. Empty unless this one is to be saved.
std::optional<CaptureCalls> captureLaunch(const Kernel& kernel, const Device& device, const NdRange& range,
                                          bool hasLocalSize);

} // namespace weft
