#include "devices/gpu/cuda/textures.h"

#include "runtime/memory/image_object.h"

namespace weft::cuda {

/// CUDA_ARRAY3D_DESCRIPTOR.
struct ArrayDescription {
  size_t width, height, depth;
  int format;
  unsigned channels;
  unsigned flags;
};

/// CUDA_RESOURCE_DESC, for an array or for rows.
struct ResourceDescription {
  int type;
  uint64_t memory;
  int format;
  unsigned channels;
  size_t width, height, pitch;
  std::array<int, 24> unused;
};
static_assert(sizeof(ResourceDescription) == 144);

/// CUDA_TEXTURE_DESC.
struct TextureDescription {
  std::array<int, 3> addressing;
  int filter;
  unsigned flags;
  std::array<int, 21> unused;
};
static_assert(sizeof(TextureDescription) == 104);

namespace {

using namespace gpu;

constexpr int arrayResource = 0;
constexpr int rowsResource = 3;
constexpr unsigned layeredArray = 1;
constexpr int linearFilter = 1;
constexpr unsigned normalisedCoordinates = 2;
/// What a texture asks of rows in ordinary memory, on every architecture so far.
constexpr uint64_t baseAlignment = 512;
constexpr uint64_t pitchAlignment = 32;

/// A CUarray_format, and its bytes.
std::pair<int, unsigned> channelOf(const abi::TexelFormat& format) {
  switch (format.dataType) {
  case CL_UNORM_INT8: return {0x01, 1};
  case CL_UNORM_INT16: return {0x02, 2};
  case CL_HALF_FLOAT: return {0x10, 2};
  default: return {0x20, 4};
  }
}

/// A CUaddress_mode.
int addressingOf(uint32_t mode) {
  switch (mode & abi::SamplerAddressMask) {
  case abi::SamplerRepeat: return 0;
  case abi::SamplerMirroredRepeat: return 2;
  case abi::SamplerClamp: return 3;
  default: return 1;
  }
}

class CudaTextures final : public Textures {
public:
  CudaTextures(const Driver& driver, const TextureFunctions& functions, const ImageObject& image,
               Address texels)
      : driver_(driver), functions_(functions) {
    const ImageShape& shape = image.shape();
    auto [format, channelBytes] = channelOf(image.format());
    unsigned channels = image.format().bytes / channelBytes;
    size_t height = shape.hasHeight() ? shape.size[1] : 1;
    size_t slices = shape.size[shape.hasHeight() ? 2 : 1];
    source_ = {texels, true, height > 1 || slices == 1 ? shape.rowPitch : shape.slicePitch, shape.slicePitch};
    region_ = {shape.size[0] * image.format().bytes, height, slices};
    resource_ = {rowsResource, texels, format, channels, shape.size[0], height, shape.rowPitch, {}};
    if (!shape.hasSlices() && texels % baseAlignment == 0 && shape.rowPitch % pitchAlignment == 0) return;
    ArrayDescription array{shape.size[0], height,   shape.hasSlices() ? slices : 0,
                           format,        channels, shape.isArray() ? layeredArray : 0};
    driver.check(functions.createArray(&array_, &array), "allocating a texture",
                 CL_MEM_OBJECT_ALLOCATION_FAILURE);
    resource_ = {};
    resource_.type = arrayResource;
    resource_.memory = reinterpret_cast<uintptr_t>(array_);
  }
  CudaTextures(const CudaTextures&) = delete;
  CudaTextures& operator=(const CudaTextures&) = delete;
  ~CudaTextures() override {
    for (uint64_t texture : textures_) functions_.destroy(texture);
    if (array_) functions_.destroyArray(array_);
  }

  uint64_t add(uint32_t mode) override {
    int addressing = addressingOf(mode);
    unsigned flags = mode & abi::SamplerNormalised ? normalisedCoordinates : 0;
    TextureDescription description{{addressing, addressing, addressing}, linearFilter, flags, {}};
    textures_.reserve(textures_.size() + 1);
    uint64_t texture = 0;
    driver_.check(functions_.create(&texture, &resource_, &description, nullptr), "creating a texture");
    return textures_.emplace_back(texture);
  }

  void refresh(StreamHandle stream) override {
    if (!array_) return;
    size_t step = source_.slicePitch % source_.rowPitch == 0 ? region_[2] : 1;
    for (size_t slice = 0; slice < region_[2]; slice += step) {
      Extent part{region_[0], region_[1], step};
      BoxEnd source = source_;
      source.address += slice * source.slicePitch;
      BoxCopy box{endOf(source, part),
                  {.z = slice, .type = MemoryType::Array, .array = array_},
                  part[0],
                  part[1],
                  part[2]};
      driver_.check(functions_.copyBox(&box, stream), "filling a texture");
    }
  }

private:
  const Driver& driver_;
  const TextureFunctions& functions_;
  BoxEnd source_{};
  Extent region_{};
  ResourceDescription resource_{};
  /// Null if the textures read the image's own rows.
  ArrayHandle array_ = nullptr;
  std::vector<uint64_t> textures_;
};

} // namespace

std::unique_ptr<Textures> makeTextures(const Driver& driver, const TextureFunctions& functions,
                                       const ImageObject& image, Address texels) {
  return std::make_unique<CudaTextures>(driver, functions, image, texels);
}

} // namespace weft::cuda
