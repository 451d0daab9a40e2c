#include "tools/weft/timing_layer.h"

#include "base/os/process.h"
#include "base/os/sync.h"
#include "base/text.h"
#include "image/profile.h"

#include <CL/cl_layer.h>

#include <cstring>
#include <deque>
#include <map>
#include <mutex>

namespace weft::tool::layer {
namespace {

using image::profile::Commands;
using image::profile::Sheet;

cl_icd_dispatch next;
cl_icd_dispatch own;

/// Times launches by their events, and so never makes the program wait.
class Ledger {
public:
  static Ledger& instance() {
    static auto* ledger = new Ledger;
    return *ledger;
  }

  const Sheet& sheetFor(Commands::Type type, const std::string& name) {
    std::lock_guard lock(mutex_);
    auto [found, isNew] = sheets_.try_emplace({type, name});
    if (isNew)
      found->second =
          write(environmentVariable(folderVariable), Commands{.type = type, .name = name}, Commands::Figures);
    return found->second;
  }

  /// Takes over a reference to the event.
  void add(const std::string& kernel, cl_event event) {
    const Sheet& sheet = sheetFor(Commands::Type::Launch, kernel);
    std::lock_guard lock(mutex_);
    pending_.emplace_back(&sheet, event);
  }

  /// Counts the oldest launches, up to one that has not ended.
  void harvest() {
    std::lock_guard lock(mutex_);
    for (; !pending_.empty(); pending_.pop_front()) {
      auto [sheet, event] = pending_.front();
      cl_int status = CL_QUEUED;
      next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
      if (status > CL_COMPLETE) return;
      cl_ulong start = 0;
      cl_ulong end = 0;
      next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
      next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
      next.clReleaseEvent(event);
      sheet->add(Commands::Count, 1);
      sheet->add(Commands::Nanoseconds, end - std::min(start, end));
    }
  }

private:
  // The platforms are loaded by now, so this comes before their own handlers.
  Ledger() {
    std::atexit([] { instance().harvest(); });
  }

  std::mutex mutex_;
  std::map<std::pair<Commands::Type, std::string>, Sheet> sheets_;
  std::deque<std::pair<const Sheet*, cl_event>> pending_;
};

std::string textOf(auto query, auto object, cl_uint name) {
  size_t size = 0;
  query(object, name, 0, nullptr, &size);
  std::string text(size, '\0');
  query(object, name, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

/// Null if the program's loader does not have it.
cl_platform_id chosenPlatform() {
  cl_uint count = 0;
  next.clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  next.clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms)
    if (textOf(next.clGetPlatformInfo, platform, CL_PLATFORM_NAME) == environmentVariable(platformVariable))
      return platform;
  return nullptr;
}

cl_device_type chosenType(cl_device_type asked) {
  return wholeNumber<cl_device_type>(environmentVariable(deviceVariable)).value_or(asked);
}

cl_int getPlatforms(cl_uint room, cl_platform_id* list, cl_uint* count) {
  if ((room == 0 && list) || (!list && !count)) return CL_INVALID_VALUE;
  cl_platform_id platform = chosenPlatform();
  if (list && platform) *list = platform;
  if (count) *count = platform ? 1 : 0;
  return platform ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int getDevices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* list,
                  cl_uint* count) {
  return next.clGetDeviceIDs(platform ? platform : chosenPlatform(), chosenType(type), room, list, count);
}

cl_context createContext(const cl_context_properties* properties, cl_device_type type,
                         void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* data,
                         cl_int* status) {
  std::array<cl_context_properties, 3> chosen{CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(chosenPlatform())};
  return next.clCreateContextFromType(properties && *properties ? properties : chosen.data(),
                                      chosenType(type), notify, data, status);
}

cl_command_queue createQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                             cl_int* status) {
  return next.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
}

cl_command_queue createQueueWithList(cl_context context, cl_device_id device,
                                     const cl_queue_properties* given, cl_int* status) {
  std::vector<cl_queue_properties> list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  for (; given && given[0] != 0; given += 2)
    if (given[0] == CL_QUEUE_PROPERTIES)
      list[1] |= given[1];
    else
      list.insert(list.end(), given, given + 2);
  list.push_back(0);
  return next.clCreateCommandQueueWithProperties(context, device, list.data(), status);
}

/// `enqueue` is given where to put the event.
cl_int timeLaunch(cl_kernel kernel, cl_event* wanted, auto enqueue) {
  cl_event event = nullptr;
  if (cl_int status = enqueue(&event); status != CL_SUCCESS) return status;
  if (wanted) next.clRetainEvent(*wanted = event);
  Ledger::instance().harvest();
  Ledger::instance().add(textOf(next.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), event);
  return CL_SUCCESS;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint waits, const cl_event* list,
              cl_event* wanted) {
  return timeLaunch(kernel, wanted, [&](cl_event* event) {
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, list, event);
  });
}

cl_int launchTask(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* list,
                  cl_event* wanted) {
  return timeLaunch(kernel, wanted,
                    [&](cl_event* event) { return next.clEnqueueTask(queue, kernel, waits, list, event); });
}

/// A program may end without its exit handlers after any call that waits.
template <auto Function>
void harvestAfter() {
  own.*Function = [](auto... arguments) {
    auto result = (next.*Function)(arguments...);
    Ledger::instance().harvest();
    return result;
  };
}

template <auto Function>
void timeAsBuild() {
  own.*Function = [](auto... arguments) {
    uint64_t start = monotonicTime();
    auto result = (next.*Function)(arguments...);
    const Sheet& sheet = Ledger::instance().sheetFor(Commands::Type::Other, "builds");
    sheet.add(Commands::Count, 1);
    sheet.add(Commands::Nanoseconds, monotonicTime() - start);
    return result;
  };
}

void intercept() {
  own.clGetPlatformIDs = getPlatforms;
  own.clGetDeviceIDs = getDevices;
  own.clCreateContextFromType = createContext;
  own.clCreateCommandQueue = createQueue;
  own.clCreateCommandQueueWithProperties = createQueueWithList;
  own.clEnqueueNDRangeKernel = launch;
  own.clEnqueueTask = launchTask;
  harvestAfter<&cl_icd_dispatch::clFinish>();
  harvestAfter<&cl_icd_dispatch::clWaitForEvents>();
  harvestAfter<&cl_icd_dispatch::clEnqueueReadBuffer>();
  harvestAfter<&cl_icd_dispatch::clEnqueueReadImage>();
  harvestAfter<&cl_icd_dispatch::clEnqueueMapBuffer>();
  timeAsBuild<&cl_icd_dispatch::clBuildProgram>();
  timeAsBuild<&cl_icd_dispatch::clCompileProgram>();
  timeAsBuild<&cl_icd_dispatch::clLinkProgram>();
}

} // namespace
} // namespace weft::tool::layer

[[gnu::visibility("default")]] cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t size, void* value,
                                                                 size_t* written) {
  cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && size < sizeof version)) return CL_INVALID_VALUE;
  if (value) std::memcpy(value, &version, sizeof version);
  if (written) *written = sizeof version;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch* target,
                                                              cl_uint* ownEntries,
                                                              const cl_icd_dispatch** table) {
  using namespace weft::tool::layer;
  *ownEntries = std::min<cl_uint>(entries, sizeof next / sizeof(void*));
  std::memcpy(&next, target, *ownEntries * sizeof(void*));
  own = next;
  intercept();
  *table = &own;
  return CL_SUCCESS;
}
