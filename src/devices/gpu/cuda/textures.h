#pragma once

#include "devices/gpu/cuda/box_copy.h"

namespace weft::cuda {

struct ArrayDescription;
struct ResourceDescription;
struct TextureDescription;

struct TextureFunctions {
  gpu::Result (*createArray)(ArrayHandle*, const ArrayDescription*);
  gpu::Result (*destroyArray)(ArrayHandle);
  gpu::Result (*create)(uint64_t*, const ResourceDescription*, const TextureDescription*, const void*);
  gpu::Result (*destroy)(uint64_t);
  gpu::Result (*copyBox)(const BoxCopy*, gpu::StreamHandle);
};

/// As `Driver::makeTextures`.
std::unique_ptr<gpu::Textures> makeTextures(const gpu::Driver& driver, const TextureFunctions& functions,
                                            const ImageObject& image, gpu::Address texels);

} // namespace weft::cuda
