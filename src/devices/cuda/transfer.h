// Copies and fills on a GPU's stream.
#pragma once

#include "devices/cuda/stream.h"

namespace weft::cuda {

std::unique_ptr<Job> makeCopy(Gpu& gpu, Place target, Place source, const Extent& region);
std::unique_ptr<Job> makeFill(Gpu& gpu, Place target, size_t size, std::span<const std::byte> pattern);

} // namespace weft::cuda
