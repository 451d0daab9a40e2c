#pragma once

#include "runtime/objects/device.h"

namespace weft {

/// A range of a memory object that a command needs.
struct BufferUse {
  Ref<Buffer> buffer;
  size_t offset;
  size_t size;
  Access access;
};

/// A job that brings `uses` up to date in `memory`, or on the host if that is null, and then does `job`, if
/// any.
std::unique_ptr<Job> withMigration(DeviceMemory* memory, std::vector<BufferUse> uses,
                                   std::unique_ptr<Job> job);

} // namespace weft
