#include "api/addresses.h"

namespace weft {
namespace {

bool overlap(const void* a, const void* b, size_t size) {
  auto [low, high] = std::minmax({reinterpret_cast<uintptr_t>(a), reinterpret_cast<uintptr_t>(b)});
  return high - low < size;
}

/// The memory that `address` lies in, if the host cannot use it.
DeviceMemory* privateMemoryAt(Context& context, const void* address) {
  std::optional block = context.deviceMemory() ? context.sharedMemory().blockAt(address) : std::nullopt;
  return block && !block->isWithinReachOf(nullptr) ? block->memory : nullptr;
}

} // namespace

CopyEnd checkedAddresses(const Command& command, const void* address, size_t size) {
  require(address != nullptr, CL_INVALID_VALUE);
  require(size <= command.context().sharedMemory().bytesFrom(address).value_or(size), CL_INVALID_VALUE);
  return {.buffer = {}, .host = const_cast<void*>(address)};
}

void copyAddresses(const Command& command, cl_command_type type, void* to, const void* from, size_t size,
                   bool blocks) {
  if (size == 0) return command.enqueue(type, nullptr, blocks);
  CopyEnd target = checkedAddresses(command, to, size);
  CopyEnd source = checkedAddresses(command, from, size);
  require(!overlap(to, from, size), CL_MEM_COPY_OVERLAP);
  DeviceMemory* targetMemory = privateMemoryAt(command.context(), to);
  DeviceMemory* sourceMemory = privateMemoryAt(command.context(), from);
  if (command.device().memory() || (!targetMemory && !sourceMemory))
    return command.enqueueCopy(type, std::move(target), std::move(source), {size, 1, 1}, blocks);
  // A device in the host's memory cannot reach a GPU's, so it asks the driver.
  auto copy = [=] {
    if (targetMemory)
      targetMemory->upload(reinterpret_cast<uintptr_t>(to), static_cast<const std::byte*>(from), size);
    else
      sourceMemory->download(static_cast<std::byte*>(to), reinterpret_cast<uintptr_t>(from), size);
  };
  command.useAddress(to);
  command.useAddress(from);
  command.enqueueCall(type, copy, blocks);
}

void fillAddresses(const Command& command, cl_command_type type, void* address, const void* pattern,
                   size_t patternSize, size_t size) {
  std::span bytes = checkedPattern(pattern, patternSize, reinterpret_cast<uintptr_t>(address), size);
  if (size == 0) return command.enqueue(type);
  CopyEnd target = checkedAddresses(command, address, size);
  std::optional block = command.context().sharedMemory().blockAt(address);
  DeviceMemory* own = command.device().memory();
  require(block ? block->isWithinReachOf(own) : !own, CL_INVALID_VALUE);
  command.enqueueFill(type, std::move(target), size, bytes);
}

} // namespace weft
