// cl_khr_command_buffer.
#include "api/addresses.h"
#include "api/extensions.h"
#include "api/recordable.h"

namespace weft {

CommandBuffer& checkedRecording(khr::CommandBufferHandle handle, cl_command_queue queue, cl_uint waitCount,
                                const khr::SyncPoint* waitList) {
  auto& buffer = checked<CommandBuffer>(handle);
  require(!queue, CL_INVALID_COMMAND_QUEUE);
  require(!buffer.isFinal(), CL_INVALID_OPERATION);
  for (khr::SyncPoint point : checkedList(waitCount, waitList, khr::invalidSyncPointWaitList))
    require(buffer.has(point), khr::invalidSyncPointWaitList);
  return buffer;
}

} // namespace weft

namespace weft::khr {
namespace {

void queryCommandBuffer(const CommandBuffer& buffer, cl_uint name, InfoWriter out) {
  switch (name) {
  case queuesQuery: return out.write<cl_command_queue>(&buffer.queue());
  case queueCountQuery: return out.write<cl_uint>(1);
  case referenceCountQuery: return out.write<cl_uint>(buffer.referenceCount());
  case stateQuery:
    return out.write<cl_uint>(buffer.isExecutable() ? executableState
                              : buffer.isFinal()    ? finalisedState
                                                    : recordingState);
  case propertiesQuery: return out.writeArray<cl_properties>(buffer.properties());
  case contextQuery: return out.write<cl_context>(&buffer.queue().context());
  default: throw Error(CL_INVALID_VALUE);
  }
}

/// The entry point that records what `Body` would enqueue.
template <auto Body>
struct Recorder;

template <class... Own, void (*Body)(const Command&, Own...)>
struct Recorder<Body> {
  static cl_int record(CommandBufferHandle handle, cl_command_queue queue, const cl_properties* properties,
                       Own... own, cl_uint waitCount, const SyncPoint* waitList, SyncPoint* pointOut,
                       khr::MutableHandle* mutableHandle) {
    return guard([&] {
      CommandBuffer& buffer = checkedRecording(handle, queue, waitCount, waitList);
      require((!properties || properties[0] == 0) && !mutableHandle, CL_INVALID_VALUE);
      Step step;
      Body(Command(buffer, step), own...);
      SyncPoint point = buffer.record(std::move(step));
      if (pointOut) *pointOut = point;
    });
  }
};

template <auto Body>
ExtensionFunction recorder(std::string_view name) {
  return {name, reinterpret_cast<void*>(&Recorder<Body>::record)};
}

void barrier(const Command& command) { command.enqueue(CL_COMMAND_BARRIER); }

void copySvm(const Command& command, void* to, const void* from, size_t size) {
  copyAddresses(command, CL_COMMAND_SVM_MEMCPY, to, from, size, false);
}

void fillSvm(const Command& command, void* address, const void* pattern, size_t patternSize, size_t size) {
  fillAddresses(command, CL_COMMAND_SVM_MEMFILL, address, pattern, patternSize, size);
}

} // namespace

CommandBufferHandle clCreateCommandBufferKHR(cl_uint queueCount, const cl_command_queue* queues,
                                             const cl_properties* properties, cl_int* errcode) {
  return createGuard(errcode, [&] {
    require(queueCount == 1 && queues, CL_INVALID_VALUE);
    Queue& queue = checkedHostQueue(queues[0]);
    std::vector list = copyProperties(properties, CL_INVALID_VALUE);
    checkPropertyNames(list, {commandBufferFlags, bufferAsserts}, CL_INVALID_VALUE);
    cl_bitfield flags = propertyIn(list, commandBufferFlags).value_or(0);
    require(!(flags & ~(simultaneousUseFlag | mutableFlag)), CL_INVALID_VALUE);
    require(!(propertyIn(list, bufferAsserts).value_or(0) & ~noMoreGroupsAssert), CL_INVALID_VALUE);
    return toHandle(makeRef<CommandBuffer>(queue, std::move(list), flags & mutableFlag));
  });
}

cl_int clFinalizeCommandBufferKHR(CommandBufferHandle handle) {
  return guard([&] { checked<CommandBuffer>(handle).finalise(); });
}

cl_int clRetainCommandBufferKHR(CommandBufferHandle handle) { return retainHandle<CommandBuffer>(handle); }

cl_int clReleaseCommandBufferKHR(CommandBufferHandle handle) { return releaseHandle<CommandBuffer>(handle); }

cl_int clEnqueueCommandBufferKHR(cl_uint queueCount, cl_command_queue* queues, CommandBufferHandle handle,
                                 cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard([&] {
    auto& buffer = checked<CommandBuffer>(handle);
    require(buffer.isExecutable(), CL_INVALID_OPERATION);
    require(checkedList(queueCount, queues).size() <= 1, CL_INVALID_VALUE);
    Queue& queue = queues ? checked<Queue>(queues[0]) : buffer.queue();
    Command command(&queue, waitCount, waitList, event);
    command.checkContext(buffer.queue().context());
    require(&queue.device() == &buffer.queue().device(), CL_INVALID_DEVICE);
    require(!(queue.flags() & ~CommandBuffer::supportedQueueFlags(queue.device())), incompatibleCommandQueue);
    Ref<Event> replay =
        withCauseReported(queue.context(), [&] { return buffer.enqueue(queue, {waitList, waitCount}); });
    if (event) *event = toHandle(replay);
  });
}

cl_int clGetCommandBufferInfoKHR(CommandBufferHandle handle, cl_uint name, size_t size, void* value,
                                 size_t* sizeOut) {
  return guard([&] { queryCommandBuffer(checked<CommandBuffer>(handle), name, {size, value, sizeOut}); });
}

std::span<const ExtensionFunction> commandBufferFunctions() {
  static const std::array functions{WEFT_EXTENSION_FUNCTION(clCreateCommandBufferKHR),
                                    WEFT_EXTENSION_FUNCTION(clFinalizeCommandBufferKHR),
                                    WEFT_EXTENSION_FUNCTION(clRetainCommandBufferKHR),
                                    WEFT_EXTENSION_FUNCTION(clReleaseCommandBufferKHR),
                                    WEFT_EXTENSION_FUNCTION(clEnqueueCommandBufferKHR),
                                    WEFT_EXTENSION_FUNCTION(clGetCommandBufferInfoKHR),
                                    recorder<barrier>("clCommandBarrierWithWaitListKHR"),
                                    WEFT_EXTENSION_FUNCTION(clCommandNDRangeKernelKHR),
                                    WEFT_EXTENSION_FUNCTION(clUpdateMutableCommandsKHR),
                                    WEFT_EXTENSION_FUNCTION(clGetMutableCommandInfoKHR),
                                    recorder<copyBuffer>("clCommandCopyBufferKHR"),
                                    recorder<copyBufferRect>("clCommandCopyBufferRectKHR"),
                                    recorder<fillBuffer>("clCommandFillBufferKHR"),
                                    recorder<copyImage>("clCommandCopyImageKHR"),
                                    recorder<copyImageToBuffer>("clCommandCopyImageToBufferKHR"),
                                    recorder<copyBufferToImage>("clCommandCopyBufferToImageKHR"),
                                    recorder<fillImage>("clCommandFillImageKHR"),
                                    recorder<copySvm>("clCommandSVMMemcpyKHR"),
                                    recorder<fillSvm>("clCommandSVMMemFillKHR")};
  return functions;
}

} // namespace weft::khr
