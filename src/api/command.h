#pragma once

#include "api/memory.h"
#include "runtime/objects/command_buffer.h"
#include "runtime/trace/capture.h"

#include <bit>

namespace weft {

constexpr cl_mem_migration_flags migrationFlags =
    CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;

/// The pattern of a fill that covers `size` bytes from `start`.
inline std::span<const std::byte> checkedPattern(const void* pattern, size_t patternSize, size_t start,
                                                 size_t size) {
  require(pattern && std::has_single_bit(patternSize) && patternSize <= maxFillPatternBytes,
          CL_INVALID_VALUE);
  require(start % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE);
  return {static_cast<const std::byte*>(pattern), patternSize};
}

inline Access accessOfMapping(cl_map_flags flags) {
  return flags == CL_MAP_READ                      ? Access::Read
         : flags == CL_MAP_WRITE_INVALIDATE_REGION ? Access::Overwrite
                                                   : Access::ReadWrite;
}

inline Queue& checkedHostQueue(cl_command_queue handle) {
  auto& queue = checked<Queue>(handle);
  require(!queue.isOnDevice(), CL_INVALID_COMMAND_QUEUE);
  return queue;
}

/// The arguments that all clEnqueue functions have in common, checked. For a command buffer, what
/// would be enqueued is recorded.
class Command {
public:
  Command(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut)
      : queue_(checkedHostQueue(queue)),
        waitList_(checkedList(waitCount, waitList, CL_INVALID_EVENT_WAIT_LIST)), eventOut_(eventOut) {
    for (cl_event event : waitList_)
      checkContext(checked<Event>(event, CL_INVALID_EVENT_WAIT_LIST).context());
  }
  Command(const CommandBuffer& buffer, Step& recording) : queue_(buffer.queue()), recording_(&recording) {}

  Device& device() const { return queue_.device(); }
  Context& context() const { return queue_.context(); }
  void checkContext(const Context& context) const {
    require(&context == &queue_.context(), CL_INVALID_CONTEXT);
  }

  Buffer& checkedMemory(cl_mem handle) const {
    auto& memory = checked<Buffer>(handle);
    checkContext(memory.context());
    return memory;
  }

  Buffer& checkedBuffer(cl_mem handle) const { return checkedMemory(&checkedPlainBuffer(handle)); }

  /// Says what the command needs of a buffer, so that it can be moved to where the command runs.
  void use(Buffer& buffer, size_t offset, size_t size, Access access) const {
    useAddress(buffer.lentAddress());
    if (buffer.residence() && size != 0) uses_.push_back({&buffer, offset, size, access});
  }
  void use(Buffer& buffer, Access access) const { use(buffer, 0, buffer.size(), access); }
  /// Also keeps the buffer alive, for a command that has only its address.
  void hold(Buffer& buffer, Access access) const {
    useAddress(buffer.lentAddress());
    uses_.push_back({&buffer, 0, buffer.size(), access});
  }
  /// As `use`, for one end of a copy, which `writes` or reads all of `region`.
  void use(const CopyEnd& place, const Extent& region, bool writes) const {
    size_t span = (region[2] - 1) * place.slicePitch + (region[1] - 1) * place.rowPitch + region[0];
    useAddress(place.host);
    if (place.buffer)
      use(*place.buffer, place.offset, span,
          !writes                     ? Access::Read
          : span == itemCount(region) ? Access::Overwrite
                                      : Access::ReadWrite);
  }
  /// A block of unified memory is not freed while a command that names an address in it is unfinished.
  void useAddress(const void* address) const { addresses_.add(address); }
  void useAddresses(const AddressHull& addresses) const { addresses_.add(addresses); }
  /// The buffers are needed on the host, whatever the queue's device.
  void runOnHost() const { isOnHost_ = true; }

  void enqueueCopy(cl_command_type type, CopyEnd target, CopyEnd source, const Extent& region,
                   bool blocks) const {
    use(source, region, false);
    use(target, region, true);
    if (recording_)
      return recordJobsFrom([=, &device = device()] { return device.prepareCopy(target, source, region); });
    target.isUnshared = target.host && device().memory() && !context().sharedMemory().bytesFrom(target.host);
    enqueue(
        type,
        withCauseReported(context(),
                          [&] { return device().prepareCopy(std::move(target), std::move(source), region); }),
        blocks);
  }

  void enqueueFill(cl_command_type type, CopyEnd target, size_t size,
                   std::span<const std::byte> pattern) const {
    use(target, {size, 1, 1}, true);
    if (recording_)
      return recordJobsFrom([=, &device = device(), bytes = std::vector(pattern.begin(), pattern.end())] {
        return device.prepareFill(target, size, bytes);
      });
    enqueue(type, withCauseReported(context(),
                                    [&] { return device().prepareFill(std::move(target), size, pattern); }));
  }

  void enqueueCall(cl_command_type type, const std::function<void()>& function, bool blocks) const {
    if (recording_) return recordJobsFrom([=, &device = device()] { return device.prepareCall(function); });
    enqueue(type, device().prepareCall(function), blocks);
  }

  void enqueueLaunch(cl_command_type type, DeviceKernel& target, const Kernel& kernel,
                     const NdRange& range) const {
    if (recording_)
      return record(
          withCauseReported(context(), [&] { return target.recordLaunch(device(), kernel, range); }));
    enqueue(type,
            withCauseReported(context(), [&] { return target.prepareLaunch(device(), kernel, range); }));
  }

  bool isRecording() const { return recording_ != nullptr; }

  /// One command that makes the calls around the launch.
  void enqueueCaptured(cl_command_type type, DeviceKernel& target, const Kernel& kernel, const NdRange& range,
                       const CaptureCalls& calls) const {
    std::vector<BufferUse> reads = uses_;
    for (BufferUse& use : reads) use.access = Access::Read;
    auto migrated = [&](DeviceMemory* memory, const std::vector<BufferUse>& uses, std::unique_ptr<Job> job) {
      return uses.empty() ? std::move(job) : withMigration(memory, uses, std::move(job));
    };
    std::array later{
        migrated(device().memory(), uses_,
                 withCauseReported(context(), [&] { return target.prepareLaunch(device(), kernel, range); })),
        migrated(nullptr, reads, device().prepareCall(calls.after))};
    auto event = makeRef<Event>(queue_, type, migrated(nullptr, reads, device().prepareCall(calls.before)));
    event->addJobs(later);
    queue_.enqueue(*event, waitList_, addresses_);
    if (eventOut_) *eventOut_ = toHandle(event);
  }

  /// A job runs only once, so a command that is being recorded must have none.
  void enqueue(cl_command_type type, std::unique_ptr<Job> job = nullptr, bool blocks = false) const {
    if (recording_) return record({});
    if ((type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER) && queue_.isInOrder())
      job = device().prepareMarker();
    if (job && !eventOut_) job->forgoEvent();
    if (!uses_.empty())
      job = withMigration(isOnHost_ ? nullptr : device().memory(), std::move(uses_), std::move(job));
    Ref<Event> event = queue_.enqueue(type, std::move(job), waitList_, addresses_);
    if (blocks) {
      cl_int status = event->wait();
      cl_int fault = queue_.takeFault();
      require(fault == CL_SUCCESS, fault);
      require(status == CL_COMPLETE, status);
    }
    if (eventOut_) *eventOut_ = toHandle(event);
  }

private:
  void record(Ref<RecordedCommand> command) const {
    *recording_ = {std::move(command), std::move(uses_), addresses_};
  }
  void recordJobsFrom(std::function<std::unique_ptr<Job>()> prepare) const {
    record(withCauseReported(context(), [&] { return makeStep(std::move(prepare)); }));
  }

  Queue& queue_;
  std::span<const cl_event> waitList_;
  cl_event* eventOut_ = nullptr;
  Step* recording_ = nullptr;
  mutable std::vector<BufferUse> uses_;
  mutable AddressHull addresses_;
  mutable bool isOnHost_ = false;
};

} // namespace weft
