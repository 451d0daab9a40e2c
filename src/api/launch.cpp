// The commands that run kernels.
#include "api/extensions.h"
#include "api/recordable.h"
#include "runtime/objects/launch_rules.h"

namespace weft {
namespace {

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
  require(hasAllArguments(kernel), CL_INVALID_KERNEL_ARGS);
  if (std::ranges::min(range.globalSize) == 0) return command.enqueue(type);

  settleLocalSize(range, localSize, kernel, device);
  withCauseReported(kernel.context(), [&] { checkLocalMemory(kernel, device); });
  command.useAddresses(kernel.addresses());
  if (command.context().deviceMemory()) useArguments(command, kernel);
  for (const Ref<Buffer>& buffer : kernel.addressedBuffers())
    command.hold(*buffer, buffer->flags() & CL_MEM_READ_ONLY ? Access::Read : Access::ReadWrite);
  if (isCapturing() && !command.isRecording())
    if (std::optional<CaptureCalls> calls =
            captureLaunch(kernel, device, range, localSize || kernel.info().requiredLocalSize[0] != 0))
      return command.enqueueCaptured(type, target, kernel, range, *calls);
  command.enqueueLaunch(type, target, kernel, range);
}

} // namespace

void launchKernel(const Command& command, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                  const size_t* globalSize, const size_t* localSize) {
  auto& kernel = checked<Kernel>(handle);
  launch(command, CL_COMMAND_NDRANGE_KERNEL, kernel, checkedRange(dimensions, offset, globalSize), localSize);
}

cl_int suggestLocalSize(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                        const size_t* globalSize, size_t* localSize) {
  return guard([&] {
    Command command(queue, 0, nullptr, nullptr);
    auto& kernel = checked<Kernel>(handle);
    command.checkContext(kernel.context());
    NdRange range = checkedRange(dimensions, offset, globalSize);
    require(std::ranges::min(range.globalSize) != 0, CL_INVALID_GLOBAL_WORK_SIZE);
    require(localSize != nullptr, CL_INVALID_VALUE);
    require(hasAllArguments(kernel), CL_INVALID_KERNEL_ARGS);
    settleLocalSize(range, nullptr, kernel, command.device());
    std::copy_n(range.localSize.begin(), dimensions, localSize);
  });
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
