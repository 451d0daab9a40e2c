#pragma once

#include "host/pool/thread_pool.h"

namespace weft::host {

/// A device that has the host's memory, and runs its commands on the host's threads.
class HostDevice : public Device {
public:
  ThreadPool& pool() const { return pool_; }

  const Capabilities& capabilities() const override;
  const DeviceLimits& limits() const final { return limits_; }
  const DeviceDescription& description() const override;

  void expectUse(const std::shared_ptr<const HostMemory>& memory) final;
  void initialise(std::byte* target, const void* source, size_t size) final;
  std::unique_ptr<Job> prepareCopy(CopyEnd target, CopyEnd source, const Extent& region) final;
  std::unique_ptr<Job> prepareFill(CopyEnd target, size_t size, std::span<const std::byte> pattern) final;
  std::unique_ptr<Job> prepareCall(std::function<void()> function) final;

  void flush() final { pool_.flush(); }
  void helpUntilEnded(const Event& event) override { pool_.helpUntilEnded(event); }

protected:
  HostDevice();
  HostDevice(HostDevice& parent, const PartitionType& type, ThreadPool& pool);

private:
  ThreadPool& pool_;
  DeviceLimits limits_{};
};

/// The threads that run the host's share of any device's commands.
inline ThreadPool& poolOf(const Device& device) {
  return device.parent() ? static_cast<const HostDevice&>(device).pool() : ThreadPool::root();
}

} // namespace weft::host
