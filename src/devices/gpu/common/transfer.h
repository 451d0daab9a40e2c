// Copies and fills on a GPU's stream.
#pragma once

#include "devices/gpu/common/stream.h"

namespace weft::gpu {

std::unique_ptr<Job> makeCopy(Gpu& gpu, CopyEnd target, CopyEnd source, const Extent& region);
std::unique_ptr<Job> makeFill(Gpu& gpu, CopyEnd target, size_t size, std::span<const std::byte> pattern);
/// Moves managed memory to the device that the driver calls `destination`.
std::unique_ptr<Job> makePrefetch(const void* address, size_t size, int destination);

} // namespace weft::gpu
