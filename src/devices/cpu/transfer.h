// Copies and fills, shared among the pool's threads when they are large.
#pragma once

#include "runtime/device.h"

namespace weft::cpu {

std::unique_ptr<Job> makeCopy(Place target, Place source, const Extent& region);
std::unique_ptr<Job> makeFill(Buffer& buffer, size_t offset, size_t size, std::span<const std::byte> pattern);

} // namespace weft::cpu
