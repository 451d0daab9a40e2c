// Copies and fills, shared among the pool's threads when they are large, and calls of host functions.
#pragma once

#include "runtime/objects/device.h"

namespace weft::host {

std::unique_ptr<Job> makeCopy(CopyEnd target, CopyEnd source, const Extent& region);
std::unique_ptr<Job> makeFill(CopyEnd target, size_t size, std::span<const std::byte> pattern);
std::unique_ptr<Job> makeCall(std::function<void()> function);

} // namespace weft::host
