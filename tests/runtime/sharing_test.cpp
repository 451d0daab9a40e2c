// Shared virtual memory and pipes.
#include "support/opencl_fixture.h"

#include <algorithm>
#include <numeric>

namespace weft::test {
namespace {

using SharingTest = OpenClTest;

TEST_F(SharingTest, KernelsFollowTheHostsPointers) {
  Owned kernel = makeKernel("typedef struct { global int* values; } Node;"
                            "kernel void k(global Node* node, global int* out) {"
                            "  if (out) out[get_global_id(0)] = node->values[get_global_id(0)] + 1; }");
  std::vector values{1, 2, 3};
  int* node = values.data();
  auto* out = static_cast<int*>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 4 * sizeof(int), 0));
  const int nine = 9;
  check(clEnqueueSVMMemFill(queue, out, &nine, sizeof nine, 4 * sizeof(int), 0, nullptr, nullptr));
  check(clSetKernelArgSVMPointer(kernel, 0, static_cast<void*>(&node)));
  check(clSetKernelArgSVMPointer(kernel, 1, out + 1));
  check(enqueue(kernel, {{3}}));
  check(clEnqueueSVMMemcpy(queue, CL_TRUE, values.data(), out, 3 * sizeof(int), 0, nullptr, nullptr));
  EXPECT_EQ(values, (std::vector{9, 2, 3}));

  // A null buffer replaces the address.
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), nullptr));
  check(enqueue(kernel, {{3}}));
  check(clFinish(queue));
  EXPECT_EQ(out[1], 2);
  clSVMFree(context, out);
}

TEST_F(SharingTest, BlocksAreAlignedAndKnownUntilFreed) {
  EXPECT_EQ(clSVMAlloc(context, 0, 64, 3), nullptr);
  EXPECT_EQ(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 64, 0), nullptr);
  void* block = clSVMAlloc(context, 0, 256, 4096);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 4096, 0U);
  char* middle = static_cast<char*>(block) + 128;
  EXPECT_EQ(creationCode(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 129, middle), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, block, middle - 1, 128, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  Owned buffer = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 128, middle);
  EXPECT_TRUE(query<cl_bool>(clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
  check(clEnqueueSVMFree(queue, 1, &block, nullptr, nullptr, 0, nullptr, nullptr));
  check(clFinish(queue));
  EXPECT_FALSE(query<cl_bool>(clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
}

} // namespace
} // namespace weft::test
