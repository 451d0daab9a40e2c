#include "api/command.h"

namespace weft {
namespace {

constexpr cl_command_queue_properties deviceQueueFlags = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

cl_command_queue_properties flagsIn(const std::vector<cl_queue_properties>& properties,
                                    const Device& device) {
  checkPropertyNames(properties, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}, CL_INVALID_VALUE);
  cl_command_queue_properties flags = propertyIn(properties, CL_QUEUE_PROPERTIES).value_or(0);
  std::optional size = propertyIn(properties, CL_QUEUE_SIZE);
  require(!(flags & ~(Queue::supportedFlags | deviceQueueFlags)), CL_INVALID_VALUE);
  if (flags & CL_QUEUE_ON_DEVICE) {
    require(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_INVALID_VALUE);
    require(device.capabilities().language.deviceEnqueue, CL_INVALID_QUEUE_PROPERTIES);
    require(size.value_or(0) <= Queue::mostDeviceBytes, CL_INVALID_VALUE);
  } else {
    require(!size && !(flags & CL_QUEUE_ON_DEVICE_DEFAULT), CL_INVALID_VALUE);
  }
  return flags;
}

Device& deviceOf(const Context& context, cl_device_id handle) {
  auto& device = checked<Device>(handle);
  require(context.has(device), CL_INVALID_DEVICE);
  return device;
}

void queryQueue(const Queue& queue, cl_command_queue_info name, InfoWriter out) {
  switch (name) {
  case CL_QUEUE_CONTEXT: return out.write<cl_context>(&queue.context());
  case CL_QUEUE_DEVICE: return out.write<cl_device_id>(&queue.device());
  case CL_QUEUE_REFERENCE_COUNT: return out.write<cl_uint>(queue.referenceCount());
  case CL_QUEUE_PROPERTIES: return out.write<cl_command_queue_properties>(queue.flags());
  case CL_QUEUE_PROPERTIES_ARRAY: return out.writeArray<cl_queue_properties>(queue.properties());
  case CL_QUEUE_DEVICE_DEFAULT:
    return out.write<cl_command_queue>(queue.context().defaultQueues().find(queue.device()).get());
  case CL_QUEUE_SIZE:
    require(queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE);
    return out.write<cl_uint>(
        propertyIn(queue.properties(), CL_QUEUE_SIZE).value_or(Queue::preferredDeviceBytes));
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_command_queue CL_API_CALL clCreateCommandQueue(cl_context contextHandle, cl_device_id deviceHandle,
                                                  cl_command_queue_properties flags, cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(contextHandle);
    Device& device = deviceOf(context, deviceHandle);
    require(!(flags & ~Queue::supportedFlags), CL_INVALID_VALUE);
    return toHandle(makeRef<Queue>(context, device, flags, std::vector<cl_queue_properties>()));
  });
}

cl_command_queue CL_API_CALL clCreateCommandQueueWithProperties(cl_context contextHandle,
                                                                cl_device_id deviceHandle,
                                                                const cl_queue_properties* list,
                                                                cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(contextHandle);
    Device& device = deviceOf(context, deviceHandle);
    std::vector<cl_queue_properties> properties = copyProperties(list, CL_INVALID_VALUE);
    cl_command_queue_properties flags = flagsIn(properties, device);
    auto make = [&] { return makeRef<Queue>(context, device, flags, properties); };
    return flags & CL_QUEUE_ON_DEVICE_DEFAULT ? context.defaultQueues().retainOrMake(device, make)
                                              : toHandle(make());
  });
}

cl_int CL_API_CALL clSetDefaultDeviceCommandQueue(cl_context contextHandle, cl_device_id deviceHandle,
                                                  cl_command_queue handle) {
  return guard([&] {
    auto& context = checked<Context>(contextHandle);
    Device& device = deviceOf(context, deviceHandle);
    require(device.capabilities().language.deviceEnqueue, CL_INVALID_OPERATION);
    auto& queue = checked<Queue>(handle);
    require(queue.isOnDevice() && &queue.context() == &context && &queue.device() == &device,
            CL_INVALID_COMMAND_QUEUE);
    context.defaultQueues().replaceWith(queue);
  });
}

cl_int CL_API_CALL clRetainCommandQueue(cl_command_queue queue) { return retainHandle<Queue>(queue); }

cl_int CL_API_CALL clReleaseCommandQueue(cl_command_queue handle) {
  return guard([&] {
    auto& queue = checked<Queue>(handle);
    queue.device().flushQueue(queue);
    require(queue.release(), CL_INVALID_COMMAND_QUEUE);
  });
}

cl_int CL_API_CALL clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t size,
                                         void* value, size_t* sizeOut) {
  return guard([&] { queryQueue(checked<Queue>(queue), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clFlush(cl_command_queue handle) {
  return guard([&] {
    Queue& queue = checkedHostQueue(handle);
    queue.device().flushQueue(queue);
  });
}

cl_int CL_API_CALL clFinish(cl_command_queue queue) {
  return guard([&] {
    Ref held(&checkedHostQueue(queue));
    held->finish();
    cl_int fault = held->takeFault();
    // This call has no wait list to blame.
    require(fault != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_OUT_OF_RESOURCES);
    require(fault == CL_SUCCESS, fault);
  });
}

cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                               const cl_event* waitList, cl_event* event) {
  return guard([&] { Command(queue, waitCount, waitList, event).enqueue(CL_COMMAND_MARKER); });
}

cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                                const cl_event* waitList, cl_event* event) {
  return guard([&] { Command(queue, waitCount, waitList, event).enqueue(CL_COMMAND_BARRIER); });
}

cl_int CL_API_CALL clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return guard([&] {
    Command command(queue, 0, nullptr, event);
    require(event != nullptr, CL_INVALID_VALUE);
    command.enqueue(CL_COMMAND_MARKER);
  });
}

cl_int CL_API_CALL clEnqueueBarrier(cl_command_queue queue) {
  return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

cl_int CL_API_CALL clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return guard([&] {
    checkHandle(queue);
    require(count != 0 && events, CL_INVALID_VALUE);
    for (cl_event event : std::span(events, count)) checkHandle(event);
    Command(queue, count, events, nullptr).enqueue(CL_COMMAND_BARRIER);
  });
}
