#pragma once

#include "abi/cpu.h"
#include "abi/image_descriptor.h"
#include "runtime/memory/buffer.h"

#include <functional>

namespace weft {

/// The size and layout of an image. Axes are those of its coordinates: the second counts a 1D array's layers.
struct ImageShape {
  cl_mem_object_type type = 0;
  /// Unused axes have size 1.
  abi::Extent size{1, 1, 1};
  /// As the API has them: the slice pitch is that of layers, and zero in an image with no slices or layers.
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  bool isArray() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
  bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }
  bool hasHeight() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
  }
  /// The bytes of a step along the second and third axes.
  std::array<size_t, 2> steps() const {
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {slicePitch, 0};
    return {rowPitch, slicePitch};
  }
  size_t bytes() const { return steps()[1] ? steps()[1] * size[2] : steps()[0] * size[1]; }

  /// Fills in the pitches that are zero. Returns false if the others do not suit the size.
  bool completePitches(size_t texelBytes);
};

/// An OpenCL image: memory with rows of texels, and the descriptor through which kernels see it.
class ImageObject final : public Buffer {
public:
  ImageObject(Context& context, cl_mem_flags flags, const abi::TexelFormat& format, const ImageShape& shape,
              void* hostPointer, std::vector<cl_mem_properties> properties);
  /// Shares the memory of a buffer, or of another image.
  ImageObject(Buffer& parent, cl_mem_flags flags, const abi::TexelFormat& format, const ImageShape& shape,
              std::vector<cl_mem_properties> properties);

  cl_mem_object_type type() const override { return shape_.type; }
  const void* kernelAddress() const override { return &descriptor_; }
  const ImageShape& shape() const { return shape_; }
  const abi::TexelFormat& format() const { return descriptor_.format; }

  const abi::ImageDescriptor& descriptor() const { return descriptor_; }
  /// What a device with memory of its own keeps for the image. `make` is called the first time.
  Counted& stateIn(const DeviceMemory& memory, const std::function<Ref<Counted>()>& make);

  /// The offset of the texel at `position`.
  size_t offsetOf(const abi::Extent& position) const;

private:
  void describe(const abi::TexelFormat& format);

  ImageShape shape_;
  abi::ImageDescriptor descriptor_{};
  Mutex statesMutex_;
  std::map<const DeviceMemory*, Ref<Counted>> states_;
};

} // namespace weft
