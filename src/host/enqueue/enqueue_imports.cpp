#include "host/enqueue/enqueue_imports.h"

#include "host/check/checker.h"
#include "host/code/imports.h"
#include "host/enqueue/parent_launch.h"
#include "runtime/objects/launch_rules.h"

#include <bit>
#include <cstring>

namespace weft::host {
namespace {

// OpenCL C's codes, where the API has none with the same number.
constexpr cl_int enqueueFailure = -101;
constexpr cl_int invalidQueue = -102;
constexpr cl_int invalidRange = -160;

/// `ndrange_t`.
struct Range {
  uint32_t dimensions;
  Extent offset;
  Extent globalSize;
  Extent localSize;
};

/// Null where no kernel may enqueue: in constructors, and in fibres.
ParentLaunch* launchOf(void* host) { return static_cast<ParentLaunch*>(uncheckedHost(host)); }

/// Only a program built with `-g` gets the cause.
cl_int codeFor(const ParentLaunch& parent, cl_int cause) try {
  const Program& program = parent.kernel().program();
  const Device* device = &parent.device();
  while (std::ranges::count(program.devices(), device) == 0) device = device->parent();
  return (' ' + program.buildFor(*device).options + ' ').find(" -g ") != std::string::npos ? cause
                                                                                           : enqueueFailure;
} catch (const std::bad_alloc&) {
  return enqueueFailure;
}

std::vector<Ref<Event>> checkedWaits(uint32_t count, DeviceEvent* const* list) {
  require((count == 0) == (list == nullptr), CL_INVALID_EVENT_WAIT_LIST);
  std::vector<Ref<Event>> waits;
  for (DeviceEvent* event : std::span(list, count)) {
    require(event && std::bit_cast<intptr_t>(event) != -1, CL_INVALID_EVENT_WAIT_LIST);
    waits.push_back(event->event);
  }
  return waits;
}

/// `makeJob` gets the launch that enqueues, and the new command's event if the kernel wants one.
cl_int enqueue(void* host, Queue* queue, cl_command_type type, uint32_t waitCount,
               DeviceEvent* const* waitList, DeviceEvent** eventOut, auto makeJob) {
  ParentLaunch* parent = launchOf(host);
  if (!parent) return enqueueFailure;
  try {
    require(queue && &queue->device() == &parent->device(), invalidQueue);
    std::vector<Ref<Event>> waits = checkedWaits(waitCount, waitList);
    Ref<DeviceEvent> event = eventOut ? new DeviceEvent : nullptr;
    auto command = makeRef<Event>(*queue, type, makeJob(*parent, event));
    parent->addChild(command, std::move(waits));
    if (!event) return CL_SUCCESS;
    event->event = std::move(command);
    event->retain();
    *eventOut = event.get();
    return CL_SUCCESS;
  } catch (const Error& error) {
    return codeFor(*parent, error.code());
  } catch (const std::bad_alloc&) {
    return codeFor(*parent, CL_OUT_OF_RESOURCES);
  }
}

/// A literal starts with its size.
std::shared_ptr<void> copyLiteral(const void* literal) {
  constexpr std::align_val_t alignment{abi::maxAlignment};
  uint32_t size = *static_cast<const uint32_t*>(literal);
  std::shared_ptr<void> copy(::operator new(size, alignment),
                             [](void* bytes) { ::operator delete(bytes, alignment); });
  std::memcpy(copy.get(), literal, size);
  return copy;
}

/// Nothing if it is empty.
std::optional<NdRange> rangeFor(const Range& given, const Kernel& kernel, const Device& device) try {
  NdRange range = checkedRange(given.dimensions, given.offset.data(), given.globalSize.data());
  if (itemCount(range.globalSize) == 0) return std::nullopt;
  settleLocalSize(range, given.localSize[0] != 0 ? given.localSize.data() : nullptr, kernel, device);
  return range;
} catch (const Error&) {
  throw Error(invalidRange);
}

cl_int enqueueBlock(void* host, Queue* queue, const Range* given, uint32_t waitCount,
                    DeviceEvent* const* waitList, DeviceEvent** eventOut, const char* block,
                    const void* literal, uint32_t sizeCount, const uint64_t* sizes) {
  auto makeJob = [&](const ParentLaunch& parent, const Ref<DeviceEvent>& event) -> std::unique_ptr<Job> {
    const Device& device = parent.device();
    auto kernel = makeRef<Kernel>(parent.kernel(), device, block);
    std::shared_ptr<void> captured = copyLiteral(literal);
    kernel->setAddress(0, captured.get());
    require(sizeCount + 1 == kernel->arguments().size(), CL_INVALID_ARG_SIZE);
    for (uint32_t i = 0; i < sizeCount; ++i) {
      require(sizes[i] != 0, CL_INVALID_ARG_SIZE);
      kernel->setLocalBytes(i + 1, sizes[i]);
    }
    checkLocalMemory(*kernel, device);
    std::optional<NdRange> range = rangeFor(*given, *kernel, device);
    if (!range && event) event->setTimes({});
    if (!range) return nullptr;
    // Every launch of such a program is one.
    std::unique_ptr<Job> job = kernel->on(device).prepareLaunch(device, *kernel, *range);
    static_cast<ParentLaunch&>(*job).descendFrom(parent, std::move(captured), event);
    return job;
  };
  return enqueue(host, queue, CL_COMMAND_NDRANGE_KERNEL, waitCount, waitList, eventOut, makeJob);
}

cl_int enqueueMarker(void* host, Queue* queue, uint32_t waitCount, DeviceEvent* const* waitList,
                     DeviceEvent** eventOut) {
  return enqueue(host, queue, CL_COMMAND_MARKER, waitCount, waitList, eventOut,
                 [&](const ParentLaunch&, const Ref<DeviceEvent>& event) {
                   require(waitCount != 0, CL_INVALID_EVENT_WAIT_LIST);
                   if (event) event->setTimes({});
                   return std::unique_ptr<Job>();
                 });
}

Queue* defaultQueue(void* host) { return launchOf(host) ? launchOf(host)->defaultQueue() : nullptr; }

// NOLINTNEXTLINE(performance-enum-size): kernels pass a `uint`.
enum class Question : uint32_t { GroupSize, PreferredMultiple, SubGroupSize };

uint32_t query(void* host, const char* block, Question question) try {
  const ParentLaunch* parent = launchOf(host);
  if (!parent) return 1;
  DeviceKernel& kernel = makeRef<Kernel>(parent->kernel(), parent->device(), block)->on(parent->device());
  const image::KernelCode& code = kernel.code();
  if (question == Question::PreferredMultiple)
    return std::min(kernel.optimisedCode().vectorWidth, code.maxWorkGroupSize);
  return question == Question::GroupSize ? code.maxWorkGroupSize : code.subGroupSize;
} catch (const std::exception&) {
  return 1;
}

DeviceEvent* makeEvent(void* host) try {
  if (!launchOf(host)) return nullptr;
  auto event = makeRef<DeviceEvent>();
  event->event = makeRef<Event>(launchOf(host)->kernel().context());
  event->retain();
  return event.get();
} catch (const std::bad_alloc&) {
  return nullptr;
}

void setStatus(DeviceEvent* event, cl_int status) {
  if (event->event->type() == CL_COMMAND_USER && status <= CL_COMPLETE) event->event->setUserStatus(status);
}

void retain(DeviceEvent* event) { event->retain(); }
void release(DeviceEvent* event) { event->release(); }

void captureTimes(DeviceEvent* event, DeviceEvent::Times* target) try {
  event->captureTimes(target);
} catch (const std::bad_alloc&) {
  *target = {};
}

} // namespace

void* findEnqueueImport(std::string_view name) {
  if (name == "enqueue_block") return asImport(&enqueueBlock);
  if (name == "enqueue_marker") return asImport(&enqueueMarker);
  if (name == "enqueue_default_queue") return asImport(&defaultQueue);
  if (name == "enqueue_query") return asImport(&query);
  if (name == "enqueue_make_event") return asImport(&makeEvent);
  if (name == "enqueue_set_status") return asImport(&setStatus);
  if (name == "enqueue_retain") return asImport(&retain);
  if (name == "enqueue_release") return asImport(&release);
  return name == "enqueue_capture_times" ? asImport(&captureTimes) : nullptr;
}

} // namespace weft::host
