// The checks that the entry points for buffers and images share.
#pragma once

#include "api/entry.h"
#include "runtime/memory/image_object.h"

#include <bit>

namespace weft {

constexpr cl_mem_flags kernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags hostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags placement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

inline void checkFlags(cl_mem_flags flags, cl_mem_flags allowed) {
  require(!(flags & ~allowed), CL_INVALID_VALUE);
  require(std::popcount(flags & kernelAccess) <= 1 && std::popcount(flags & hostAccess) <= 1,
          CL_INVALID_VALUE);
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & placement) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE);
}

/// An object within another may narrow its parent's access, and inherits whatever it does not mention.
inline cl_mem_flags inheritFlags(cl_mem_flags parent, cl_mem_flags flags) {
  checkFlags(flags, kernelAccess | hostAccess);
  if (!(flags & kernelAccess)) flags |= parent & kernelAccess;
  if (!(flags & hostAccess)) flags |= parent & hostAccess;
  if (parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY))
    require(flags & parent & kernelAccess, CL_INVALID_VALUE);
  if (parent & hostAccess) require(flags & ((parent & hostAccess) | CL_MEM_HOST_NO_ACCESS), CL_INVALID_VALUE);
  return flags | (parent & placement);
}

inline void checkHostMayRead(const Buffer& buffer) {
  require(!(buffer.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
}

inline void checkHostMayWrite(const Buffer& buffer) {
  require(!(buffer.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
}

inline void checkMapFlags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE)),
          CL_INVALID_VALUE);
}

inline void checkHostMayMap(const Buffer& buffer, cl_map_flags flags) {
  checkMapFlags(flags);
  if (flags & CL_MAP_READ) checkHostMayRead(buffer);
  if (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) checkHostMayWrite(buffer);
}

/// Refuses the other kinds of memory object.
inline Buffer& checkedPlainBuffer(cl_mem handle) {
  auto& buffer = checked<Buffer>(handle);
  require(buffer.type() == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
  return buffer;
}

inline ImageObject& checkedImage(cl_mem handle, cl_int code = CL_INVALID_MEM_OBJECT) {
  auto* object = dynamic_cast<ImageObject*>(&checked<Buffer>(handle, code));
  require(object != nullptr, code);
  return *object;
}

} // namespace weft
