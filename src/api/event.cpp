#include "api/entry.h"
#include "runtime/objects/device.h"
#include "runtime/objects/queue.h"

namespace weft {
namespace {

/// For an application that polls, or has set a callback, and so is not going to wait.
void hurry(const Event& event) {
  if (event.queue() && event.status() > CL_RUNNING) event.queue()->device().flush();
}

void queryEvent(const Event& event, cl_event_info name, InfoWriter out) {
  switch (name) {
  case CL_EVENT_COMMAND_QUEUE: return out.write<cl_command_queue>(event.queue());
  case CL_EVENT_CONTEXT: return out.write<cl_context>(&event.context());
  case CL_EVENT_COMMAND_TYPE: return out.write<cl_command_type>(event.type());
  case CL_EVENT_COMMAND_EXECUTION_STATUS: hurry(event); return out.write<cl_int>(event.status());
  case CL_EVENT_REFERENCE_COUNT: return out.write<cl_uint>(event.referenceCount());
  default: throw Error(CL_INVALID_VALUE);
  }
}

cl_int stageOf(cl_profiling_info name) {
  switch (name) {
  case CL_PROFILING_COMMAND_QUEUED: return CL_QUEUED;
  case CL_PROFILING_COMMAND_SUBMIT: return CL_SUBMITTED;
  case CL_PROFILING_COMMAND_START: return CL_RUNNING;
  case CL_PROFILING_COMMAND_END:
  case CL_PROFILING_COMMAND_COMPLETE: return CL_COMPLETE;
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_event CL_API_CALL clCreateUserEvent(cl_context context, cl_int* errcode) {
  return createGuard(errcode, [&] { return toHandle(makeRef<Event>(checked<Context>(context))); });
}

cl_int CL_API_CALL clSetUserEventStatus(cl_event handle, cl_int status) {
  return guard([&] {
    auto& event = checked<Event>(handle);
    require(event.type() == CL_COMMAND_USER, CL_INVALID_EVENT);
    require(status <= CL_COMPLETE, CL_INVALID_VALUE);
    require(event.setUserStatus(status), CL_INVALID_OPERATION);
  });
}

cl_int CL_API_CALL clWaitForEvents(cl_uint count, const cl_event* list) {
  return guard([&] {
    require(count != 0 && list, CL_INVALID_VALUE);
    std::span events(list, count);
    for (cl_event event : events)
      require(&checked<Event>(event).context() == &checked<Event>(events[0]).context(), CL_INVALID_CONTEXT);
    bool failed = false;
    bool followsFault = false;
    for (cl_event handle : events) {
      Ref event(&checked<Event>(handle));
      failed |= event->wait() < 0;
      followsFault |= event->queue() && event->queue()->hearFaultUpTo(*event);
    }
    require(!failed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    require(!followsFault, CL_OUT_OF_RESOURCES);
  });
}

cl_int CL_API_CALL clSetEventCallback(cl_event handle, cl_int trigger, Event::Callback callback,
                                      void* userData) {
  return guard([&] {
    Ref event(&checked<Event>(handle));
    require(callback && trigger >= CL_COMPLETE && trigger <= CL_SUBMITTED, CL_INVALID_VALUE);
    event->addCallback(trigger, callback, userData);
    hurry(*event);
  });
}

cl_int CL_API_CALL clRetainEvent(cl_event event) { return retainHandle<Event>(event); }

cl_int CL_API_CALL clReleaseEvent(cl_event event) { return releaseHandle<Event>(event); }

cl_int CL_API_CALL clGetEventInfo(cl_event event, cl_event_info name, size_t size, void* value,
                                  size_t* sizeOut) {
  return guard([&] { queryEvent(checked<Event>(event), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t size, void* value,
                                           size_t* sizeOut) {
  return guard([&] {
    auto& event = checked<Event>(handle);
    cl_int stage = stageOf(name);
    require(event.isProfiled() && event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
    InfoWriter(size, value, sizeOut)
        .write<cl_ulong>(name == CL_PROFILING_COMMAND_END ? event.ownEndTime() : event.timeOf(stage));
  });
}
