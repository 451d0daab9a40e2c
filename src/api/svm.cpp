// Shared virtual memory. A CPU's kernels can reach all of the process's memory, and a GPU's driver moves
// pages by itself, so mapping, unmapping and migrating only take their turn in the queue.
#include "api/addresses.h"

#include <bit>

namespace weft {
namespace {

using FreeCallback = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);

void checkSvmFlags(cl_svm_mem_flags flags) {
  checkFlags(flags, kernelAccess | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
  require(!(flags & CL_MEM_SVM_ATOMICS) || flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_INVALID_VALUE);
}

} // namespace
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
