#pragma once

#include "image/image.h"

namespace weft::host {

/// What is known about a kernel's code that is loaded. Each kind of device adds the means to run it.
struct Runnable {
  image::KernelCode code;
  image::Variant variant;
};

} // namespace weft::host
