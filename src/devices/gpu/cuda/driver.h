// The part of NVIDIA's driver API that Weft uses, declared here so that building needs no CUDA toolkit.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <cstdint>

namespace weft::cuda {

using Result = int;
constexpr Result success = 0;
constexpr Result invalidValue = 1;
constexpr Result notReady = 600;

using Address = uint64_t;
using ContextHandle = struct ContextTag*;
using ModuleHandle = struct ModuleTag*;
using FunctionHandle = struct FunctionTag*;
using StreamHandle = struct StreamTag*;
using EventHandle = struct EventTag*;

// NOLINTBEGIN(performance-enum-size): the driver takes `int`s.
enum class DeviceAttribute : int {
  MaxBlockDepth = 4,
  MaxGridWidth = 5,
  MaxGridHeight = 6,
  MaxGridDepth = 7,
  SharedBytes = 8,
  Kilohertz = 13,
  Multiprocessors = 16,
  CacheBytes = 38,
  ThreadsPerMultiprocessor = 39,
  MajorVersion = 75,
  MinorVersion = 76,
  ConcurrentManagedAccess = 89,
  SharedBytesOnRequest = 97,
};
enum class FunctionAttribute : int {
  MaxThreads = 0,
  PrivateBytes = 3,
  Registers = 4,
  MaxDynamicSharedBytes = 8
};
enum class JitOption : int { ErrorLog = 5, ErrorLogBytes = 6 };
enum class MemoryType : int { Host = 1, Device = 2 };
// NOLINTEND(performance-enum-size)

constexpr unsigned nonBlockingStream = 1;
constexpr unsigned untimedEvent = 2;
constexpr unsigned attachGlobally = 1;
constexpr unsigned pinForAllContexts = 1;
constexpr unsigned mapForDevices = 2;
/// In the place of a device's number.
constexpr int theHost = -1;

/// CUDA_MEMCPY3D.
struct BoxCopy {
  struct End {
    size_t x = 0, y = 0, z = 0, level = 0;
    MemoryType type = MemoryType::Host;
    const void* host = nullptr;
    Address device = 0;
    void* array = nullptr;
    void* reserved = nullptr;
    size_t rowPitch = 0, rowsPerSlice = 0;
  };
  End source;
  End target;
  size_t bytes, rows, slices;
};

// clang-format off
#define WEFT_CUDA_FUNCTIONS(F)                                                                               \
  F(init, cuInit, unsigned)                                                                                  \
  F(version, cuDriverGetVersion, int*)                                                                       \
  F(errorName, cuGetErrorName, Result, const char**)                                                         \
  F(errorText, cuGetErrorString, Result, const char**)                                                       \
  F(deviceCount, cuDeviceGetCount, int*)                                                                     \
  F(device, cuDeviceGet, int*, int)                                                                          \
  F(deviceName, cuDeviceGetName, char*, int, int)                                                            \
  F(deviceBytes, cuDeviceTotalMem_v2, size_t*, int)                                                          \
  F(deviceAttribute, cuDeviceGetAttribute, int*, DeviceAttribute, int)                                       \
  F(retainContext, cuDevicePrimaryCtxRetain, ContextHandle*, int)                                            \
  F(pushContext, cuCtxPushCurrent_v2, ContextHandle)                                                         \
  F(popContext, cuCtxPopCurrent_v2, ContextHandle*)                                                          \
  F(allocate, cuMemAlloc_v2, Address*, size_t)                                                               \
  F(allocateManaged, cuMemAllocManaged, Address*, size_t, unsigned)                                          \
  F(free, cuMemFree_v2, Address)                                                                             \
  F(allocatePinned, cuMemHostAlloc, void**, size_t, unsigned)                                                \
  F(freePinned, cuMemFreeHost, void*)                                                                        \
  F(prefetch, cuMemPrefetchAsync, Address, size_t, int, StreamHandle)                                        \
  F(pin, cuMemHostRegister_v2, void*, size_t, unsigned)                                                      \
  F(unpin, cuMemHostUnregister, void*)                                                                       \
  F(copy, cuMemcpyAsync, Address, Address, size_t, StreamHandle)                                             \
  F(copyBox, cuMemcpy3DAsync_v2, const BoxCopy*, StreamHandle)                                               \
  F(fillBytes, cuMemsetD8Async, Address, uint8_t, size_t, StreamHandle)                                      \
  F(fillShorts, cuMemsetD16Async, Address, uint16_t, size_t, StreamHandle)                                   \
  F(fillWords, cuMemsetD32Async, Address, uint32_t, size_t, StreamHandle)                                    \
  F(loadModule, cuModuleLoadDataEx, ModuleHandle*, const void*, unsigned, JitOption*, void**)                \
  F(unloadModule, cuModuleUnload, ModuleHandle)                                                              \
  F(function, cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)                               \
  F(variable, cuModuleGetGlobal_v2, Address*, size_t*, ModuleHandle, const char*)                            \
  F(functionAttribute, cuFuncGetAttribute, int*, FunctionAttribute, FunctionHandle)                          \
  F(setFunctionAttribute, cuFuncSetAttribute, FunctionHandle, FunctionAttribute, int)                        \
  F(bestBlockSize, cuOccupancyMaxPotentialBlockSize, int*, int*, FunctionHandle, void*, size_t, int)         \
  F(residentBlocks, cuOccupancyMaxActiveBlocksPerMultiprocessor, int*, FunctionHandle, int, size_t)          \
  F(launch, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, StreamHandle, void**, void**)                                                                  \
  F(createStream, cuStreamCreate, StreamHandle*, unsigned)                                                   \
  F(destroyStream, cuStreamDestroy_v2, StreamHandle)                                                         \
  F(awaitStream, cuStreamSynchronize, StreamHandle)                                                          \
  F(createEvent, cuEventCreate, EventHandle*, unsigned)                                                      \
  F(destroyEvent, cuEventDestroy_v2, EventHandle)                                                            \
  F(recordEvent, cuEventRecord, EventHandle, StreamHandle)                                                   \
  F(queryEvent, cuEventQuery, EventHandle)                                                                   \
  F(millisecondsBetween, cuEventElapsedTime, float*, EventHandle, EventHandle)
// clang-format on

struct Driver {
#define WEFT_CUDA_MEMBER(member, symbol, ...) Result (*member)(__VA_ARGS__) = nullptr;
  WEFT_CUDA_FUNCTIONS(WEFT_CUDA_MEMBER)
#undef WEFT_CUDA_MEMBER
};

/// Loads and starts the driver. False if there is none that works.
bool loadDriver();
/// Requires that it has loaded.
const Driver& driver();

/// Throws an `Error` that says what failed in the driver's words, unless `result` is a success.
void check(Result result, const char* action, cl_int code = CL_OUT_OF_RESOURCES);

} // namespace weft::cuda
