#include "host/host_device.h"

#include "base/limits.h"
#include "host/pool/fresh_pages.h"
#include "host/pool/transfer.h"
#include "host/resources.h"

namespace weft::host {
namespace {

/// What OpenCL requires of a device.
constexpr cl_ulong leastLocalMemory = cl_ulong{32} << 10;

} // namespace

HostDevice::HostDevice() : pool_(ThreadPool::root()) {
  uint64_t memory = usableMemory();
  limits_ = {.computeUnits = pool_.size(),
             .maxWorkGroupSize = abi::maxWorkGroupSize,
             .maxItemSizes = {abi::maxWorkGroupSize, abi::maxWorkGroupSize, abi::maxWorkGroupSize},
             .globalMemoryBytes = memory,
             .maxAllocationBytes = memory / 2,
             .localMemoryBytes = std::max(limits::localMemory.value(), leastLocalMemory),
             .images = imageLimitsFor(memory)};
}

HostDevice::HostDevice(HostDevice& parent, const PartitionType& type, ThreadPool& pool)
    : Device(parent, type), pool_(pool), limits_(parent.limits_) {
  limits_.computeUnits = pool_.size();
}

const Capabilities& HostDevice::capabilities() const {
  static constexpr Capabilities own{.language = abi::partsOnCpus,
                                    .sharesHostMemory = true,
                                    .runsNativeKernels = true,
                                    .maxParameterBytes = 4096,
                                    .localMemoryVariable = limits::localMemory.variable};
  return own;
}

const DeviceDescription& HostDevice::description() const {
  static const auto* description = new DeviceDescription(describeHost());
  return *description;
}

void HostDevice::expectUse(const std::shared_ptr<const HostMemory>& memory) {
  if (!parent()) touchAhead(memory, pool_);
}

void HostDevice::initialise(std::byte* target, const void* source, size_t size) {
  copyByFirstTouch(target, static_cast<const std::byte*>(source), size, pool_.placement());
}

std::unique_ptr<Job> HostDevice::prepareCopy(CopyEnd target, CopyEnd source, const Extent& region) {
  return makeCopy(std::move(target), std::move(source), region);
}

std::unique_ptr<Job> HostDevice::prepareFill(CopyEnd target, size_t size,
                                             std::span<const std::byte> pattern) {
  return makeFill(std::move(target), size, pattern);
}

std::unique_ptr<Job> HostDevice::prepareCall(std::function<void()> function) {
  return makeCall(std::move(function));
}

} // namespace weft::host
