// The commands that read, write, copy, fill, map and migrate buffers.
#include "api/recordable.h"

namespace weft {
namespace {

size_t multiplyAdd(size_t a, size_t b, size_t c) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result),
          CL_INVALID_VALUE);
  return result;
}

/// The offset of the byte at `position`.
size_t offsetOf(const CopyEnd& place, const Extent& position) {
  return multiplyAdd(position[2], place.slicePitch, multiplyAdd(position[1], place.rowPitch, position[0]));
}

/// From the first byte of `region` to just past its last.
size_t spanOf(const CopyEnd& place, const Extent& region) {
  return offsetOf(place, {region[0], region[1] - 1, region[2] - 1});
}

Extent checkedRegion(const size_t* region) {
  require(region && region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE);
  return {region[0], region[1], region[2]};
}

/// Where a rectangle lies, as the application gave it.
struct Layout {
  const size_t* origin;
  size_t rowPitch;
  size_t slicePitch;
};

CopyEnd checkedPlace(const Layout& layout, const Extent& region) {
  require(layout.origin != nullptr, CL_INVALID_VALUE);
  CopyEnd place;
  place.rowPitch = layout.rowPitch ? layout.rowPitch : region[0];
  size_t sliceBytes = multiplyAdd(region[1], place.rowPitch, 0);
  place.slicePitch = layout.slicePitch ? layout.slicePitch : sliceBytes;
  require(place.rowPitch >= region[0] && place.slicePitch >= sliceBytes, CL_INVALID_VALUE);
  require(place.slicePitch % place.rowPitch == 0, CL_INVALID_VALUE);
  place.offset = offsetOf(place, {layout.origin[0], layout.origin[1], layout.origin[2]});
  return place;
}

CopyEnd inBuffer(Buffer& buffer, CopyEnd place, const Extent& region) {
  require(buffer.contains(place.offset, spanOf(place, region)), CL_INVALID_VALUE);
  place.buffer = &buffer;
  return place;
}

CopyEnd inBuffer(Buffer& buffer, size_t offset, size_t size) {
  return inBuffer(buffer, {.buffer = {}, .offset = offset, .rowPitch = size, .slicePitch = size},
                  {size, 1, 1});
}

CopyEnd inHost(const void* host, CopyEnd place = {}) {
  require(host != nullptr, CL_INVALID_VALUE);
  place.host = const_cast<void*>(host);
  return place;
}

/// Rows lie in rising order on both sides, so one pass over the two lists finds any overlap.
bool overlap(const CopyEnd& a, const CopyEnd& b, const Extent& region) {
  if (&a.buffer->root() != &b.buffer->root()) return false;
  auto rowStart = [&](const CopyEnd& place, size_t row) {
    return place.buffer->offset() + place.offset + offsetOf(place, {0, row % region[1], row / region[1]});
  };
  size_t rows = region[1] * region[2];
  for (size_t i = 0, j = 0; i < rows && j < rows;) {
    size_t startA = rowStart(a, i);
    size_t startB = rowStart(b, j);
    if (startA < startB + region[0] && startB < startA + region[0]) return true;
    ++(startA < startB ? i : j);
  }
  return false;
}

void enqueueCopy(const Command& command, cl_command_type type, CopyEnd target, CopyEnd source,
                 const Extent& region, bool blocks) {
  if (!source.buffer)
    checkHostMayWrite(*target.buffer);
  else if (!target.buffer)
    checkHostMayRead(*source.buffer);
  else
    require(!overlap(target, source, region), CL_MEM_COPY_OVERLAP);
  command.enqueueCopy(type, std::move(target), std::move(source), region, blocks);
}

} // namespace

void copyBuffer(const Command& command, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                size_t size) {
  Buffer& source = command.checkedBuffer(from);
  Buffer& target = command.checkedBuffer(to);
  enqueueCopy(command, CL_COMMAND_COPY_BUFFER, inBuffer(target, toOffset, size),
              inBuffer(source, fromOffset, size), {size, 1, 1}, false);
}

void copyBufferRect(const Command& command, cl_mem from, cl_mem to, const size_t* fromOrigin,
                    const size_t* toOrigin, const size_t* sizes, size_t fromRowPitch, size_t fromSlicePitch,
                    size_t toRowPitch, size_t toSlicePitch) {
  Buffer& fromBuffer = command.checkedBuffer(from);
  Buffer& toBuffer = command.checkedBuffer(to);
  Extent region = checkedRegion(sizes);
  CopyEnd source =
      inBuffer(fromBuffer, checkedPlace({fromOrigin, fromRowPitch, fromSlicePitch}, region), region);
  CopyEnd target = inBuffer(toBuffer, checkedPlace({toOrigin, toRowPitch, toSlicePitch}, region), region);
  require(from != to || source.rowPitch == target.rowPitch || source.slicePitch == target.slicePitch,
          CL_INVALID_VALUE);
  enqueueCopy(command, CL_COMMAND_COPY_BUFFER_RECT, std::move(target), std::move(source), region, false);
}

void fillBuffer(const Command& command, cl_mem handle, const void* pattern, size_t patternSize, size_t offset,
                size_t size) {
  Buffer& buffer = command.checkedBuffer(handle);
  std::span bytes = checkedPattern(pattern, patternSize, offset, size);
  command.enqueueFill(CL_COMMAND_FILL_BUFFER, inBuffer(buffer, offset, size), size, bytes);
}

} // namespace weft

using namespace weft;

cl_int CL_API_CALL clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                       size_t size, void* host, cl_uint waitCount, const cl_event* waitList,
                                       cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    CopyEnd source = inBuffer(command.checkedBuffer(buffer), offset, size);
    enqueueCopy(command, CL_COMMAND_READ_BUFFER, inHost(host), std::move(source), {size, 1, 1}, blocks);
  });
}

cl_int CL_API_CALL clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                        size_t size, const void* host, cl_uint waitCount,
                                        const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    CopyEnd target = inBuffer(command.checkedBuffer(buffer), offset, size);
    enqueueCopy(command, CL_COMMAND_WRITE_BUFFER, std::move(target), inHost(host), {size, 1, 1}, blocks);
  });
}

cl_int CL_API_CALL clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset,
                                       size_t toOffset, size_t size, cl_uint waitCount,
                                       const cl_event* waitList, cl_event* event) {
  return guard(
      [&] { copyBuffer(Command(queue, waitCount, waitList, event), from, to, fromOffset, toOffset, size); });
}

cl_int CL_API_CALL clEnqueueReadBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocks,
                                           const size_t* origin, const size_t* hostOrigin,
                                           const size_t* sizes, size_t rowPitch, size_t slicePitch,
                                           size_t hostRowPitch, size_t hostSlicePitch, void* host,
                                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    Buffer& buffer = command.checkedBuffer(handle);
    Extent region = checkedRegion(sizes);
    CopyEnd source = inBuffer(buffer, checkedPlace({origin, rowPitch, slicePitch}, region), region);
    CopyEnd target = inHost(host, checkedPlace({hostOrigin, hostRowPitch, hostSlicePitch}, region));
    enqueueCopy(command, CL_COMMAND_READ_BUFFER_RECT, std::move(target), std::move(source), region, blocks);
  });
}

cl_int CL_API_CALL clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocks,
                                            const size_t* origin, const size_t* hostOrigin,
                                            const size_t* sizes, size_t rowPitch, size_t slicePitch,
                                            size_t hostRowPitch, size_t hostSlicePitch, const void* host,
                                            cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    Buffer& buffer = command.checkedBuffer(handle);
    Extent region = checkedRegion(sizes);
    CopyEnd target = inBuffer(buffer, checkedPlace({origin, rowPitch, slicePitch}, region), region);
    CopyEnd source = inHost(host, checkedPlace({hostOrigin, hostRowPitch, hostSlicePitch}, region));
    enqueueCopy(command, CL_COMMAND_WRITE_BUFFER_RECT, std::move(target), std::move(source), region, blocks);
  });
}

cl_int CL_API_CALL clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                                           const size_t* fromOrigin, const size_t* toOrigin,
                                           const size_t* sizes, size_t fromRowPitch, size_t fromSlicePitch,
                                           size_t toRowPitch, size_t toSlicePitch, cl_uint waitCount,
                                           const cl_event* waitList, cl_event* event) {
  return guard([&] {
    copyBufferRect(Command(queue, waitCount, waitList, event), from, to, fromOrigin, toOrigin, sizes,
                   fromRowPitch, fromSlicePitch, toRowPitch, toSlicePitch);
  });
}

cl_int CL_API_CALL clEnqueueFillBuffer(cl_command_queue queue, cl_mem handle, const void* pattern,
                                       size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                                       const cl_event* waitList, cl_event* event) {
  return guard([&] {
    fillBuffer(Command(queue, waitCount, waitList, event), handle, pattern, patternSize, offset, size);
  });
}

// A mapping is the buffer's copy in host memory. What is written there goes to a device when a command needs
// it.

void* CL_API_CALL clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocks,
                                     cl_map_flags flags, size_t offset, size_t size, cl_uint waitCount,
                                     const cl_event* waitList, cl_event* event, cl_int* errcode) {
  return createGuard(errcode, [&]() -> void* {
    Command command(queue, waitCount, waitList, event);
    Buffer& buffer = command.checkedBuffer(handle);
    require(size != 0 && buffer.contains(offset, size), CL_INVALID_VALUE);
    checkHostMayMap(buffer, flags);
    buffer.pin();
    command.use(buffer, offset, size, accessOfMapping(flags));
    command.runOnHost();
    command.enqueue(CL_COMMAND_MAP_BUFFER, nullptr, blocks);
    buffer.addMapping(buffer.data() + offset);
    return buffer.data() + offset;
  });
}

cl_int CL_API_CALL clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* address,
                                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    require(command.checkedMemory(buffer).removeMapping(address), CL_INVALID_VALUE);
    command.enqueue(CL_COMMAND_UNMAP_MEM_OBJECT);
  });
}

cl_int CL_API_CALL clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* buffers,
                                              cl_mem_migration_flags flags, cl_uint waitCount,
                                              const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    require(count != 0 && buffers && !(flags & ~migrationFlags), CL_INVALID_VALUE);
    for (cl_mem buffer : std::span(buffers, count))
      command.use(command.checkedMemory(buffer),
                  flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? Access::Overwrite : Access::Read);
    if (flags & CL_MIGRATE_MEM_OBJECT_HOST) command.runOnHost();
    command.enqueue(CL_COMMAND_MIGRATE_MEM_OBJECTS);
  });
}
