// The GPU device, in one context with the CPU. Without a GPU these tests are skipped.
#include "support/device_address.h"
#include "support/extension_function.h"
#include "support/opencl_fixture.h"
#include "support/recording.h"

#include <numeric>
#include <span>

namespace weft::test {
namespace {

class GpuTest : public OpenClTest {
protected:
  void SetUp() override {
    std::array devices{device, device};
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &devices[1], nullptr) != CL_SUCCESS)
      GTEST_SKIP() << "no GPU";
    context = create(clCreateContext, nullptr, 2, devices.data(), &appendMessage, &errors);
    cpuQueue = makeQueue(0);
    device = devices[1];
    queue = makeQueue(0);
  }

  static std::vector<int> from(int first, size_t count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
  }

  std::string errors;
  Owned<cl_command_queue> cpuQueue;
};

const char* const increment = "kernel void k(global int* x) { x[get_global_id(0)] += 1; }";

TEST_F(GpuTest, ABufferThatIsGivenByAddressFollowsItsCommands) {
  Owned kernel = makeKernel(increment);
  Owned numbers = addressedBuffer(context, from(0, 4));
  auto addresses = query<std::array<cl_ulong, 2>>(clGetMemObjectInfo, numbers, deviceAddressQuery);
  const size_t count = 3;
  for (int step = 0; step < 4; ++step) {
    cl_command_queue own = step % 2 ? cpuQueue : queue;
    check(setDeviceAddress(platform, kernel, 0, addresses[1 - step % 2] + sizeof(int)));
    check(clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
    check(clFinish(own));
  }
  EXPECT_EQ(download<int>(numbers), (std::vector{0, 5, 6, 7}));
}

TEST_F(GpuTest, AnUpdateReachesAJoinedCommandBuffer) {
  Owned kernel = makeKernel(increment);
  Owned numbers = upload(from(0, 2));
  setArguments(kernel, numbers);
  Recording recording(platform, queue, khr::mutableFlag);
  std::vector<khr::MutableHandle> commands(8);
  for (khr::MutableHandle& command : commands) command = recording.launchMutably(kernel, 2);
  check(recording.finalise());
  recording.replay();
  const size_t one = 1;
  check(recording.update({{.command = commands[3], .globalSize = &one}}));
  for (int i = 0; i < 3; ++i) recording.replay();
  EXPECT_EQ(download<int>(numbers), (std::vector{32, 30}));
}

TEST_F(GpuTest, ABufferFollowsItsCommandsBetweenDevices) {
  const size_t count = 1000;
  Owned kernel = makeKernel(increment);
  Owned numbers = upload(from(0, count));
  setArguments(kernel, numbers);
  Owned gate = create(clCreateUserEvent, context);
  cl_event previous = gate;
  std::vector<Owned<cl_event>> events;
  for (int step = 0; step < 30; ++step) {
    cl_event next = nullptr;
    check(clEnqueueNDRangeKernel(step % 3 ? queue : cpuQueue, kernel, 1, nullptr, &count, nullptr, 1,
                                 &previous, &next));
    previous = events.emplace_back(next);
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download<int>(numbers), from(30, count));
}

TEST_F(GpuTest, NarrowStoresKeepTheBitsOfFloatingPointResults) {
  Owned kernel = makeKernel(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    typedef struct __attribute__((packed)) { float value; } Packed;
    kernel void k(global uint* x) {
      float f = as_float(x[0]);
      half h = f;
      ((global uchar*)x)[4] = as_uint(f * 2);
      ((global ushort*)x)[4] = as_uint(f * 4);
      x[3] = as_ulong((double)f * 2);
      ((global Packed*)x)[4].value = f * 8;
      ((global uchar*)x)[20] = as_ushort(h * 2);
      ((global uchar2*)x)[12] = (uchar2)(as_ushort(h * 4), as_ushort(h * 8));
    })");
  Owned words = upload(std::vector<cl_uint>{0x3f812347, 0, 0, 0, 0, 0, 0});
  setArguments(kernel, words);
  check(enqueue(kernel, {.global = {1}}));
  EXPECT_EQ(download<cl_uint>(words),
            (std::vector<cl_uint>{0x3f812347, 0x47, 0x2347, 0xe0000000, 0x41012347, 0x09, 0x0909}));
}

TEST_F(GpuTest, AVoteOnAVectorsComparisonIsNotInverted) {
  Owned kernel = makeKernel(
      "kernel void k(global int* x) { x[0] = sub_group_any(any(vload2(0, x) > 5)) != 0; }", "-cl-std=CL3.0");
  Owned numbers = upload(std::vector{3, 7});
  setArguments(kernel, numbers);
  check(enqueue(kernel, {.global = {1}}));
  EXPECT_EQ(download<int>(numbers), (std::vector{1, 7}));
}

TEST_F(GpuTest, ThreadsThatRunSeveralWorkItemsRespectGuardsAndOffsets) {
  const int count = (1 << 21) + 12;
  Owned kernel =
      makeKernel("kernel void k(global int* x, int n) { int i = get_global_id(0); if (i < n) x[i] = i; }");
  for (size_t offset : {0, 4, 7}) {
    std::vector<int> expected = from(0, count + offset);
    std::fill_n(expected.begin(), offset, 0);
    std::fill(expected.begin() + count - 3, expected.end(), 0);
    EXPECT_TRUE(run<int>(kernel, {.global = {count}, .offset = {offset}}, count + offset, count - 3) ==
                expected);
  }
}

TEST_F(GpuTest, GroupsMayBeUnevenOrMoreThanOneGridHolds) {
  Owned kernel = makeKernel(R"(kernel void k(global int* x) {
    x[get_global_id(1)] = get_group_id(1) * 2 + work_group_scan_exclusive_add(1) + (get_local_size(1) == 1); })",
                            "-cl-std=CL3.0");
  std::vector<int> expected = from(0, 200'001);
  ++expected.back();
  EXPECT_TRUE(run<int>(kernel, {{1, expected.size()}, {1, 2}}, expected.size()) == expected);
}

TEST_F(GpuTest, VariantsShareProgramScopeVariables) {
  Owned kernel =
      makeKernel("global long total = 5; kernel void k(global long* x) { *x = total += get_global_id(0); }",
                 "-cl-std=CL3.0");
  const cl_long far = cl_long{1} << 40;
  EXPECT_EQ(run<cl_long>(kernel, {.global = {1}, .offset = {1}}, 1), std::vector<cl_long>{6});
  EXPECT_EQ(run<cl_long>(kernel, {.global = {1}, .offset = {far}}, 1), std::vector{far + 6});
  EXPECT_EQ(run<cl_long>(kernel, {{1}}, 1), std::vector{far + 6});
}

TEST_F(GpuTest, SharedMemoryMayBeUsedFromAnyElement) {
  const size_t count = 1 << 20;
  auto* shared = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE, (count + 1) * sizeof(int), 0));
  ASSERT_NE(shared, nullptr) << errors;
  std::iota(shared, shared + count + 1, 0);
  Owned kernel = makeKernel(increment);
  check(clSetKernelArgSVMPointer(kernel, 0, shared + 1));
  check(enqueue(kernel, {{count}}));
  check(clFinish(queue));
  EXPECT_EQ(shared[0], 0);
  EXPECT_TRUE(std::vector(shared + 1, shared + count + 1) == from(2, count));
  clSVMFree(context, shared);
}

TEST_F(GpuTest, UnifiedMemoryOfEachKindWorksInKernelsCopiesAndFills) {
  const size_t count = 1 << 16;
  const size_t bytes = count * sizeof(int);
  auto copy = WEFT_EXTENSION(clEnqueueMemcpyINTEL);
  Owned kernel = makeKernel(increment);
  for (void* block : {WEFT_EXTENSION(clHostMemAllocINTEL)(context, nullptr, bytes, 0, nullptr),
                      WEFT_EXTENSION(clDeviceMemAllocINTEL)(context, device, nullptr, bytes, 0, nullptr),
                      WEFT_EXTENSION(clSharedMemAllocINTEL)(context, device, nullptr, bytes, 0, nullptr)}) {
    ASSERT_NE(block, nullptr) << errors;
    auto* numbers = static_cast<int*>(block);
    std::vector<int> expected = from(1, count);
    const std::array pair{7, 8};
    std::ranges::copy(std::array{7, 9, 8, 9}, expected.begin());
    for (cl_command_queue copier : {queue.get(), cpuQueue.get()}) {
      std::vector<int> values = from(0, count);
      check(copy(copier, CL_TRUE, numbers, values.data(), bytes, 0, nullptr, nullptr));
      check(WEFT_EXTENSION(clEnqueueMigrateMemINTEL)(queue, numbers, bytes, 0, 0, nullptr, nullptr));
      check(WEFT_EXTENSION(clEnqueueMemFillINTEL)(queue, numbers, &pair, 8, 16, 0, nullptr, nullptr));
      check(WEFT_EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, numbers + 1));
      check(enqueue(kernel, {{count - 1}}));
      ASSERT_EQ(clFinish(queue), CL_SUCCESS) << errors;
      check(copy(copier, CL_TRUE, values.data(), numbers, bytes, 0, nullptr, nullptr));
      EXPECT_TRUE(values == expected);
    }
    check(WEFT_EXTENSION(clEnqueueMemsetINTEL)(queue, numbers, 1, bytes, 0, nullptr, nullptr));
    check(WEFT_EXTENSION(clMemBlockingFreeINTEL)(context, block));
    EXPECT_EQ(clFinish(queue), CL_SUCCESS) << errors;
  }
}

TEST_F(GpuTest, AReplayFetchesItsBuffersEachTime) {
  const size_t count = 1000;
  Owned kernel = makeKernel(increment);
  Owned numbers = upload(from(0, count));
  Owned copy = upload(std::vector<int>(count));
  setArguments(kernel, numbers);
  Recording recording(platform, queue);
  for (int i = 0; i < 3; ++i) check(recording.launch(kernel, count));
  check(recording.record("clCommandCopyBufferKHR", numbers.get(), copy.get(), size_t{0}, size_t{0},
                         count * sizeof(int)));
  check(recording.finalise());
  for (int round = 0; round < 2; ++round) {
    check(clEnqueueNDRangeKernel(cpuQueue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
    check(clFinish(cpuQueue));
    recording.replay();
    recording.replay();
    ASSERT_EQ(clFinish(queue), CL_SUCCESS) << errors;
  }
  EXPECT_EQ(download<int>(copy), from(14, count));
}

TEST_F(GpuTest, ASubGroupMeetsAgainAfterItsWorkItemsPart) {
  Owned kernel = makeKernel(R"(kernel void k(global int* x, volatile global int* turns) {
    int i = get_global_id(0), lane = get_sub_group_local_id(), sum = 0;
    for (int round = 0; round < 4; ++round) {
      for (int turn = 0; turn < (lane * 7 + round) % 5 * 40; ++turn) ++turns[i];
      sum += sub_group_reduce_add(1);
      if (lane % 2) continue;
      while (turns[i] % 64 != lane) ++turns[i];
      sum += 1000 * sub_group_ballot_bit_count(sub_group_ballot(1));
    }
    x[i] = sum;
  })",
                            "-cl-std=CL3.0");
  std::vector<int> expected(256, 4 * 32);
  for (size_t item = 0; item < expected.size(); item += 2) expected[item] += 4 * 16'000;
  EXPECT_EQ(run<int>(kernel, {{256}, {128}}, 256, upload(std::vector(256, 0))), expected);
}

TEST_F(GpuTest, PrintfCopiesItsStrings) {
  Owned kernel = makeKernel(
      R"(kernel void k(global int* x) { printf("plain\n"); printf("%*d%% %s %v2hlf\n", 3, 7, *x ? "no" : "yes", (float2)0.5f); })");
  testing::internal::CaptureStdout();
  run<int>(kernel, {{1}}, 1);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "plain\n  7% yes 0.500000,0.500000\n");
}

TEST_F(GpuTest, ALongRunOfLaunchesKeepsItsOrderAndArguments) {
  Owned even = makeKernel(
      "kernel void k(global uint* x, uint n) { x[get_global_id(0)] = x[get_global_id(0)] * 3 + n; }");
  Owned odd = makeKernel("kernel void k(global uint* x, local uint* y, uint n) { y[get_local_id(0)] = n; "
                         "barrier(CLK_LOCAL_MEM_FENCE); x[get_global_id(0)] ^= y[0]; }");
  std::vector<cl_uint> expected(256, 1);
  Owned numbers = upload(expected);
  for (cl_uint step = 0; step < 5000; ++step) {
    const size_t count = 32 * (1 + step % 8);
    const bool isOdd = step % 3 == 0;
    cl_kernel kernel = isOdd ? odd : even;
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), std::array{numbers.get()}.data()));
    if (isOdd) check(clSetKernelArg(kernel, 1, 1024 * (1 + step % 5), nullptr));
    check(clSetKernelArg(kernel, isOdd ? 2 : 1, sizeof step, &step));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
    if (step % 997 == 0) check(clFlush(queue));
    for (cl_uint& number : std::span(expected).first(count))
      number = isOdd ? number ^ step : number * 3 + step;
  }
  EXPECT_EQ(download<cl_uint>(numbers), expected);
}

TEST_F(GpuTest, EveryVariantGivesTheFirstLaunchsBitsUnderRelaxedMaths) {
  const int side = 512;
  Owned kernel = makeKernel(R"(kernel void k(global float* c, global const float* a, int n) {
    int j = get_global_id(0), i = get_global_id(1);
    c[i * n + j] = 1.f / n;
    for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * a[k * n + j] / (n - 3) + a[k] * 0.1f;
  })",
                            "-cl-fast-relaxed-math");
  std::vector<float> factors(size_t{side} * side);
  for (size_t i = 0; i < factors.size(); ++i) factors[i] = 1 / static_cast<float>(1 + i % 1013);
  Owned matrix = upload(factors);
  std::vector first = run<cl_uint>(kernel, {{side, side}}, factors.size(), matrix, side);
  for (int round = 0; round < 1000; ++round)
    ASSERT_TRUE(run<cl_uint>(kernel, {{side, side}}, factors.size(), matrix, side) == first) << round;
}

TEST_F(GpuTest, AGroupMayUseAllOfTheLocalMemory) {
  cl_ulong bytes = 0;
  check(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof bytes, &bytes, nullptr));
  EXPECT_GE(bytes, 64 << 10);
  Owned kernel = makeKernel(R"(kernel void k(global int* x, int count, local int* all) {
    for (int i = get_local_id(0); i < count; i += 64) all[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_local_id(0)] = all[count - 64 + get_local_id(0)];
  })");
  const int count = static_cast<int>(bytes / sizeof(int));
  check(clSetKernelArg(kernel, 2, bytes, nullptr));
  EXPECT_EQ(run<int>(kernel, {{64}, {64}}, 64, count), from(count - 64, 64));
}

TEST_F(GpuTest, GroupsThatFillLocalMemoryRunEveryWorkItemOnce) {
  Owned kernel =
      makeKernel(R"(__attribute__((reqd_work_group_size(29, 1, 1))) kernel void k(global int* x, int at) {
    local int tables[29][540];
    for (int i = 0; i < 540; ++i) tables[get_local_id(0)][i] = i + get_group_id(0) * 29 + get_local_id(0);
    x[get_global_id(0)] += tables[get_local_id(0)][at];
  })",
                 "-cl-std=CL3.0");
  EXPECT_EQ(run<int>(kernel, {{100}, {29}}, 100, 7), from(7, 100));
}

TEST_F(GpuTest, NvidiasCardsTakePtx) {
  constexpr cl_device_info warpSizeQuery = 0x4003;
  cl_uint warp = 0;
  if (clGetDeviceInfo(device, warpSizeQuery, sizeof warp, &warp, nullptr) != CL_SUCCESS) return;
  EXPECT_EQ(warp, 32);
  context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  queue = makeQueue(0);
  Owned kernel = makeKernel(R"(kernel void k(global int* x) {
    ulong place;
    asm("{ .reg .b32 t; mov.u32 t, %%tid.x; mad.wide.u32 %0, t, 4, %1; }" : "=l"(place) : "l"(x));
    asm volatile("st.global.u32 [%0], %1;" :: "l"(place), "r"((int)get_local_id(0)) : "memory");
  })");
  EXPECT_EQ(run<int>(kernel, {{64}, {64}}, 64), from(0, 64));
}

TEST_F(GpuTest, AFilterSeesWhatWasLastWritten) {
  Owned write = makeKernel(R"(kernel void k(write_only image2d_t to, global int* count) {
    *count += 4;
    write_imagef(to, (int2)0, (float4)(*count, 0, 0, 0));
  })");
  Owned filter = makeKernel(R"(kernel void k(global int* sum, read_only image2d_t from) {
    *sum += read_imagef(from, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP, (float2)0).x;
  })");
  // Textures read the rows of the second themselves, and a copy of the first.
  for (size_t width : {3, 8}) {
    const cl_image_format format{CL_R, CL_FLOAT};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, 2, 0, 0, 0, 0, 0, 0, {}};
    Owned image = create(clCreateImage, context, CL_MEM_READ_WRITE, &format, &shape, nullptr);
    Owned count = upload(std::vector{0});
    Owned sum = upload(std::vector{0});
    setArguments(write, image, count);
    setArguments(filter, sum, image);
    Recording recording(platform, queue);
    for (cl_kernel kernel : {filter.get(), write.get(), filter.get(), write.get()})
      check(recording.launch(kernel, 1));
    check(recording.finalise());
    for (int round = 0; round < 4; ++round) {
      recording.replay();
      check(enqueue(filter, {{1}}));
      check(enqueue(write, {{1}}));
    }
    // A quarter of each value but the last.
    EXPECT_EQ(download<int>(sum), std::vector{11 * 12 / 2}) << errors;
  }
}

// Last, since the driver refuses all work after a fault.
TEST_F(GpuTest, AFaultIsAnErrorWithACause) {
  Owned kernel = makeKernel("kernel void k(global int* x, long far) { x[far] = 1; }");
  Owned out = upload(std::vector{0});
  setArguments(kernel, out, cl_long{1} << 44);
  check(enqueue(kernel, {{1}}));
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "kernel 'k'", errors);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "CUDA_ERROR_", errors);
  EXPECT_ANY_THROW(download<int>(out));
}

} // namespace
} // namespace weft::test
