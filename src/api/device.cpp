#include "abi/features.h"
#include "abi/printf.h"
#include "api/extensions.h"
#include "api/platform.h"
#include "base/hash.h"
#include "runtime/build/compiler.h"
#include "runtime/memory/pipe.h"
#include "runtime/objects/command_buffer.h"
#include "runtime/objects/queue.h"

namespace weft {
namespace {

constexpr cl_device_fp_config ieeeArithmetic = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                               CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

constexpr cl_device_atomic_capabilities atomicOrdersAndScopes =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE;

// cl_ext_float_atomics, which Debian 12's headers lack:
// CL_DEVICE_{SINGLE,DOUBLE,HALF}_FP_ATOMIC_CAPABILITIES_EXT.
constexpr cl_device_info floatAtomicsQuery = 0x4231;
constexpr cl_device_info doubleAtomicsQuery = 0x4232;
constexpr cl_device_info halfAtomicsQuery = 0x4233;
/// Loads and stores, addition, and minimum and maximum: for global memory, and from bit 16 for local memory.
constexpr cl_bitfield allFloatAtomics = 0b111 | 0b111 << 16;

/// CL_DEVICE_CORE_TEMPERATURE_INTELFPGA.
constexpr cl_device_info coreTemperatureQuery = 0x40F3;

// cl_intel_fpga_host_pipe: CL_DEVICE_MAX_HOST_{READ,WRITE}_PIPES_INTEL.
constexpr cl_device_info hostReadPipesQuery = 0x4211;
constexpr cl_device_info hostWritePipesQuery = 0x4212;

// CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, and its three scopes.
constexpr cl_device_info clockQuery = 0x1076;
constexpr cl_bitfield allClockScopes = 0b111;

constexpr cl_uint mostPipeArguments = 64;

/// For three mixtures of signs, and then for the forms that saturate, which take more instructions.
std::array<cl_bool, 6> dotProductInstructions(const Device& device) {
  cl_bool has = device.description().hasDotProduct;
  return {has, has, has, CL_FALSE, CL_FALSE, CL_FALSE};
}

std::vector<size_t> subGroupSizes(const Device& device) {
  if (size_t warp = device.capabilities().warpSize) return {warp};
  std::vector<size_t> sizes;
  for (size_t size = 1; size <= abi::maxLanes; size *= 2) sizes.push_back(size);
  return sizes;
}

/// Some clients have code only for widths of 1, 4, 8 and 16.
cl_uint nativeWidth(const Device& device, cl_uint elementBytes) {
  cl_uint lanes = std::min(device.description().vectorBytes / elementBytes, 16U);
  return lanes < 4 ? 1 : lanes;
}

cl_device_unified_shared_memory_capabilities_intel unifiedMemoryCapabilities(const Device& device,
                                                                             cl_device_info kind) {
  constexpr cl_bitfield access = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
  constexpr cl_bitfield atomic = CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
  constexpr cl_bitfield concurrent = CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL;
  if (device.capabilities().sharesHostMemory)
    return access | atomic | concurrent | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
  switch (kind) {
  case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL: return access | concurrent;
  case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: return access | atomic;
  case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: return 0;
  default: return access | atomic | (device.description().sharesPagesOnDemand ? concurrent : 0);
  }
}

// Types such as `cl_bool` and `cl_uint` are one to the compiler, but each case names its own.
// NOLINTBEGIN(bugprone-branch-clone)

void queryDevice(const Device& device, cl_device_info name, InfoWriter out) {
  const DeviceLimits& limits = device.limits();
  const Capabilities& can = device.capabilities();
  bool images = can.language.images;
  bool pipes = can.language.pipes;
  bool enqueues = can.language.deviceEnqueue;
  auto onlyIf = []<class T>(bool condition, T value) { return condition ? value : T{}; };
  cl_device_atomic_capabilities atomics =
      atomicOrdersAndScopes | onlyIf(can.language.systemAtomics, CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
  switch (name) {
  // Identity.
  case CL_DEVICE_TYPE: return out.write<cl_device_type>(device.type());
  case CL_DEVICE_NAME: return out.writeString(device.description().name);
  case CL_DEVICE_VENDOR: return out.writeString(device.description().vendor);
  case CL_DEVICE_VENDOR_ID: return out.write<cl_uint>(device.description().vendorId);
  case CL_DEVICE_PLATFORM: return out.write<cl_platform_id>(platform());
  case CL_DEVICE_PROFILE: return out.writeString("FULL_PROFILE");
  case CL_DEVICE_VERSION: return out.writeString(openClVersion());
  case CL_DEVICE_NUMERIC_VERSION: return out.write<cl_version>(numericVersion());
  case CL_DRIVER_VERSION: return out.writeString(driverVersion());
  // The form is prescribed; the date says that no run of the suite has been submitted.
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return out.writeString("v0000-01-01-00");
  case CL_DEVICE_EXTENSIONS: return out.writeString(extensionNames(&device));
  case CL_DEVICE_EXTENSIONS_WITH_VERSION: return out.writeArray<cl_name_version>(extensions(&device));
  case CL_DEVICE_UUID_KHR: return out.writeArray<cl_uchar>(device.description().uuid);
  case CL_DRIVER_UUID_KHR: return out.writeArray<cl_uchar>(hashOf(driverVersion()).bytes());
  // Only Windows has these.
  case CL_DEVICE_LUID_VALID_KHR: return out.write<cl_bool>(CL_FALSE);
  case CL_DEVICE_LUID_KHR: return out.write<cl_ulong>(0);
  case CL_DEVICE_NODE_MASK_KHR: return out.write<cl_uint>(0);
  case CL_DEVICE_AVAILABLE: return out.write<cl_bool>(CL_TRUE);
  case CL_DEVICE_REFERENCE_COUNT:
  case CL_DEVICE_PARENT_DEVICE:
  case CL_DEVICE_PARTITION_TYPE:
  case CL_DEVICE_PARTITION_PROPERTIES:
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return queryPartitioning(device, name, out);

  // The language.
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE: return out.write<cl_bool>(compilerIsAvailable());
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return out.write<cl_bool>(CL_TRUE);
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return out.write<cl_device_fp_config>(ieeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  case CL_DEVICE_HALF_FP_CONFIG:
  case CL_DEVICE_DOUBLE_FP_CONFIG: return out.write<cl_device_fp_config>(ieeeArithmetic);
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return out.write<cl_device_atomic_capabilities>(atomics);
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    return out.write<cl_device_atomic_capabilities>(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
  case halfAtomicsQuery:
  case floatAtomicsQuery:
  case doubleAtomicsQuery: return out.write<cl_bitfield>(allFloatAtomics);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
    return out.write<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                                  CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
    return out.writeArray<cl_bool>(dotProductInstructions(device));
  case clockQuery: return out.write<cl_bitfield>(allClockScopes);
  case CL_DEVICE_BUILT_IN_KERNELS: return out.writeString("");
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return out.writeArray<cl_name_version>({});
  case CL_DEVICE_PRINTF_BUFFER_SIZE: return out.write<size_t>(abi::printfBufferBytes);
  case CL_DEVICE_MAX_PARAMETER_SIZE: return out.write<size_t>(can.maxParameterBytes);

  // Execution.
  case CL_DEVICE_MAX_COMPUTE_UNITS: return out.write<cl_uint>(limits.computeUnits);
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: return out.write<cl_uint>(device.description().clockMegahertz);
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return out.write<cl_uint>(3);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return out.write<size_t>(limits.maxWorkGroupSize);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES: return out.writeArray<size_t>(limits.maxItemSizes);
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return out.write<size_t>(can.warpSize ? can.warpSize : nativeWidth(device, 4));
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return out.write<cl_bool>(CL_TRUE);
  case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return out.writeArray<size_t>(subGroupSizes(device));
  // In scalar code each work-item is a sub-group.
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    return out.write<cl_uint>(limits.maxWorkGroupSize / std::max(can.warpSize, 1U));
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    return out.write<cl_bool>(can.language.independentSubGroups);
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    return out.write<cl_device_exec_capabilities>(CL_EXEC_KERNEL |
                                                  onlyIf(can.runsNativeKernels, CL_EXEC_NATIVE_KERNEL));
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return out.write<cl_bool>(CL_TRUE);
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return out.write<cl_command_queue_properties>(Queue::supportedFlags);
  case khr::capabilitiesQuery:
    return out.write<cl_bitfield>(khr::printfCapability | khr::simultaneousUseCapability |
                                  onlyIf(enqueues, khr::deviceEnqueueCapability));
  case khr::mutableFieldsQuery: return out.write<cl_bitfield>(khr::allFields);
  case khr::supportedQueuePropertiesQuery:
    return out.write<cl_command_queue_properties>(CommandBuffer::supportedQueueFlags(device));
  case khr::requiredQueuePropertiesQuery: return out.write<cl_command_queue_properties>(0);
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return out.write<size_t>(timerResolution());
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return out.write<cl_bool>(CL_TRUE);

  // Queues on the device. Only memory limits them and their events.
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    return out.write<cl_bitfield>(
        onlyIf(enqueues, CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT));
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    return out.write<cl_bitfield>(onlyIf(enqueues, Queue::supportedFlags));
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    return out.write<cl_uint>(onlyIf(enqueues, Queue::preferredDeviceBytes));
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    return out.write<cl_uint>(onlyIf(enqueues, Queue::mostDeviceBytes));
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES: return out.write<cl_uint>(onlyIf(enqueues, 64));
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return out.write<cl_uint>(onlyIf(enqueues, 1 << 16));

  // Scalar source is preferred, since the compiler fills the lanes with work-items.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
  // Programs such as hashcat choose their source's width by these.
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: return out.write<cl_uint>(1);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return out.write<cl_uint>(nativeWidth(device, 4));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return out.write<cl_uint>(nativeWidth(device, 8));

  // Images.
  case CL_DEVICE_IMAGE_SUPPORT: return out.write<cl_bool>(images);
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return out.write<cl_uint>(onlyIf(images, 128));
  case CL_DEVICE_MAX_SAMPLERS: return out.write<cl_uint>(onlyIf(images, 32));
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return out.write<cl_uint>(onlyIf(images, 1));
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return out.write<size_t>(limits.images.planeSide);
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH: return out.write<size_t>(limits.images.volumeSide);
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return out.write<size_t>(limits.images.bufferTexels);
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return out.write<size_t>(limits.images.layers);

  // Memory.
  case CL_DEVICE_ADDRESS_BITS: return out.write<cl_uint>(64);
  case CL_DEVICE_ENDIAN_LITTLE: return out.write<cl_bool>(CL_TRUE);
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return out.write<cl_bool>(CL_FALSE);
  case CL_DEVICE_HOST_UNIFIED_MEMORY: return out.write<cl_bool>(can.sharesHostMemory);
  case CL_DEVICE_GLOBAL_MEM_SIZE: return out.write<cl_ulong>(limits.globalMemoryBytes);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return out.write<cl_ulong>(limits.maxAllocationBytes);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return out.write<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return out.write<cl_ulong>(device.description().cacheBytes);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return out.write<cl_uint>(device.description().cacheLineBytes);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return out.write<cl_uint>(abi::maxAlignment * 8);
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return out.write<cl_uint>(abi::maxAlignment);
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return out.write<cl_ulong>(cl_ulong{1} << 20);
  case CL_DEVICE_MAX_CONSTANT_ARGS: return out.write<cl_uint>(64);
  case CL_DEVICE_LOCAL_MEM_TYPE:
    return out.write<cl_device_local_mem_type>(device.description().localMemoryType);
  case CL_DEVICE_LOCAL_MEM_SIZE: return out.write<cl_ulong>(limits.localMemoryBytes);
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE: return out.write<size_t>(size_t{64} << 20);
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return out.write<size_t>(size_t{64} << 20);
  case CL_DEVICE_PIPE_SUPPORT: return out.write<cl_bool>(pipes);
  case CL_DEVICE_MAX_PIPE_ARGS: return out.write<cl_uint>(onlyIf(pipes, mostPipeArguments));
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return out.write<cl_uint>(onlyIf(pipes, 1024));
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return out.write<cl_uint>(onlyIf(pipes, Pipe::maxPacketBytes));
  case CL_DEVICE_SVM_CAPABILITIES:
    return out.write<cl_device_svm_capabilities>(
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
        onlyIf(can.sharesHostMemory,
               CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS));
  case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
    return out.write<cl_bitfield>(unifiedMemoryCapabilities(device, name));
  // Zero stands for the type's natural alignment.
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return out.write<cl_uint>(0);
  case coreTemperatureQuery: require(can.imitatesBoard, CL_INVALID_VALUE); return out.write<cl_int>(0);
  case hostReadPipesQuery:
  case hostWritePipesQuery:
    require(can.imitatesBoard, CL_INVALID_VALUE);
    return out.write<cl_uint>(mostPipeArguments);
  default:
    if (std::optional<cl_uint> own = device.ownQuery(name)) return out.write<cl_uint>(*own);
    return require(queryLanguages(device, name, out), CL_INVALID_VALUE);
  }
}

// NOLINTEND(bugprone-branch-clone)

} // namespace
} // namespace weft

using namespace weft;

cl_int CL_API_CALL clGetDeviceIDs(cl_platform_id handle, cl_device_type type, cl_uint capacity,
                                  cl_device_id* devices, cl_uint* count) {
  return guard([&] {
    checkPlatform(handle);
    require(devices ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
    if (count) *count = 0;
    std::vector<Device*> found = devicesOfType(type);
    if (devices) std::copy_n(found.begin(), std::min<size_t>(capacity, found.size()), devices);
    if (count) *count = found.size();
  });
}

cl_int CL_API_CALL clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                                   size_t* sizeOut) {
  return guard([&] { queryDevice(checked<Device>(device), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return guard([&] {
    checkHandle(device);
    require(hostTime != nullptr, CL_INVALID_VALUE);
    *hostTime = monotonicTime();
  });
}

cl_int CL_API_CALL clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return guard([&] {
    checkHandle(device);
    require(deviceTime && hostTime, CL_INVALID_VALUE);
    *deviceTime = *hostTime = monotonicTime();
  });
}
