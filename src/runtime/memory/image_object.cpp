#include "runtime/memory/image_object.h"

#include <mutex>

namespace weft {

bool ImageShape::completePitches(size_t texelBytes) {
  if (rowPitch == 0) rowPitch = size[0] * texelBytes;
  size_t sliceBytes = 0;
  if (rowPitch < size[0] * texelBytes ||
      __builtin_mul_overflow(rowPitch, hasHeight() ? size[1] : 1, &sliceBytes))
    return false;
  if (!hasSlices()) {
    slicePitch = 0;
    return true;
  }
  if (slicePitch == 0) slicePitch = sliceBytes;
  size_t total = 0;
  return slicePitch >= sliceBytes && !__builtin_mul_overflow(slicePitch, size[hasHeight() ? 2 : 1], &total);
}

ImageObject::ImageObject(Context& context, cl_mem_flags flags, const abi::TexelFormat& format,
                         const ImageShape& shape, void* hostPointer,
                         std::vector<cl_mem_properties> properties)
    : Buffer(context, flags, shape.bytes(), hostPointer, std::move(properties)), shape_(shape) {
  describe(format);
}

ImageObject::ImageObject(Buffer& parent, cl_mem_flags flags, const abi::TexelFormat& format,
                         const ImageShape& shape, std::vector<cl_mem_properties> properties)
    : Buffer(parent, flags, 0, shape.bytes(), std::move(properties)), shape_(shape) {
  describe(format);
}

Counted& ImageObject::stateIn(const DeviceMemory& memory, const std::function<Ref<Counted>()>& make) {
  std::lock_guard lock(statesMutex_);
  Ref<Counted>& state = states_[&memory];
  if (!state) state = make();
  return *state;
}

size_t ImageObject::offsetOf(const abi::Extent& position) const {
  return position[0] * format().bytes + position[1] * descriptor_.pitch[0] +
         position[2] * descriptor_.pitch[1];
}

void ImageObject::describe(const abi::TexelFormat& format) {
  descriptor_.data = reinterpret_cast<unsigned char*>(data());
  descriptor_.format = format;
  std::ranges::copy(shape_.size, descriptor_.size);
  std::ranges::copy(shape_.steps(), descriptor_.pitch);

  // An image of less than a word lends the rest from whichever side shares a page with it.
  constexpr long wordBytes = 4;
  constexpr uintptr_t pageBytes = 4096;
  long end = offsetOf({shape_.size[0], shape_.size[1] - 1, shape_.size[2] - 1});
  bool startsPage = reinterpret_cast<uintptr_t>(data()) % pageBytes < wordBytes;
  descriptor_.lastWord = end < wordBytes && startsPage ? 0 : end - wordBytes;
}

} // namespace weft
