// The commands that run kernels.
#include "api/recordable.h"
#include "base/limits.h"
#include "runtime/objects/kernel.h"

namespace weft {
namespace {

/// Leaves the local size open. Without `sizes` the range is empty.
NdRange checkedRange(cl_uint dimensions, const size_t* offsets, const size_t* sizes) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  NdRange range;
  range.dimensions = dimensions;
  uint64_t items = 1;
  for (cl_uint i = 0; i < dimensions; ++i) {
    range.globalSize[i] = sizes ? sizes[i] : 0;
    range.offset[i] = offsets ? offsets[i] : 0;
    require(!__builtin_mul_overflow(items, range.globalSize[i], &items), CL_INVALID_GLOBAL_WORK_SIZE);
    require(range.offset[i] <= SIZE_MAX - range.globalSize[i], CL_INVALID_GLOBAL_OFFSET);
  }
  return range;
}

void checkLocalSize(const NdRange& range, const image::KernelCode& code, const Device& device) {
  const Extent& size = range.localSize;
  for (size_t i = 0; i < 3; ++i)
    require(size[i] <= device.limits().maxItemSizes[i], CL_INVALID_WORK_ITEM_SIZE);
  uint64_t items = itemCount(size);
  require(items != 0 && items <= code.maxWorkGroupSize, CL_INVALID_WORK_GROUP_SIZE);
}

void checkLocalMemory(const Kernel& kernel, const Device& device) {
  cl_ulong bytes = kernel.localBytes(device);
  cl_ulong most = device.limits().localMemoryBytes;
  if (bytes <= most) return;
  const char* variable = device.capabilities().localMemoryVariable;
  throw Error(CL_OUT_OF_RESOURCES, "kernel '" + kernel.info().name + "' has " + std::to_string(bytes) +
                                       " bytes of local memory, which exceeds the device's " +
                                       std::to_string(most) +
                                       (variable ? std::string(" (") + variable + ')' : ""));
}

void useArguments(const Command& command, const Kernel& kernel) {
  for (size_t i = 0; i < kernel.arguments().size(); ++i) {
    Buffer* buffer = kernel.arguments()[i].buffer;
    if (!buffer) continue;
    // `const` is no promise, since it can be cast away.
    const image::KernelArgument& argument = kernel.info().arguments[i];
    bool onlyReads =
        buffer->flags() & CL_MEM_READ_ONLY || argument.kind == image::ArgumentKind::Constant ||
        (argument.kind == image::ArgumentKind::Image && argument.access == image::AccessQualifier::ReadOnly);
    command.use(*buffer, onlyReads ? Access::Read : Access::ReadWrite);
  }
}

void launch(const Command& command, cl_command_type type, const Kernel& kernel, NdRange range,
            const size_t* localSize) {
  command.checkContext(kernel.context());
  Device& device = command.device();
  DeviceKernel& target = kernel.on(device);
  require(std::ranges::all_of(kernel.arguments(), &Kernel::Argument::isSet), CL_INVALID_KERNEL_ARGS);
  if (std::ranges::min(range.globalSize) == 0) return command.enqueue(type);

  const auto& required = kernel.info().requiredLocalSize;
  if (localSize) {
    std::copy_n(localSize, range.dimensions, range.localSize.begin());
    require(required[0] == 0 || std::ranges::equal(required, range.localSize), CL_INVALID_WORK_GROUP_SIZE);
  } else if (required[0] != 0) {
    std::ranges::copy(required, range.localSize.begin());
  } else {
    range.localSize = target.chooseLocalSize(device, kernel, range);
  }
  checkLocalSize(range, target.code(), device);
  require(kernel.info().allowsNonUniformGroups || range.isUniform(), CL_INVALID_WORK_GROUP_SIZE);
  withCauseReported(kernel.context(), [&] { checkLocalMemory(kernel, device); });
  command.useAddresses(kernel.addresses());
  if (command.context().deviceMemory()) useArguments(command, kernel);
  if (isCapturing() && !command.isRecording())
    if (std::optional<CaptureCalls> calls =
            captureLaunch(kernel, device, range, localSize || required[0] != 0))
      return command.enqueueCaptured(type, target, kernel, range, *calls);
  command.enqueueLaunch(type, target, kernel, range);
}

} // namespace

void launchKernel(const Command& command, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                  const size_t* globalSize, const size_t* localSize) {
  auto& kernel = checked<Kernel>(handle);
  launch(command, CL_COMMAND_NDRANGE_KERNEL, kernel, checkedRange(dimensions, offset, globalSize), localSize);
}

} // namespace weft

using namespace weft;

cl_int CL_API_CALL clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                          const size_t* offset, const size_t* globalSize,
                                          const size_t* localSize, cl_uint waitCount,
                                          const cl_event* waitList, cl_event* event) {
  return guard([&] {
    launchKernel(Command(queue, waitCount, waitList, event), handle, dimensions, offset, globalSize,
                 localSize);
  });
}

cl_int CL_API_CALL clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* function)(void*),
                                         void* given, size_t size, cl_uint bufferCount, const cl_mem* handles,
                                         const void** places, cl_uint waitCount, const cl_event* waitList,
                                         cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    require(command.device().capabilities().runsNativeKernels, CL_INVALID_OPERATION);
    require(function && (given == nullptr) == (size == 0), CL_INVALID_VALUE);
    checkedList(bufferCount, handles);
    auto* first = static_cast<std::byte*>(given);
    std::vector<std::byte> arguments(first, first + size);
    std::vector<Ref<Buffer>> buffers;
    for (const void* place : checkedList(bufferCount, places)) {
      size_t offset = reinterpret_cast<uintptr_t>(place) - reinterpret_cast<uintptr_t>(given);
      require(offset < size && size - offset >= sizeof(void*), CL_INVALID_VALUE);
      cl_mem handle = handles[buffers.size()];
      const Ref<Buffer>& buffer = buffers.emplace_back(handle ? &command.checkedBuffer(handle) : nullptr);
      if (buffer) command.use(*buffer, Access::ReadWrite);
      auto address = reinterpret_cast<uintptr_t>(buffer ? buffer->data() : nullptr);
      std::memcpy(&arguments[offset], &address, sizeof address);
    }
    auto call = [function, arguments = std::move(arguments), buffers = std::move(buffers)]() mutable {
      function(arguments.empty() ? nullptr : arguments.data());
    };
    command.enqueue(CL_COMMAND_NATIVE_KERNEL, command.device().prepareCall(std::move(call)));
  });
}

cl_int CL_API_CALL clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                                 const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    const size_t one = 1;
    launch(command, CL_COMMAND_TASK, checked<Kernel>(kernel), {}, &one);
  });
}
