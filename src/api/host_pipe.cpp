// cl_intel_fpga_host_pipe.
#include "runtime/memory/host_pipe.h"
#include "api/entry.h"
#include "api/extensions.h"

namespace weft {
namespace {

constexpr cl_int pipeFull = -1111;
constexpr cl_int pipeEmpty = -1112;

HostPipe& checkedHostPipe(cl_mem handle) {
  auto* pipe = dynamic_cast<HostPipe*>(&checked<Buffer>(handle));
  require(pipe != nullptr, CL_INVALID_MEM_OBJECT);
  return *pipe;
}

/// Hosts poll, so an empty or full pipe is no exception.
cl_int transfer(cl_mem handle, Pipe::End end, void* packet, cl_int refusal) {
  bool hasMoved = false;
  cl_int code = guard([&] {
    HostPipe& pipe = checkedHostPipe(handle);
    require(pipe.hostEnd() == end, CL_INVALID_MEM_OBJECT);
    require(packet != nullptr, CL_INVALID_VALUE);
    hasMoved = pipe.transferOne(packet);
  });
  return code != CL_SUCCESS || hasMoved ? code : refusal;
}

cl_int clReadPipeIntelFPGA(cl_mem pipe, void* packet) {
  return transfer(pipe, Pipe::End::Read, packet, pipeEmpty);
}
cl_int clWritePipeIntelFPGA(cl_mem pipe, void* packet) {
  return transfer(pipe, Pipe::End::Write, packet, pipeFull);
}

void* clMapHostPipeIntelFPGA(cl_mem handle, cl_map_flags, size_t wanted, size_t* sizeOut, cl_int* errcode) {
  return createGuard(errcode, [&]() -> void* {
    HostPipe& pipe = checkedHostPipe(handle);
    require(sizeOut != nullptr, CL_INVALID_VALUE);
    *sizeOut = 0;
    std::span<std::byte> mapped = pipe.map(wanted);
    *sizeOut = mapped.size();
    return mapped.data();
  });
}

cl_int clUnmapHostPipeIntelFPGA(cl_mem pipe, void* start, size_t size, size_t* sizeOut) {
  return guard([&] {
    checkedHostPipe(pipe).unmap(start, size);
    if (sizeOut) *sizeOut = size;
  });
}

} // namespace

std::span<const ExtensionFunction> hostPipeFunctions() {
  static const std::array functions{
      WEFT_EXTENSION_FUNCTION(clReadPipeIntelFPGA), WEFT_EXTENSION_FUNCTION(clWritePipeIntelFPGA),
      WEFT_EXTENSION_FUNCTION(clMapHostPipeIntelFPGA), WEFT_EXTENSION_FUNCTION(clUnmapHostPipeIntelFPGA)};
  return functions;
}

} // namespace weft
