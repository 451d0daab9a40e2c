// How much optimising the process may still spend on kernels that it has not launched.
#pragma once

#include <cstdint>

namespace weft::host {

/// For `image::Request::allowance`, as WEFT_DEFER allows.
uint64_t optimisingAllowance();

/// A kernel borrows its `image::CpuCode::effort` when it is loaded, and repays it at its first launch.
void borrowEffort(uint64_t effort);
void repayEffort(uint64_t effort);

} // namespace weft::host
