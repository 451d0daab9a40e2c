// cl_intel_unified_shared_memory.
#include "api/addresses.h"
#include "api/extensions.h"

namespace weft {
namespace {

using Allocation = SharedMemory::Allocation;

cl_mem_alloc_flags_intel checkedFlags(const cl_mem_properties_intel* list, bool mayBePlaced) {
  constexpr cl_mem_alloc_flags_intel places =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  if (!list || list[0] == 0) return 0;
  require(list[0] == CL_MEM_ALLOC_FLAGS_INTEL && list[2] == 0, CL_INVALID_PROPERTY);
  cl_mem_alloc_flags_intel flags = list[1];
  require(!(flags & ~(places | CL_MEM_ALLOC_WRITE_COMBINED_INTEL)), CL_INVALID_PROPERTY);
  require(std::popcount(flags & places) <= (mayBePlaced ? 1 : 0), CL_INVALID_PROPERTY);
  return flags;
}

/// A device of the context, or a part of one.
Device& checkedMember(const Context& context, cl_device_id handle) {
  auto& device = checked<Device>(handle);
  for (const Device* whole = &device; whole; whole = whole->parent())
    if (context.has(*whole)) return device;
  throw Error(CL_INVALID_DEVICE);
}

void* allocate(cl_context handle, cl_unified_shared_memory_type_intel type, cl_device_id deviceHandle,
               const cl_mem_properties_intel* properties, size_t size, cl_uint alignment) {
  auto& context = checked<Context>(handle);
  Device* device =
      deviceHandle || type == CL_MEM_TYPE_DEVICE_INTEL ? &checkedMember(context, deviceHandle) : nullptr;
  require(std::popcount(alignment) <= 1, CL_INVALID_VALUE);
  Allocation wanted{.size = size,
                    .type = type,
                    .device = device,
                    .flags = checkedFlags(properties, type == CL_MEM_TYPE_SHARED_INTEL),
                    .memory = context.deviceMemory()};
  auto fits = [&](const Device* each) { return size <= each->limits().maxAllocationBytes; };
  require(size != 0 && (device ? fits(device) : std::ranges::all_of(context.devices(), fits)),
          CL_INVALID_BUFFER_SIZE);
  if (type == CL_MEM_TYPE_HOST_INTEL) wanted.kind = MemoryKind::Pinned;
  if (device && device->memory()) {
    wanted.memory = device->memory();
    if (type == CL_MEM_TYPE_DEVICE_INTEL) wanted.kind = MemoryKind::Device;
  }
  try {
    return context.sharedMemory().allocate(wanted, alignment, device);
  } catch (const Error& error) {
    context.reportError(error.what());
    throw Error(wanted.memory && wanted.kind != MemoryKind::Pinned ? CL_OUT_OF_RESOURCES
                                                                   : CL_OUT_OF_HOST_MEMORY);
  }
}

std::vector<Ref<Event>> usersOf(Context& context, const Allocation& block, size_t most) {
  std::lock_guard lock(graphMutex());
  std::vector<Event*> users = context.addressUsers().find(block.start, block.size, most);
  return {users.begin(), users.end()};
}

/// Keeps `storage` until `event` has ended.
void holdUntilEnded(Event& event, const std::shared_ptr<void>& storage) {
  using Hold = std::shared_ptr<void>;
  auto hold = std::make_unique<Hold>(storage);
  event.addCallback(
      CL_COMPLETE, [](cl_event, cl_int, void* held) { delete static_cast<Hold*>(held); }, hold.get());
  std::ignore = hold.release();
}

/// The bytes outlast the commands that may use them, whether or not the caller `waits` for those.
void release(cl_context handle, void* address, bool waits) {
  auto& context = checked<Context>(handle);
  if (!address) return;
  Allocation block = context.sharedMemory().blockAt(address).value_or(Allocation{});
  require(block.isUnified() && block.start == reinterpret_cast<uintptr_t>(address), CL_INVALID_VALUE);
  // SYCL's runtime frees from callbacks, where waiting would hold up the very commands that are waited for.
  waits &= !isInCallback();
  // A hold on each of many users, for each of many blocks, would cost the product of their numbers.
  constexpr size_t manyUsers = 16;
  std::vector<Ref<Event>> users = usersOf(context, block, waits ? SIZE_MAX : manyUsers);
  if (waits)
    for (const Ref<Event>& user : users) user->wait();
  std::shared_ptr storage = context.sharedMemory().remove(address, true);
  require(storage != nullptr, CL_INVALID_VALUE);
  if (waits) return;
  if (users.size() < manyUsers) {
    for (const Ref<Event>& user : users) holdUntilEnded(*user, storage);
  } else {
    std::lock_guard lock(graphMutex());
    context.addressUsers().holdForAll(storage);
  }
}

void queryAllocation(const Allocation& block, cl_mem_info_intel name, InfoWriter out) {
  switch (name) {
  case CL_MEM_ALLOC_TYPE_INTEL: return out.write<cl_unified_shared_memory_type_intel>(block.type);
  case CL_MEM_ALLOC_BASE_PTR_INTEL: return out.write<void*>(std::bit_cast<void*>(block.start));
  case CL_MEM_ALLOC_SIZE_INTEL: return out.write<size_t>(block.size);
  case CL_MEM_ALLOC_DEVICE_INTEL: return out.write<cl_device_id>(block.device);
  case CL_MEM_ALLOC_FLAGS_INTEL: return out.write<cl_mem_alloc_flags_intel>(block.flags);
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace

std::span<const ExtensionFunction> unifiedMemoryFunctions() {
  static const std::array functions{WEFT_EXTENSION_FUNCTION(clHostMemAllocINTEL),
                                    WEFT_EXTENSION_FUNCTION(clDeviceMemAllocINTEL),
                                    WEFT_EXTENSION_FUNCTION(clSharedMemAllocINTEL),
                                    WEFT_EXTENSION_FUNCTION(clMemFreeINTEL),
                                    WEFT_EXTENSION_FUNCTION(clMemBlockingFreeINTEL),
                                    WEFT_EXTENSION_FUNCTION(clGetMemAllocInfoINTEL),
                                    WEFT_EXTENSION_FUNCTION(clSetKernelArgMemPointerINTEL),
                                    WEFT_EXTENSION_FUNCTION(clEnqueueMemFillINTEL),
                                    WEFT_EXTENSION_FUNCTION(clEnqueueMemsetINTEL),
                                    WEFT_EXTENSION_FUNCTION(clEnqueueMemcpyINTEL),
                                    WEFT_EXTENSION_FUNCTION(clEnqueueMigrateMemINTEL),
                                    WEFT_EXTENSION_FUNCTION(clEnqueueMemAdviseINTEL)};
  return functions;
}

} // namespace weft

using namespace weft;

void* CL_API_CALL clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties,
                                      size_t size, cl_uint alignment, cl_int* errcode) {
  return createGuard(errcode, [&] {
    return allocate(context, CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size, alignment);
  });
}

void* CL_API_CALL clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                                        const cl_mem_properties_intel* properties, size_t size,
                                        cl_uint alignment, cl_int* errcode) {
  return createGuard(errcode, [&] {
    return allocate(context, CL_MEM_TYPE_DEVICE_INTEL, device, properties, size, alignment);
  });
}

void* CL_API_CALL clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                                        const cl_mem_properties_intel* properties, size_t size,
                                        cl_uint alignment, cl_int* errcode) {
  return createGuard(errcode, [&] {
    return allocate(context, CL_MEM_TYPE_SHARED_INTEL, device, properties, size, alignment);
  });
}

cl_int CL_API_CALL clMemFreeINTEL(cl_context context, void* address) {
  return guard([&] { release(context, address, false); });
}

cl_int CL_API_CALL clMemBlockingFreeINTEL(cl_context context, void* address) {
  return guard([&] { release(context, address, true); });
}

cl_int CL_API_CALL clGetMemAllocInfoINTEL(cl_context context, const void* address, cl_mem_info_intel name,
                                          size_t size, void* value, size_t* sizeOut) {
  return guard([&] {
    std::optional block = checked<Context>(context).sharedMemory().blockAt(address);
    queryAllocation(block && block->isUnified() ? *block : Allocation{}, name, {size, value, sizeOut});
  });
}

cl_int CL_API_CALL clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* address) {
  return clSetKernelArgSVMPointer(kernel, index, address);
}

cl_int CL_API_CALL clEnqueueMemFillINTEL(cl_command_queue queue, void* address, const void* pattern,
                                         size_t patternSize, size_t size, cl_uint waitCount,
                                         const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    require(address != nullptr, CL_INVALID_VALUE);
    fillAddresses(command, CL_COMMAND_MEMFILL_INTEL, address, pattern, patternSize, size);
  });
}

cl_int CL_API_CALL clEnqueueMemsetINTEL(cl_command_queue queue, void* address, cl_int value, size_t size,
                                        cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  auto byte = static_cast<uint8_t>(value);
  return clEnqueueMemFillINTEL(queue, address, &byte, 1, size, waitCount, waitList, event);
}

cl_int CL_API_CALL clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocks, void* to, const void* from,
                                        size_t size, cl_uint waitCount, const cl_event* waitList,
                                        cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    require(to && from, CL_INVALID_VALUE);
    copyAddresses(command, CL_COMMAND_MEMCPY_INTEL, to, from, size, blocks);
  });
}

cl_int CL_API_CALL clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* address, size_t size,
                                            cl_mem_migration_flags flags, cl_uint waitCount,
                                            const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    checkedAddresses(command, address, size);
    require(!(flags & ~migrationFlags), CL_INVALID_VALUE);
    std::optional block = command.context().sharedMemory().blockAt(address);
    bool moves = size != 0 && block && block->kind == MemoryKind::Managed;
    command.useAddress(address);
    command.enqueue(CL_COMMAND_MIGRATEMEM_INTEL,
                    moves
                        ? command.device().preparePrefetch(address, size, flags & CL_MIGRATE_MEM_OBJECT_HOST)
                        : nullptr);
  });
}

cl_int CL_API_CALL clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* address, size_t size,
                                           cl_mem_advice_intel advice, cl_uint waitCount,
                                           const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    checkedAddresses(command, address, size);
    // The extension defines no advice yet.
    require(advice == 0, CL_INVALID_VALUE);
    command.enqueue(CL_COMMAND_MEMADVISE_INTEL);
  });
}
