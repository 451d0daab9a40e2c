// The commands that read, write, copy, fill and map images.
#include "api/recordable.h"
#include "image/texel_format.h"

namespace weft {
namespace {

/// Texels within an image.
struct Box {
  ImageObject& object;
  Extent origin;
  Extent size;

  /// In bytes, rows and slices.
  Extent region() const { return {size[0] * object.format().bytes, size[1], size[2]}; }
  size_t bytes() const { return region()[0] * size[1] * size[2]; }
  CopyEnd place() const {
    auto [rowPitch, slicePitch] = object.shape().steps();
    return {
        .buffer = &object, .offset = object.offsetOf(origin), .rowPitch = rowPitch, .slicePitch = slicePitch};
  }
};

Box checkedBox(const Command& command, cl_mem handle, const size_t* origin, const size_t* region) {
  require(command.device().capabilities().language.images, CL_INVALID_OPERATION);
  ImageObject& object = checkedImage(handle);
  command.checkContext(object.context());
  require(origin && region, CL_INVALID_VALUE);
  const Extent& limit = object.shape().size;
  for (size_t i = 0; i < 3; ++i)
    require(region[i] != 0 && region[i] <= limit[i] && origin[i] <= limit[i] - region[i], CL_INVALID_VALUE);
  return {object, {origin[0], origin[1], origin[2]}, {region[0], region[1], region[2]}};
}

/// The application's memory for `box`, which is laid out like an image of that size.
CopyEnd inHost(const Box& box, const void* host, size_t rowPitch, size_t slicePitch) {
  ImageShape shape{box.object.type(), box.size, rowPitch, slicePitch};
  require(host && shape.completePitches(box.object.format().bytes), CL_INVALID_VALUE);
  return {.buffer = {},
          .host = const_cast<void*>(host),
          .rowPitch = shape.steps()[0],
          .slicePitch = shape.steps()[1]};
}

/// The texels of `box`, with no gaps, in a buffer.
CopyEnd inBuffer(const Box& box, Buffer& buffer, size_t offset) {
  require(box.object.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || box.object.parent() != &buffer,
          CL_INVALID_MEM_OBJECT);
  require(buffer.contains(offset, box.bytes()), CL_INVALID_VALUE);
  size_t rowBytes = box.region()[0];
  return {.buffer = &buffer, .offset = offset, .rowPitch = rowBytes, .slicePitch = rowBytes * box.size[1]};
}

bool overlap(const Box& a, const Box& b) {
  for (size_t i = 0; i < 3; ++i)
    if (a.origin[i] >= b.origin[i] + b.size[i] || b.origin[i] >= a.origin[i] + a.size[i]) return false;
  return &a.object == &b.object;
}

void enqueueFill(const Command& command, const Box& box, const void* colour) {
  image::Texel texel = image::encodeTexel(box.object.format(), colour);
  std::span<const std::byte> pattern(texel.data(), box.object.format().bytes);
  CopyEnd target = box.place();
  size_t end = box.object.offsetOf(
      {box.origin[0] + box.size[0], box.origin[1] + box.size[1] - 1, box.origin[2] + box.size[2] - 1});
  if (end - target.offset == box.bytes())
    return command.enqueueFill(CL_COMMAND_FILL_IMAGE, std::move(target), box.bytes(), pattern);

  // With pitches of zero, one row is the source of all.
  std::vector<std::byte> texels(box.region()[0]);
  for (size_t i = 0; i < texels.size(); i += pattern.size()) std::ranges::copy(pattern, &texels[i]);
  auto row = makeRef<Buffer>(box.object.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, texels.size(),
                             texels.data(), std::vector<cl_mem_properties>());
  command.enqueueCopy(CL_COMMAND_FILL_IMAGE, std::move(target), {.buffer = std::move(row)}, box.region(),
                      false);
}

void enqueueCopy(const Command& command, cl_command_type type, CopyEnd target, CopyEnd source, const Box& box,
                 bool blocks = false) {
  command.enqueueCopy(type, std::move(target), std::move(source), box.region(), blocks);
}

} // namespace

void copyImage(const Command& command, cl_mem from, cl_mem to, const size_t* fromOrigin,
               const size_t* toOrigin, const size_t* region) {
  Box source = checkedBox(command, from, fromOrigin, region);
  Box target = checkedBox(command, to, toOrigin, region);
  const abi::TexelFormat& format = source.object.format();
  require(format.order == target.object.format().order && format.dataType == target.object.format().dataType,
          CL_IMAGE_FORMAT_MISMATCH);
  require(!overlap(source, target), CL_MEM_COPY_OVERLAP);
  enqueueCopy(command, CL_COMMAND_COPY_IMAGE, target.place(), source.place(), source);
}

void copyImageToBuffer(const Command& command, cl_mem from, cl_mem to, const size_t* origin,
                       const size_t* region, size_t offset) {
  Buffer& buffer = command.checkedBuffer(to);
  Box box = checkedBox(command, from, origin, region);
  enqueueCopy(command, CL_COMMAND_COPY_IMAGE_TO_BUFFER, inBuffer(box, buffer, offset), box.place(), box);
}

void copyBufferToImage(const Command& command, cl_mem from, cl_mem to, size_t offset, const size_t* origin,
                       const size_t* region) {
  Buffer& buffer = command.checkedBuffer(from);
  Box box = checkedBox(command, to, origin, region);
  enqueueCopy(command, CL_COMMAND_COPY_BUFFER_TO_IMAGE, box.place(), inBuffer(box, buffer, offset), box);
}

void fillImage(const Command& command, cl_mem handle, const void* colour, const size_t* origin,
               const size_t* region) {
  Box box = checkedBox(command, handle, origin, region);
  require(colour != nullptr, CL_INVALID_VALUE);
  enqueueFill(command, box, colour);
}

} // namespace weft

using namespace weft;

cl_int CL_API_CALL clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool blocks,
                                      const size_t* origin, const size_t* region, size_t rowPitch,
                                      size_t slicePitch, void* host, cl_uint waitCount,
                                      const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    Box box = checkedBox(command, handle, origin, region);
    checkHostMayRead(box.object);
    enqueueCopy(command, CL_COMMAND_READ_IMAGE, inHost(box, host, rowPitch, slicePitch), box.place(), box,
                blocks);
  });
}

cl_int CL_API_CALL clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool blocks,
                                       const size_t* origin, const size_t* region, size_t rowPitch,
                                       size_t slicePitch, const void* host, cl_uint waitCount,
                                       const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    Box box = checkedBox(command, handle, origin, region);
    checkHostMayWrite(box.object);
    enqueueCopy(command, CL_COMMAND_WRITE_IMAGE, box.place(), inHost(box, host, rowPitch, slicePitch), box,
                blocks);
  });
}

cl_int CL_API_CALL clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to,
                                      const size_t* fromOrigin, const size_t* toOrigin, const size_t* region,
                                      cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard(
      [&] { copyImage(Command(queue, waitCount, waitList, event), from, to, fromOrigin, toOrigin, region); });
}

cl_int CL_API_CALL clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem from, cl_mem to,
                                              const size_t* origin, const size_t* region, size_t offset,
                                              cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard([&] {
    copyImageToBuffer(Command(queue, waitCount, waitList, event), from, to, origin, region, offset);
  });
}

cl_int CL_API_CALL clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, size_t offset,
                                              const size_t* origin, const size_t* region, cl_uint waitCount,
                                              const cl_event* waitList, cl_event* event) {
  return guard([&] {
    copyBufferToImage(Command(queue, waitCount, waitList, event), from, to, offset, origin, region);
  });
}

cl_int CL_API_CALL clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void* colour,
                                      const size_t* origin, const size_t* region, cl_uint waitCount,
                                      const cl_event* waitList, cl_event* event) {
  return guard(
      [&] { fillImage(Command(queue, waitCount, waitList, event), handle, colour, origin, region); });
}

void* CL_API_CALL clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags,
                                    const size_t* origin, const size_t* region, size_t* rowPitch,
                                    size_t* slicePitch, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* event, cl_int* errcode) {
  return createGuard(errcode, [&]() -> void* {
    Command command(queue, waitCount, waitList, event);
    Box box = checkedBox(command, handle, origin, region);
    const ImageShape& shape = box.object.shape();
    checkHostMayMap(box.object, flags);
    require(rowPitch && (slicePitch || !shape.hasSlices()), CL_INVALID_VALUE);
    command.use(box.object, flags == CL_MAP_READ ? Access::Read : Access::ReadWrite);
    command.runOnHost();
    command.enqueue(CL_COMMAND_MAP_IMAGE, nullptr, blocks);
    *rowPitch = shape.rowPitch;
    if (slicePitch) *slicePitch = shape.slicePitch;
    std::byte* address = box.object.data() + box.object.offsetOf(box.origin);
    box.object.addMapping(address);
    return address;
  });
}
