// Copies and fills, shared among the pool's threads when they are large, and calls of host functions.
#pragma once

#include "runtime/device.h"

namespace weft::cpu {

std::unique_ptr<Job> makeCopy(Place target, Place source, const Extent& region);
std::unique_ptr<Job> makeFill(Place target, size_t size, std::span<const std::byte> pattern);
std::unique_ptr<Job> makeCall(std::function<void()> function);

} // namespace weft::cpu
