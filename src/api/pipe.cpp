#include "api/entry.h"
#include "runtime/memory/host_pipe.h"
#include "runtime/objects/device.h"

namespace weft {
namespace {

void queryPipe(const Pipe& pipe, cl_pipe_info name, InfoWriter out) {
  switch (name) {
  case CL_PIPE_PACKET_SIZE: return out.write<cl_uint>(pipe.packetBytes());
  case CL_PIPE_MAX_PACKETS: return out.write<cl_uint>(pipe.capacity());
  case CL_PIPE_PROPERTIES: return out.writeEach<cl_pipe_properties>(pipe.properties());
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_mem CL_API_CALL clCreatePipe(cl_context handle, cl_mem_flags flags, cl_uint packetBytes, cl_uint capacity,
                                const cl_pipe_properties* list, cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(handle);
    require(context.someDeviceHas(&abi::OptionalParts::pipes), CL_INVALID_OPERATION);
    constexpr cl_mem_flags usual = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    bool isForHost = (flags == CL_MEM_HOST_READ_ONLY || flags == CL_MEM_HOST_WRITE_ONLY) &&
                     context.someDeviceHas(&Capabilities::imitatesBoard);
    require((isForHost || !(flags & ~usual)) && (!list || *list == 0), CL_INVALID_VALUE);
    require(packetBytes != 0 && packetBytes <= Pipe::maxPacketBytes && capacity != 0, CL_INVALID_PIPE_SIZE);
    require(context.canAllocate(size_t{packetBytes} * capacity), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    std::vector<cl_mem_properties> properties(list ? 1 : 0);
    return toHandle(
        Ref<Pipe>(isForHost ? new HostPipe(context, flags, packetBytes, capacity, properties)
                            : new Pipe(context, flags ? flags : usual, packetBytes, capacity, properties)));
  });
}

cl_int CL_API_CALL clGetPipeInfo(cl_mem handle, cl_pipe_info name, size_t size, void* value,
                                 size_t* sizeOut) {
  return guard([&] {
    const auto* pipe = dynamic_cast<const Pipe*>(&checked<Buffer>(handle));
    require(pipe != nullptr, CL_INVALID_MEM_OBJECT);
    queryPipe(*pipe, name, {size, value, sizeOut});
  });
}
