// Shared virtual memory. A CPU's kernels can reach all of the process's memory, and a GPU's driver moves
// pages by itself, so mapping, unmapping and migrating only take their turn in the queue.
#include "api/svm.h"

#include "runtime/kernel.h"

#include <bit>

namespace weft {
namespace {

using FreeCallback = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);

void checkSvmFlags(cl_svm_mem_flags flags) {
  checkFlags(flags, kernelAccess | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
  require(!(flags & CL_MEM_SVM_ATOMICS) || flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_INVALID_VALUE);
}

bool overlap(const void* a, const void* b, size_t size) {
  auto [low, high] = std::minmax({reinterpret_cast<uintptr_t>(a), reinterpret_cast<uintptr_t>(b)});
  return high - low < size;
}

bool checkedBool(size_t size, const void* value) {
  require(size == sizeof(cl_bool) && value, CL_INVALID_VALUE);
  return *static_cast<const cl_bool*>(value);
}

AddressHull checkedAddressList(size_t size, const void* value) {
  require(size % sizeof(void*) == 0 && (value || size == 0), CL_INVALID_VALUE);
  AddressHull hull;
  for (void* address : std::span(static_cast<void* const*>(value), size / sizeof(void*))) hull.add(address);
  return hull;
}

/// The memory that `address` lies in, if the host cannot use it.
DeviceMemory* privateMemoryAt(Context& context, const void* address) {
  std::optional block = context.deviceMemory() ? context.sharedMemory().blockAt(address) : std::nullopt;
  return block && !block->isWithinReachOf(nullptr) ? block->memory : nullptr;
}

} // namespace

Place checkedAddresses(const Command& command, const void* address, size_t size) {
  require(address != nullptr, CL_INVALID_VALUE);
  require(size <= command.context().sharedMemory().bytesFrom(address).value_or(size), CL_INVALID_VALUE);
  return {.buffer = {}, .host = const_cast<void*>(address)};
}

void copyAddresses(const Command& command, cl_command_type type, void* to, const void* from, size_t size,
                   bool blocks) {
  if (size == 0) return command.enqueue(type, nullptr, blocks);
  Place target = checkedAddresses(command, to, size);
  Place source = checkedAddresses(command, from, size);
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
  Place target = checkedAddresses(command, address, size);
  std::optional block = command.context().sharedMemory().blockAt(address);
  DeviceMemory* own = command.device().memory();
  require(block ? block->isWithinReachOf(own) : !own, CL_INVALID_VALUE);
  command.enqueueFill(type, std::move(target), size, bytes);
}

} // namespace weft

using namespace weft;

void* CL_API_CALL clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return createGuard(nullptr, [&] {
    auto& context = checked<Context>(handle);
    checkSvmFlags(flags);
    require(size != 0 && context.canAllocate(size) && std::popcount(alignment) <= 1, CL_INVALID_VALUE);
    require(!context.deviceMemory() || !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER), CL_INVALID_VALUE);
    return withCauseReported(context, [&] {
      return context.sharedMemory().allocate({.size = size, .memory = context.deviceMemory()}, alignment);
    });
  });
}

void CL_API_CALL clSVMFree(cl_context context, void* address) {
  guard([&] { checked<Context>(context).sharedMemory().remove(address, false); });
}

cl_int CL_API_CALL clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** list, FreeCallback callback,
                                    void* userData, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    std::span given = checkedList(count, list);
    auto release = [=, &context = command.context(),
                    addresses = std::vector(given.begin(), given.end())]() mutable {
      if (callback) return callback(queue, count, addresses.data(), userData);
      for (void* address : addresses) context.sharedMemory().remove(address, false);
    };
    command.enqueue(CL_COMMAND_SVM_FREE, command.device().prepareCall(std::move(release)));
  });
}

cl_int CL_API_CALL clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void* to, const void* from,
                                      size_t size, cl_uint waitCount, const cl_event* waitList,
                                      cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    copyAddresses(command, CL_COMMAND_SVM_MEMCPY, to, from, size, blocks);
  });
}

cl_int CL_API_CALL clEnqueueSVMMemFill(cl_command_queue queue, void* address, const void* pattern,
                                       size_t patternSize, size_t size, cl_uint waitCount,
                                       const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    fillAddresses(command, CL_COMMAND_SVM_MEMFILL, address, pattern, patternSize, size);
  });
}

cl_int CL_API_CALL clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void* address,
                                   size_t size, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    checkedAddresses(command, address, size);
    require(size != 0, CL_INVALID_VALUE);
    checkMapFlags(flags);
    command.enqueue(CL_COMMAND_SVM_MAP, nullptr, blocks);
  });
}

cl_int CL_API_CALL clEnqueueSVMUnmap(cl_command_queue queue, void* address, cl_uint waitCount,
                                     const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    require(address != nullptr, CL_INVALID_VALUE);
    command.enqueue(CL_COMMAND_SVM_UNMAP);
  });
}

cl_int CL_API_CALL clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** addresses,
                                          const size_t* sizes, cl_mem_migration_flags flags,
                                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    require(count != 0 && addresses && !(flags & ~migrationFlags), CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; ++i) checkedAddresses(command, addresses[i], sizes ? sizes[i] : 0);
    command.enqueue(CL_COMMAND_SVM_MIGRATE_MEM);
  });
}

cl_int CL_API_CALL clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* address) {
  return guard([&] {
    auto& kernel = checked<Kernel>(handle);
    require(index < kernel.arguments().size(), CL_INVALID_ARG_INDEX);
    image::ArgumentKind kind = kernel.info().arguments[index].kind;
    require(kind == image::ArgumentKind::Global || kind == image::ArgumentKind::Constant,
            CL_INVALID_ARG_VALUE);
    kernel.setAddress(index, address);
  });
}

cl_int CL_API_CALL clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                                       const void* value) {
  return guard([&] {
    auto& kernel = checked<Kernel>(handle);
    Kernel::IndirectAccess& access = kernel.indirectAccess();
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS: access.svm = checkedAddressList(size, value); return;
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: access.unified = checkedAddressList(size, value); return;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      return require(!checkedBool(size, value) || kernel.context().someDeviceSharesHostMemory(),
                     CL_INVALID_OPERATION);
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      access.reachesAll[name - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL] = checkedBool(size, value);
      return;
    default: throw Error(CL_INVALID_VALUE);
    }
  });
}
