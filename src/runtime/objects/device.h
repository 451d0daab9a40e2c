// All that the runtime asks of a device.
#pragma once

#include "abi/cpu.h"
#include "abi/features.h"
#include "base/arithmetic.h"
#include "image/protocol.h"
#include "runtime/memory/buffer.h"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace weft {

class Device;
class Event;
class Job;
class HostMemory;
class Kernel;
class Queue;
namespace trace {
class Label;
}
namespace profile {
struct Entry;
}
using abi::Extent;

inline uint64_t itemCount(const Extent& size) { return size[0] * size[1] * size[2]; }

/// How a job stands to a device's stream, which runs one queue's jobs in order and ends them in order.
enum class Streaming : uint8_t {
  None,
  /// It is in the stream when `start` returns.
  Joins,
  /// It may also start as soon as its predecessor has joined.
  Follows,
};

/// The jobs of one run of a command buffer, each of which starts when the one before has ended.
using Replay = std::vector<std::unique_ptr<Job>>;

/// What one command does on its device. It holds everything that it needs.
class Job {
public:
  virtual ~Job() = default;
  /// Called once, when nothing holds the command back. It must not throw, or wait for anything but a copy.
  /// The device then calls `markRunning` and `end` on `event`.
  virtual void start(Event& event) = 0;
  /// Takes the place of `start` if the command has failed on the way.
  virtual void abandon(Event& event, cl_int status);
  /// Called when the device has ended the job. If this returns true, the job has more to wait for, and ends
  /// `event` again later.
  virtual bool lingers(Event&, cl_int /*status*/) { return false; }
  virtual Streaming streaming() const { return Streaming::None; }
  /// The application gets no event for the command, so it may be ended together with later ones.
  virtual void forgoEvent() {}

  /// Whether the job is sure to be over sooner than it could be handed to another thread. If nothing holds
  /// such a command back when it is enqueued, `runAtOnce` takes the place of `start`, and returns the final
  /// status.
  virtual bool isInstant() const { return false; }
  virtual cl_int runAtOnce(Event&) { return CL_INVALID_OPERATION; }

  /// Adds to what the timeline says about the command, with the functions of runtime/trace/trace.h. Called at
  /// the enqueue, and only if there is a trace.
  virtual void describe(trace::Label&) const {}
  /// The same for a profile, once the job has succeeded.
  virtual void account(profile::Entry&) const {}

  /// Adds `self`, which is this job, to `replay`. A device may merge it into the last job there.
  virtual void joinReplay(Replay& replay, std::unique_ptr<Job> self) { replay.push_back(std::move(self)); }
};

/// A command in a command buffer. It has been checked, and holds everything that it needs.
class RecordedCommand : public Counted {
public:
  /// Any number of threads may call this at once.
  virtual void addTo(Replay& replay) = 0;
};

/// One end of a copy: rows and slices within a buffer or, without one, within the application's memory.
struct CopyEnd {
  Ref<Buffer> buffer;
  void* host = nullptr;
  size_t offset = 0;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
  /// No kernel can reach that memory, and the copy is in no command buffer.
  bool isUnshared = false;
};

constexpr size_t maxFillPatternBytes = 128;

/// Unused dimensions have offset 0 and sizes of 1. Where the local size does not divide the global
/// size, the last groups are smaller.
struct NdRange {
  uint32_t dimensions = 1;
  Extent offset{0, 0, 0};
  Extent globalSize{1, 1, 1};
  Extent localSize{1, 1, 1};
  /// For `abi::Launch::host`.
  void* host = nullptr;

  abi::Launch forKernels() const {
    abi::Launch launch{offset, globalSize, {}, localSize, dimensions, host};
    for (size_t i = 0; i < 3; ++i) launch.groupCount[i] = divideUp(globalSize[i], localSize[i]);
    return launch;
  }

  /// Whether some global id is past what the general code can hold.
  bool needsWideIds() const {
    for (size_t i = 0; i < 3; ++i)
      if (offset[i] + globalSize[i] > abi::narrowIdLimit) return true;
    return false;
  }

  bool isUniform() const {
    return globalSize[0] % localSize[0] == 0 && globalSize[1] % localSize[1] == 0 &&
           globalSize[2] % localSize[2] == 0;
  }
};

/// One kernel, ready to run on one device and its sub-devices. It lives as long as its `DeviceProgram`.
class DeviceKernel {
public:
  virtual ~DeviceKernel() = default;
  virtual const image::KernelCode& code() const = 0;
  /// For what depends on optimisation, which this may have to wait for.
  virtual const image::KernelCode& optimisedCode() { return code(); }
  /// For a launch that leaves the choice open.
  virtual Extent chooseLocalSize(const Device& device, const Kernel& kernel, const NdRange& range) = 0;
  /// Copies the present arguments of `kernel`. The range is not empty.
  virtual std::unique_ptr<Job> prepareLaunch(const Device& device, const Kernel& kernel,
                                             const NdRange& range) = 0;
  /// The same for a command buffer.
  virtual Ref<RecordedCommand> recordLaunch(const Device& device, const Kernel& kernel, const NdRange& range);
};

class DeviceProgram : public Counted {
public:
  /// Requires a kernel of the image that was loaded.
  virtual DeviceKernel& kernel(std::string_view name) = 0;
};

/// In texels.
struct ImageLimits {
  size_t planeSide;
  size_t volumeSide;
  size_t layers;
  size_t bufferTexels;
};

/// Those of every device that has images, with `memory` bytes.
constexpr ImageLimits imageLimitsFor(uint64_t memory) {
  return {.planeSide = 16384,
          .volumeSide = 2048,
          .layers = 2048,
          .bufferTexels = std::min<uint64_t>(memory / 32, 1 << 27)};
}

struct DeviceLimits {
  cl_uint computeUnits;
  size_t maxWorkGroupSize;
  Extent maxItemSizes;
  cl_ulong globalMemoryBytes;
  cl_ulong maxAllocationBytes;
  cl_ulong localMemoryBytes;
  ImageLimits images;
};

/// What a device can do, where devices differ.
struct Capabilities {
  abi::OptionalParts language;
  /// Kernels use any address of the process, so all sharing is fine-grained and nothing migrates.
  bool sharesHostMemory = false;
  bool runsNativeKernels = false;
  /// The only size of its sub-groups; zero if kernels may choose.
  cl_uint warpSize = 0;
  size_t maxParameterBytes = 0;
  /// The variable that sets the limit on local memory, if one does.
  const char* localMemoryVariable = nullptr;
  bool replaysOutOfOrder = true;
  /// It has the flags for banks of memory, the query of temperature and the host pipes of Intel's FPGA
  /// boards.
  bool imitatesBoard = false;
  /// An executable binary needs no `clBuildProgram`. Such hosts seldom look at errors, so those are printed.
  bool loadsUnbuiltBinaries = false;
};

/// What only queries need, and so may take time to find out.
struct DeviceDescription {
  std::string name;
  std::string vendor;
  cl_uint vendorId = 0;
  cl_uint clockMegahertz = 0;
  cl_uint cacheLineBytes = 0;
  cl_ulong cacheBytes = 0;
  cl_uint vectorBytes = 0;
  cl_device_local_mem_type localMemoryType = CL_GLOBAL;
  /// The host and other devices may use managed memory while this one does.
  bool sharesPagesOnDemand = true;
  /// One instruction adds up the products of four pairs of bytes.
  bool hasDotProduct = false;
  std::array<uint8_t, 16> uuid{};
};

/// Root devices live as long as the process.
class Device : public _cl_device_id, public Counted {
public:
  /// The list of properties that made a sub-device.
  using PartitionType = std::vector<cl_device_partition_property>;

  Device() { addOwner(); }
  Device(Device& parent, PartitionType type) : parent_(&parent), partitionType_(std::move(type)) {}

  /// Null, and an empty list, for a root device.
  Device* parent() const { return parent_.get(); }
  const PartitionType& partitionType() const { return partitionType_; }
  /// Only if so may the two functions that split it be called.
  virtual bool isDivisible() const { return false; }
  /// The domains along which the device falls into two parts or more.
  virtual cl_device_affinity_domain affinityDomains() const { return 0; }
  /// Requires positive counts of compute units, no more in all than the device has.
  virtual std::vector<Ref<Device>> splitByCounts(std::span<const cl_uint>, const PartitionType&) {
    return {};
  }
  /// Requires one of `affinityDomains`.
  virtual std::vector<Ref<Device>> splitByDomain(cl_device_affinity_domain, const PartitionType&) {
    return {};
  }

  virtual cl_device_type type() const = 0;
  virtual const Capabilities& capabilities() const = 0;
  virtual const DeviceLimits& limits() const = 0;
  virtual const DeviceDescription& description() const = 0;

  /// Null if kernels use the host's.
  virtual DeviceMemory* memory() const { return nullptr; }
  /// What the device keeps for each queue, as `Queue::deviceState`.
  virtual Ref<Counted> makeQueueState() { return {}; }

  /// Those besides the platform's.
  virtual std::span<const abi::Feature> ownExtensions() const { return {}; }
  /// The answer to a query that one of those adds.
  virtual std::optional<cl_uint> ownQuery(cl_device_info) const { return std::nullopt; }
  /// Adds what the compiler must know about the device.
  virtual void address(image::Request&) const {}

  /// Makes an executable image ready to run; `binary` is its serialised form. Throws an `Error` whose cause
  /// belongs in the build log.
  virtual Ref<DeviceProgram> load(const image::Image& image, const std::string& binary) = 0;

  /// A new buffer has this memory, which is likely to be written soon.
  virtual void expectUse(const std::shared_ptr<const HostMemory>&) {}
  /// Gives the fresh host memory of a buffer its first contents.
  virtual void initialise(std::byte* target, const void* source, size_t size) = 0;
  /// `region` counts bytes, rows and slices.
  virtual std::unique_ptr<Job> prepareCopy(CopyEnd target, CopyEnd source, const Extent& region) = 0;
  virtual std::unique_ptr<Job> prepareFill(CopyEnd target, size_t size,
                                           std::span<const std::byte> pattern) = 0;
  /// Moves managed memory to the device or the host. Null if nothing needs to move.
  virtual std::unique_ptr<Job> preparePrefetch(const void*, size_t, bool /*toHost*/) { return nullptr; }
  /// For a marker or a barrier in a queue that is in order. Null unless the device has streams.
  virtual std::unique_ptr<Job> prepareMarker() { return nullptr; }
  /// A job that calls a function of the host once, and fails if that throws an `Error`.
  virtual std::unique_ptr<Job> prepareCall(std::function<void()> function) = 0;

  /// One step that stands for all those of a final command buffer; null if they are to run one by one.
  virtual Ref<RecordedCommand> joinSteps(std::span<const Ref<RecordedCommand>>) { return {}; }

  /// The host has read or written a pipe, for which a kernel may be waiting.
  virtual void notePipeChange() {}

  /// Started jobs make progress in any case. This says that nobody is about to wait for them.
  virtual void flush() = 0;
  virtual void flushQueue(Queue&) { flush(); }
  /// Lends the calling thread, which waits for `event`, to the device. May return before the event has ended.
  virtual void helpUntilEnded(const Event& event) = 0;

private:
  Ref<Device> parent_;
  PartitionType partitionType_;
};

} // namespace weft
