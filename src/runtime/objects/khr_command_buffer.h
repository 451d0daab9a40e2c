// cl_khr_command_buffer 0.9.8, and its mutable dispatch 0.9.5. Distributions' headers have other drafts, in
// which the same names mean other things, so nothing is taken from them.
#pragma once

#include <CL/cl.h>

// NOLINTBEGIN(clang-diagnostic-reserved-*, readability-identifier-naming): Khronos chose these names.
struct _cl_command_buffer_khr;
struct _cl_mutable_command_khr;
// NOLINTEND(clang-diagnostic-reserved-*, readability-identifier-naming)

namespace weft::khr {

using CommandBufferHandle = _cl_command_buffer_khr*;
using MutableHandle = _cl_mutable_command_khr*;
using SyncPoint = cl_uint;

constexpr cl_int invalidCommandBuffer = -1138;
constexpr cl_int invalidSyncPointWaitList = -1139;
constexpr cl_int incompatibleCommandQueue = -1140;
constexpr cl_int invalidMutableCommand = -1141;

constexpr cl_command_type commandBufferCommand = 0x12A8;
constexpr cl_properties commandBufferFlags = 0x1293;
constexpr cl_bitfield simultaneousUseFlag = 1;
constexpr cl_bitfield mutableFlag = 2;

constexpr cl_device_info capabilitiesQuery = 0x12A9;
constexpr cl_device_info supportedQueuePropertiesQuery = 0x129A;
constexpr cl_device_info requiredQueuePropertiesQuery = 0x12AA;
constexpr cl_bitfield printfCapability = 1;
constexpr cl_bitfield deviceEnqueueCapability = 2;
constexpr cl_bitfield simultaneousUseCapability = 4;
constexpr cl_device_info mutableFieldsQuery = 0x12B0;

constexpr cl_uint queuesQuery = 0x1294;
constexpr cl_uint queueCountQuery = 0x1295;
constexpr cl_uint referenceCountQuery = 0x1296;
constexpr cl_uint stateQuery = 0x1297;
constexpr cl_uint propertiesQuery = 0x1298;
constexpr cl_uint contextQuery = 0x1299;
constexpr cl_uint recordingState = 0;
constexpr cl_uint executableState = 1;
constexpr cl_uint finalisedState = 2;

constexpr cl_properties updatableFields = 0x12B1;
constexpr cl_bitfield offsetField = 1;
constexpr cl_bitfield globalSizeField = 2;
constexpr cl_bitfield localSizeField = 4;
constexpr cl_bitfield argumentsField = 8;
constexpr cl_bitfield execInfoField = 16;
constexpr cl_bitfield allFields = 31;

constexpr cl_properties bufferAsserts = 0x12B7;
constexpr cl_properties launchAsserts = 0x12B8;
constexpr cl_bitfield noMoreGroupsAssert = 1;

constexpr cl_uint launchQueueQuery = 0x12A0;
constexpr cl_uint launchBufferQuery = 0x12A1;
constexpr cl_uint launchPropertiesQuery = 0x12A2;
constexpr cl_uint launchKernelQuery = 0x12A3;
constexpr cl_uint launchDimensionsQuery = 0x12A4;
constexpr cl_uint launchOffsetQuery = 0x12A5;
constexpr cl_uint launchGlobalSizeQuery = 0x12A6;
constexpr cl_uint launchLocalSizeQuery = 0x12A7;
constexpr cl_uint launchTypeQuery = 0x12AD;

/// An argument, or an item of clSetKernelExecInfo.
struct Setting {
  cl_uint which;
  size_t size;
  const void* value;
};

constexpr cl_uint launchChangeType = 0;
struct LaunchChange {
  MutableHandle command = nullptr;
  cl_uint argumentCount = 0;
  cl_uint svmArgumentCount = 0;
  cl_uint execInfoCount = 0;
  cl_uint dimensions = 0;
  const Setting* arguments = nullptr;
  const Setting* svmArguments = nullptr;
  const Setting* execInfo = nullptr;
  const size_t* offset = nullptr;
  const size_t* globalSize = nullptr;
  const size_t* localSize = nullptr;
};

CommandBufferHandle clCreateCommandBufferKHR(cl_uint queueCount, const cl_command_queue* queues,
                                             const cl_properties* properties, cl_int* errcode);
cl_int clFinalizeCommandBufferKHR(CommandBufferHandle handle);
cl_int clRetainCommandBufferKHR(CommandBufferHandle handle);
cl_int clReleaseCommandBufferKHR(CommandBufferHandle handle);
cl_int clEnqueueCommandBufferKHR(cl_uint queueCount, cl_command_queue* queues, CommandBufferHandle handle,
                                 cl_uint waitCount, const cl_event* waitList, cl_event* event);
cl_int clGetCommandBufferInfoKHR(CommandBufferHandle handle, cl_uint name, size_t size, void* value,
                                 size_t* sizeOut);
cl_int clCommandNDRangeKernelKHR(CommandBufferHandle handle, cl_command_queue queue,
                                 const cl_properties* properties, cl_kernel kernel, cl_uint dimensions,
                                 const size_t* offset, const size_t* globalSize, const size_t* localSize,
                                 cl_uint waitCount, const SyncPoint* waitList, SyncPoint* pointOut,
                                 MutableHandle* mutableOut);
cl_int clUpdateMutableCommandsKHR(CommandBufferHandle handle, cl_uint count, const cl_uint* types,
                                  const void** changes);
cl_int clGetMutableCommandInfoKHR(MutableHandle handle, cl_uint name, size_t size, void* value,
                                  size_t* sizeOut);

} // namespace weft::khr
