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

TEST_F(SharingTest, PipesCarryEveryPacketRoundTheRing) {
  Owned program = fromSource(R"(
    #define MOVE(end, packet)                                                          \
      reserve_id_t id;                                                                 \
      if (form == 0) {                                                                 \
        end##_pipe(p, packet);                                                         \
      } else if (form == 1) {                                                          \
        id = work_group_reserve_##end##_pipe(p, get_local_size(0));                    \
        if (is_valid_reserve_id(id)) end##_pipe(p, id, get_local_id(0), packet);       \
        work_group_commit_##end##_pipe(p, id);                                         \
      } else {                                                                         \
        id = sub_group_reserve_##end##_pipe(p, get_sub_group_size());                  \
        end##_pipe(p, id, get_sub_group_local_id(), packet);                           \
        sub_group_commit_##end##_pipe(p, id);                                          \
      }
    kernel void put(write_only pipe int p, int form) { int value = get_global_id(0) + 1; MOVE(write, &value) }
    kernel void take(global int* out, read_only pipe int p, int form) { MOVE(read, out + get_global_id(0)) })");
  ASSERT_EQ(build(program, "-cl-std=CL3.0"), CL_SUCCESS) << buildLog(program);
  Owned put = create(clCreateKernel, program, "put");
  Owned take = create(clCreateKernel, program, "take");
  Owned pipe = create(clCreatePipe, context, 0, sizeof(int), 1001, nullptr);
  std::vector<int> expected(700);
  std::iota(expected.begin(), expected.end(), 1);
  for (int form = 0; form < 3; ++form) {
    setArguments(put, pipe, form);
    check(enqueue(put, {{700}, {35}}));
    auto out = run<int>(take, {{700}, {35}}, 700, pipe, form);
    std::ranges::sort(out);
    EXPECT_EQ(out, expected) << form;
  }
}

TEST_F(SharingTest, PacketsAppearWhenAllBeforeThemAreCommitted) {
  Owned kernel = makeKernel(R"(
    kernel void k(global int* out, write_only pipe int w, read_only pipe int r) {
      int seven = 7, eight = 8;
      reserve_id_t first = reserve_write_pipe(w, 1), second = reserve_write_pipe(w, 1);
      *out++ = is_valid_reserve_id(reserve_write_pipe(w, 1)) + is_valid_reserve_id(CLK_NULL_RESERVE_ID);
      *out++ = write_pipe(w, second, 1, &eight) < 0;
      write_pipe(w, second, 0, &eight);
      commit_write_pipe(w, second);
      *out++ = get_pipe_num_packets(r);
      write_pipe(w, first, 0, &seven);
      commit_write_pipe(w, first);
      *out++ = get_pipe_num_packets(r) * 10 + get_pipe_max_packets(w);
      while (read_pipe(r, out) == 0) ++out;
    })",
                            "-cl-std=CL2.0");
  Owned pipe = create(clCreatePipe, context, 0, sizeof(int), 2, nullptr);
  EXPECT_EQ(run<int>(kernel, {{1}}, 7, pipe, pipe), (std::vector{0, 1, 0, 22, 7, 8, 0}));

  cl_mem handle = pipe;
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&handle)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(creationCode(clCreatePipe, context, 0, 0, 2, nullptr), CL_INVALID_PIPE_SIZE);
}

} // namespace
} // namespace weft::test
