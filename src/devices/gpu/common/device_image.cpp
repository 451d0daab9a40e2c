#include "devices/gpu/common/device_image.h"

#include "runtime/objects/error.h"

#include <bit>
#include <mutex>

namespace weft::gpu {
namespace {

struct Block {
  abi::ImageDescriptor descriptor;
  std::array<uint64_t, abi::TextureCount> textures;
  std::array<float, 256> srgbTable;
};

bool hasTextures(const ImageObject& image) {
  return image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER &&
         abi::suitsTextures(&image.format(), image.type() == CL_MEM_OBJECT_IMAGE3D);
}

} // namespace

DeviceImage& DeviceImage::of(ImageObject& image, Gpu& gpu) {
  return static_cast<DeviceImage&>(
      image.stateIn(gpu, [&] { return Ref<Counted>(new DeviceImage(image, gpu)); }));
}

DeviceImage::DeviceImage(const ImageObject& image, Gpu& gpu)
    : image_(image), gpu_(gpu), texels_(image.addressIn(gpu)) {
  if (texels_ % image.format().bytes != 0)
    throw Error(CL_INVALID_KERNEL_ARGS, "on a GPU, an image in shared memory must be aligned to its texels");
  descriptor_ = gpu.allocate(sizeof(Block), MemoryKind::Device);
  Block block{image.descriptor(), {}, {}};
  block.descriptor.data = std::bit_cast<unsigned char*>(texels_);
  if (const float*& table = block.descriptor.format.srgbTable) {
    std::copy_n(table, block.srgbTable.size(), block.srgbTable.begin());
    table = std::bit_cast<const float*>(descriptor_ + offsetof(Block, srgbTable));
  }
  try {
    gpu.upload(descriptor_, reinterpret_cast<const std::byte*>(&block), sizeof block);
  } catch (const Error&) {
    gpu.free(descriptor_, MemoryKind::Device);
    throw;
  }
}

DeviceImage::~DeviceImage() {
  gpu_.attempt([&] { textures_.reset(); });
  gpu_.free(descriptor_, MemoryKind::Device);
}

bool DeviceImage::addTextures(uint32_t modes) {
  if (!hasTextures(image_)) return false;
  std::lock_guard lock(mutex_);
  for (uint32_t mode = 0; mode < abi::TextureCount; ++mode) {
    if (!((modes & ~modes_) >> mode & 1)) continue;
    Gpu::Current current(gpu_);
    if (!textures_) textures_ = gpu_.driver().makeTextures(image_, texels_);
    require(textures_ != nullptr, CL_INVALID_BINARY);
    uint64_t texture = textures_->add(mode);
    gpu_.upload(descriptor_ + offsetof(Block, textures) + mode * sizeof texture,
                reinterpret_cast<const std::byte*>(&texture), sizeof texture);
    modes_ |= 1U << mode;
  }
  return modes != 0;
}

void DeviceImage::refreshTextures(StreamHandle stream, bool isReplay) {
  std::lock_guard lock(mutex_);
  std::optional<std::pair<uint64_t, StreamHandle>> wanted;
  if (const Residence* residence = image_.residence(); residence && !isReplay)
    wanted = {residence->version(), stream};
  if (!wanted || wanted != refreshed_) textures_->refresh(stream);
  refreshed_ = wanted;
}

} // namespace weft::gpu
