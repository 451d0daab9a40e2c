// The device's side of OpenCL C's printf.
#pragma once

#include "abi/printf.h"

namespace weft::host {

/// The import `printf`. Writes the whole text to standard output in one piece, flushes, and returns 0. If the
/// format is invalid or does not suit the arguments, writes nothing and returns -1. The text of an
/// assertion goes to standard error, and the process aborts.
int printForKernel(const char* format, const abi::PrintfArgument* arguments, uint32_t count,
                   const uint64_t* words) noexcept;

} // namespace weft::host
