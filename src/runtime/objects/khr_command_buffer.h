// cl_khr_command_buffer 0.9.8. Distributions' headers have other drafts, in which the same names mean other
// things, so nothing is taken from them.
#pragma once

#include <CL/cl.h>

// NOLINTNEXTLINE(clang-diagnostic-reserved-*, readability-identifier-naming): Khronos chose this name.
struct _cl_command_buffer_khr;

namespace weft::khr {

using CommandBufferHandle = _cl_command_buffer_khr*;
using SyncPoint = cl_uint;

constexpr cl_version commandBufferVersion = CL_MAKE_VERSION(0, 9, 8);

constexpr cl_int invalidCommandBuffer = -1138;
constexpr cl_int invalidSyncPointWaitList = -1139;
constexpr cl_int incompatibleCommandQueue = -1140;

constexpr cl_command_type commandBufferCommand = 0x12A8;
constexpr cl_properties commandBufferFlags = 0x1293;

constexpr cl_device_info capabilitiesQuery = 0x12A9;
constexpr cl_device_info supportedQueuePropertiesQuery = 0x129A;
constexpr cl_device_info requiredQueuePropertiesQuery = 0x12AA;
constexpr cl_bitfield printfCapability = 1;

constexpr cl_uint queuesQuery = 0x1294;
constexpr cl_uint queueCountQuery = 0x1295;
constexpr cl_uint referenceCountQuery = 0x1296;
constexpr cl_uint stateQuery = 0x1297;
constexpr cl_uint propertiesQuery = 0x1298;
constexpr cl_uint contextQuery = 0x1299;
constexpr cl_uint recordingState = 0;
constexpr cl_uint executableState = 1;

CommandBufferHandle clCreateCommandBufferKHR(cl_uint queueCount, const cl_command_queue* queues,
                                             const cl_properties* properties, cl_int* errcode);
cl_int clFinalizeCommandBufferKHR(CommandBufferHandle handle);
cl_int clRetainCommandBufferKHR(CommandBufferHandle handle);
cl_int clReleaseCommandBufferKHR(CommandBufferHandle handle);
cl_int clEnqueueCommandBufferKHR(cl_uint queueCount, cl_command_queue* queues, CommandBufferHandle handle,
                                 cl_uint waitCount, const cl_event* waitList, cl_event* event);
cl_int clGetCommandBufferInfoKHR(CommandBufferHandle handle, cl_uint name, size_t size, void* value,
                                 size_t* sizeOut);

} // namespace weft::khr
