#include "runtime/memory/buffer.h"
#include "api/memory.h"
#include "runtime/objects/device.h"

namespace weft {
namespace {

// CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT and CL_MEM_DEVICE_ADDRESS_EXT.
constexpr cl_mem_properties fixedAddressProperty = 0x5000;
constexpr cl_mem_info deviceAddressQuery = 0x5001;

/// CL_CHANNEL_n_INTELFPGA and CL_MEM_HETEROGENEOUS_INTELFPGA choose among a board's memories. The emulator
/// has one.
cl_mem_flags bankFlagsOf(const Context& context) {
  return context.someDeviceHas(&Capabilities::imitatesBoard) ? 0xf << 16 : 0;
}

void queryBuffer(Buffer& buffer, cl_mem_info name, InfoWriter out) {
  switch (name) {
  case CL_MEM_TYPE: return out.write<cl_mem_object_type>(buffer.type());
  case CL_MEM_FLAGS: return out.write<cl_mem_flags>(buffer.flags());
  case CL_MEM_SIZE: return out.write<size_t>(buffer.size());
  case CL_MEM_HOST_PTR:
    return out.write<void*>(buffer.flags() & CL_MEM_USE_HOST_PTR ? buffer.data() : nullptr);
  case CL_MEM_MAP_COUNT: return out.write<cl_uint>(buffer.mapCount());
  case CL_MEM_REFERENCE_COUNT: return out.write<cl_uint>(buffer.referenceCount());
  case CL_MEM_CONTEXT: return out.write<cl_context>(&buffer.context());
  case CL_MEM_ASSOCIATED_MEMOBJECT: return out.write<cl_mem>(buffer.parent());
  case CL_MEM_OFFSET: return out.write<size_t>(buffer.offset());
  case CL_MEM_USES_SVM_POINTER: {
    std::optional block = buffer.context().sharedMemory().blockAt(buffer.data());
    return out.write<cl_bool>(block && !block->isUnified());
  }
  case CL_MEM_PROPERTIES: return out.writeArray<cl_mem_properties>(buffer.properties());
  case deviceAddressQuery: {
    std::vector<uint64_t> addresses = buffer.deviceAddresses();
    require(!addresses.empty() && buffer.type() == CL_MEM_OBJECT_BUFFER, CL_INVALID_OPERATION);
    return out.writeArray<cl_ulong>(addresses);
  }
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_mem CL_API_CALL clCreateBufferWithProperties(cl_context handle, const cl_mem_properties* list,
                                                cl_mem_flags flags, size_t size, void* host,
                                                cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(handle);
    std::vector properties = copyProperties(list, CL_INVALID_PROPERTY);
    checkPropertyNames(properties, {fixedAddressProperty}, CL_INVALID_PROPERTY);
    checkFlags(flags, kernelAccess | hostAccess | placement | bankFlagsOf(context));
    require(size != 0 && context.canAllocate(size), CL_INVALID_BUFFER_SIZE);
    bool needsHost = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    require(needsHost == (host != nullptr), CL_INVALID_HOST_PTR);
    require(!host || size <= context.sharedMemory().bytesFrom(host).value_or(size), CL_INVALID_BUFFER_SIZE);
    if (std::optional block = host ? context.sharedMemory().blockAt(host) : std::nullopt)
      require(block->isWithinReachOf(nullptr), CL_INVALID_HOST_PTR);
    auto buffer = makeRef<Buffer>(context, flags ? flags : CL_MEM_READ_WRITE, size, host, properties);
    if (propertyIn(properties, fixedAddressProperty).value_or(CL_FALSE)) buffer->fixAddresses();
    return toHandle(buffer);
  });
}

cl_mem CL_API_CALL clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                                  cl_int* errcode) {
  return clCreateBufferWithProperties(context, nullptr, flags, size, host, errcode);
}

cl_mem CL_API_CALL clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                                     const void* info, cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& parent = checkedPlainBuffer(handle);
    require(!parent.parent(), CL_INVALID_MEM_OBJECT);
    cl_mem_flags inherited = inheritFlags(parent.flags(), flags & ~bankFlagsOf(parent.context()));
    require(type == CL_BUFFER_CREATE_TYPE_REGION && info, CL_INVALID_VALUE);
    auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
    require(size != 0, CL_INVALID_BUFFER_SIZE);
    require(parent.contains(origin, size), CL_INVALID_VALUE);
    require(origin % abi::maxAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    return toHandle(makeRef<Buffer>(parent, inherited, origin, size));
  });
}

cl_int CL_API_CALL clRetainMemObject(cl_mem buffer) { return retainHandle<Buffer>(buffer); }

cl_int CL_API_CALL clReleaseMemObject(cl_mem buffer) { return releaseHandle<Buffer>(buffer); }

cl_int CL_API_CALL clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t size, void* value,
                                      size_t* sizeOut) {
  return guard([&] { queryBuffer(checked<Buffer>(buffer), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clSetMemObjectDestructorCallback(cl_mem handle,
                                                    DestructorCallbacks<cl_mem>::Function callback,
                                                    void* userData) {
  return guard([&] {
    auto& buffer = checked<Buffer>(handle);
    require(callback != nullptr, CL_INVALID_VALUE);
    buffer.addDestructorCallback(callback, userData);
  });
}
