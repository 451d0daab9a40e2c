// cl_intel_unified_shared_memory.
#include "support/extension_function.h"
#include "support/opencl_fixture.h"

#include <thread>

namespace weft::test {
namespace {

class UsmTest : public OpenClTest {
protected:
  int* allocateShared(size_t count) const {
    return static_cast<int*>(
        WEFT_EXTENSION(clSharedMemAllocINTEL)(context, nullptr, nullptr, count * sizeof(int), 0, nullptr));
  }
  template <class T>
  T about(const void* address, cl_mem_info_intel name) const {
    return query<T>(WEFT_EXTENSION(clGetMemAllocInfoINTEL), context, address, name);
  }
  cl_uint typeOf(const void* address) const { return about<cl_uint>(address, CL_MEM_ALLOC_TYPE_INTEL); }
  cl_int freeAndWait(void* address) const { return WEFT_EXTENSION(clMemBlockingFreeINTEL)(context, address); }

  /// Holds back the queue's later commands.
  Owned<cl_event> closeGate() const {
    Owned gate = create(clCreateUserEvent, context);
    cl_event handle = gate;
    check(clEnqueueBarrierWithWaitList(queue, 1, &handle, nullptr));
    return gate;
  }
};

TEST_F(UsmTest, BlocksAreKnownFromAnyAddressUntilFreed) {
  const std::array<cl_mem_properties_intel, 3> properties{CL_MEM_ALLOC_FLAGS_INTEL,
                                                          CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
  auto* block = static_cast<char*>(
      WEFT_EXTENSION(clDeviceMemAllocINTEL)(context, device, properties.data(), 100, 4096, nullptr));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 4096, 0U);
  EXPECT_EQ(typeOf(block + 99), CL_MEM_TYPE_DEVICE_INTEL);
  EXPECT_EQ(typeOf(block + 100), CL_MEM_TYPE_UNKNOWN_INTEL);
  EXPECT_EQ(about<void*>(block + 99, CL_MEM_ALLOC_BASE_PTR_INTEL), block);
  EXPECT_EQ(about<size_t>(block + 99, CL_MEM_ALLOC_SIZE_INTEL), 100U);
  EXPECT_EQ(about<cl_device_id>(block, CL_MEM_ALLOC_DEVICE_INTEL), device);
  EXPECT_EQ(about<cl_bitfield>(block, CL_MEM_ALLOC_FLAGS_INTEL), properties[1]);
  EXPECT_EQ(freeAndWait(block + 1), CL_INVALID_VALUE);
  EXPECT_EQ(WEFT_EXTENSION(clMemFreeINTEL)(context, block), CL_SUCCESS);
  EXPECT_EQ(freeAndWait(block), CL_INVALID_VALUE);
  EXPECT_EQ(freeAndWait(nullptr), CL_SUCCESS);

  void* svm = clSVMAlloc(context, 0, 8, 0);
  EXPECT_EQ(about<void*>(svm, CL_MEM_ALLOC_BASE_PTR_INTEL), nullptr);
  EXPECT_EQ(freeAndWait(svm), CL_INVALID_VALUE);
}

TEST_F(UsmTest, BadRequestsGetTheirCodes) {
  auto codeFor = [&](std::vector<cl_mem_properties_intel> properties, size_t size, cl_uint alignment) {
    cl_int code = CL_SUCCESS;
    WEFT_EXTENSION(clHostMemAllocINTEL)(context, properties.data(), size, alignment, &code);
    return code;
  };
  EXPECT_EQ(codeFor({0}, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(codeFor({0}, SIZE_MAX, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(codeFor({0}, 8, 3), CL_INVALID_VALUE);
  EXPECT_EQ(codeFor({1, 1, 0}, 8, 0), CL_INVALID_PROPERTY);
  EXPECT_EQ(codeFor({CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0}, 8, 0),
            CL_INVALID_PROPERTY);
  cl_int code = CL_SUCCESS;
  WEFT_EXTENSION(clDeviceMemAllocINTEL)(context, nullptr, nullptr, 8, 0, &code);
  EXPECT_EQ(code, CL_INVALID_DEVICE);

  int* block = allocateShared(4);
  auto copy = WEFT_EXTENSION(clEnqueueMemcpyINTEL);
  EXPECT_EQ(copy(queue, CL_TRUE, block, block + 1, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy(queue, CL_TRUE, block, block + 3, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(WEFT_EXTENSION(clEnqueueMemFillINTEL)(queue, block + 1, block, 8, 8, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(UsmTest, CommandsTakeAddressesWithinBlocks) {
  Owned kernel = makeKernel("kernel void k(global int* x) { x[get_global_id(0)] += 1; }");
  int* block = allocateShared(4);
  const int five = 5;
  check(WEFT_EXTENSION(clEnqueueMemsetINTEL)(queue, block, 0xff, 16, 0, nullptr, nullptr));
  check(WEFT_EXTENSION(clEnqueueMemFillINTEL)(queue, block + 2, &five, 4, 8, 0, nullptr, nullptr));
  check(WEFT_EXTENSION(clEnqueueMigrateMemINTEL)(queue, block + 1, 8, 0, 0, nullptr, nullptr));
  check(WEFT_EXTENSION(clEnqueueMemAdviseINTEL)(queue, block, 16, 0, 0, nullptr, nullptr));
  check(WEFT_EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, block + 1));
  check(enqueue(kernel, {{2}}));
  std::vector<int> values(4);
  check(WEFT_EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_TRUE, values.data(), block, 16, 0, nullptr, nullptr));
  EXPECT_EQ(values, (std::vector{-1, 0, 6, 5}));
}

TEST_F(UsmTest, ABlockingFreeWaitsForTheCommandsThatMayUseTheBlock) {
  Owned kernel = makeKernel("kernel void k(global int* out, ulong from) { *out = *(global int*)from; }");
  Owned out = upload(std::vector{0});
  int* used = allocateShared(1);
  *used = 7;
  setArguments(kernel, out, reinterpret_cast<uintptr_t>(used));
  Owned gate = closeGate();
  check(enqueue(kernel, {{1}}));
  // Waiting for that launch would never end.
  check(freeAndWait(allocateShared(1)));

  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes));
  cl_event handle = nullptr;
  const size_t one = 1;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, &handle));
  Owned launch(handle);
  std::jthread opener([&] { clSetUserEventStatus(gate, CL_COMPLETE); });
  check(freeAndWait(used));
  EXPECT_EQ(statusOf(launch), CL_COMPLETE);
  EXPECT_EQ(download<int>(out), std::vector{7});
}

TEST_F(UsmTest, ABlockFreedInACallbackOutlastsItsCommands) {
  // Large enough to be unmapped when it goes.
  int* block = allocateShared(1 << 20);
  *block = 7;
  Owned gate = closeGate();
  int value = 0;
  check(WEFT_EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_FALSE, &value, block, 4, 0, nullptr, nullptr));
  std::function<void()> release = [&] { EXPECT_EQ(freeAndWait(block), CL_SUCCESS); };
  auto call = [](cl_event, cl_int, void* function) { (*static_cast<std::function<void()>*>(function))(); };
  check(clSetEventCallback(gate, CL_COMPLETE, call, &release));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
  EXPECT_EQ(value, 7);
  EXPECT_EQ(typeOf(block), CL_MEM_TYPE_UNKNOWN_INTEL);
}

} // namespace
} // namespace weft::test
