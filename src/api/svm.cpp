// Shared virtual memory. A CPU's kernels can reach all of the process's memory, and a GPU's driver moves
// pages by itself, so mapping, unmapping and migrating only take their turn in the queue.
#include "api/command.h"
#include "runtime/kernel.h"

#include <bit>

namespace weft {
namespace {

using FreeCallback = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);

void checkSvmFlags(cl_svm_mem_flags flags) {
  checkFlags(flags, kernelAccess | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
  require(!(flags & CL_MEM_SVM_ATOMICS) || flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_INVALID_VALUE);
}

/// A range that starts in a block from clSVMAlloc must end in it.
Place checkedRange(const Command& command, const void* address, size_t size) {
  require(address != nullptr, CL_INVALID_VALUE);
  require(size <= command.context().sharedMemory().bytesFrom(address).value_or(size), CL_INVALID_VALUE);
  return {.buffer = {}, .host = const_cast<void*>(address)};
}

bool overlap(const void* a, const void* b, size_t size) {
  auto [low, high] = std::minmax({reinterpret_cast<uintptr_t>(a), reinterpret_cast<uintptr_t>(b)});
  return high - low < size;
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
    return withCauseReported(
        context, [&] { return context.sharedMemory().allocate(size, alignment, context.deviceMemory()); });
  });
}

void CL_API_CALL clSVMFree(cl_context context, void* address) {
  guard([&] { checked<Context>(context).sharedMemory().free(address); });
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
      for (void* address : addresses) context.sharedMemory().free(address);
    };
    command.enqueue(CL_COMMAND_SVM_FREE, command.device().prepareCall(std::move(release)));
  });
}

cl_int CL_API_CALL clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void* to, const void* from,
                                      size_t size, cl_uint waitCount, const cl_event* waitList,
                                      cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    if (size == 0) return command.enqueue(CL_COMMAND_SVM_MEMCPY, nullptr, blocks);
    Place target = checkedRange(command, to, size);
    Place source = checkedRange(command, from, size);
    require(!overlap(to, from, size), CL_MEM_COPY_OVERLAP);
    command.enqueueCopy(CL_COMMAND_SVM_MEMCPY, std::move(target), std::move(source), {size, 1, 1}, blocks);
  });
}

cl_int CL_API_CALL clEnqueueSVMMemFill(cl_command_queue queue, void* address, const void* pattern,
                                       size_t patternSize, size_t size, cl_uint waitCount,
                                       const cl_event* waitList, cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    std::span bytes = checkedPattern(pattern, patternSize, reinterpret_cast<uintptr_t>(address), size);
    if (size == 0) return command.enqueue(CL_COMMAND_SVM_MEMFILL);
    Place target = checkedRange(command, address, size);
    require(!command.device().memory() || command.context().sharedMemory().bytesFrom(address),
            CL_INVALID_VALUE);
    command.enqueueFill(CL_COMMAND_SVM_MEMFILL, std::move(target), size, bytes);
  });
}

cl_int CL_API_CALL clEnqueueSVMMap(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void* address,
                                   size_t size, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* event) {
  return guard([&] {
    Command command(queue, waitCount, waitList, event);
    checkedRange(command, address, size);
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
    for (cl_uint i = 0; i < count; ++i) checkedRange(command, addresses[i], sizes ? sizes[i] : 0);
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

cl_int CL_API_CALL clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                                       const void* value) {
  return guard([&] {
    checkHandle(kernel);
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
      return require(size % sizeof(void*) == 0 && (value || size == 0), CL_INVALID_VALUE);
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      require(size == sizeof(cl_bool) && value, CL_INVALID_VALUE);
      return require(!*static_cast<const cl_bool*>(value) ||
                         checked<Kernel>(kernel).context().someDeviceSharesHostMemory(),
                     CL_INVALID_OPERATION);
    default: throw Error(CL_INVALID_VALUE);
    }
  });
}
