// Transfers and migration on the stand-in's cards.
#include "abi/image_descriptor.h"
#include "hip/fixture.h"
#include "support/extension_function.h"

namespace weft::test::hip {
namespace {

using HipMemoryTest = HipTest;
using HipXnackTest = HipTest;

TEST_F(HipMemoryTest, ABufferFollowsItsCommandsBetweenCardsAndTheCpu) {
  Owned kernel = makeKernel(addSource);
  Owned numbers = upload(from(0, 1000));
  setArguments(kernel, numbers, 1);
  for (int card : {0, 1, -1, 2, 0, -1, 1}) {
    use(card);
    ASSERT_EQ(await(start(kernel, 1000)), CL_COMPLETE);
  }
  EXPECT_EQ(download<int>(numbers), from(7, 1000));
  std::vector<int> cards;
  for (const Launch& launch : takeLaunches()) cards.push_back(launch.card);
  EXPECT_EQ(cards, (std::vector{0, 1, 2, 0, 1}));
}

TEST_F(HipMemoryTest, AKernelFindsAnImagesTexelsThroughItsDescriptor) {
  Owned kernel = buildKernel(R"(kernel void k(read_only image2d_t in, sampler_t sampler, global float4* out) {
    *out = read_imagef(in, sampler, (float2)(1.2f, 0.7f));
  })");
  std::vector<int> texels = from(100, 12);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = 4;
  shape.image_height = 3;
  Owned image = create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels.data());
  const std::array<cl_sampler_properties, 3> linear{CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  Owned sampler = create(clCreateSamplerWithProperties, context, linear.data());
  Owned out = upload(from(0, 4));
  setArguments(kernel, image, sampler, out);
  int last = 0;
  watch([&](const Launch& launch) {
    const auto& descriptor = *reinterpret_cast<abi::ImageDescriptor*>(
        reach(launch, argumentAt<uint64_t>(launch, 0), sizeof(abi::ImageDescriptor)));
    uint64_t address = reinterpret_cast<uintptr_t>(descriptor.data) + 2 * descriptor.pitch[0] + 12;
    std::memcpy(&last, reach(launch, address, sizeof last), sizeof last);
    return 1000;
  });
  ASSERT_EQ(await(start(kernel, 1)), CL_COMPLETE);
  EXPECT_EQ(last, 111);
}

TEST_F(HipMemoryTest, OnlyBytesThatAreOutOfDateMove) {
  Owned kernel = makeKernel(addSource);
  Owned numbers = upload(from(0, 4096));
  setArguments(kernel, numbers, 1);
  for (int round = 0; round < 3; ++round) ASSERT_EQ(await(start(kernel, 4096)), CL_COMPLETE);
  EXPECT_EQ(count("bytes copied"), 4096 * 4);

  const cl_buffer_region region{1024, 1024};
  Owned part = create(clCreateSubBuffer, numbers, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  setArguments(kernel, part, 100);
  use(-1);
  ASSERT_EQ(await(start(kernel, 256)), CL_COMPLETE);
  use(1);
  setArguments(kernel, numbers, 1);
  ASSERT_EQ(await(start(kernel, 4096)), CL_COMPLETE);
  EXPECT_EQ(count("bytes copied"), 4096 * 4 + 2 * 1024);
  std::vector<int> expected = from(4, 4096);
  for (size_t i = 256; i < 512; ++i) expected[i] += 100;
  EXPECT_EQ(download<int>(numbers), expected);
}

TEST_F(HipMemoryTest, FillsOfEachPatternSizeStayInTheirRange) {
  for (size_t period = 1; period <= 128; period *= 2) {
    std::vector<uint8_t> expected(1024, 0xee);
    Owned buffer = upload(expected);
    std::vector<uint8_t> pattern(period);
    std::iota(pattern.begin(), pattern.end(), 1);
    check(clEnqueueFillBuffer(queue, buffer, pattern.data(), period, 128, 640, 0, nullptr, nullptr));
    for (size_t i = 0; i < 640; ++i) expected[128 + i] = pattern[i % period];
    EXPECT_EQ(download<uint8_t>(buffer), expected) << period;
  }
  for (const char* fill : {"hipMemsetD8Async", "hipMemsetD16Async", "hipMemsetD32Async"})
    EXPECT_EQ(count(fill), 1) << fill;
}

TEST_F(HipMemoryTest, ABoxThatTheDriverRefusesIsCopiedInParts) {
  const std::array<size_t, 3> origin{8, 1, 1};
  const std::array<size_t, 3> zero{};
  const std::array<size_t, 3> region{8, 2, 2};
  for (bool isRefused : {false, true}) {
    Owned source = upload(from(0, 64));
    Owned target = upload(std::vector<int>(8));
    if (isRefused) failNext("hipMemcpy2DAsync", 1);
    check(clEnqueueCopyBufferRect(queue, source, target, origin.data(), zero.data(), region.data(), 16, 64, 8,
                                  16, 0, nullptr, nullptr));
    EXPECT_EQ(download<int>(target), (std::vector{22, 23, 26, 27, 38, 39, 42, 43}));
    // One for each slice of each round, and the refusal.
    EXPECT_EQ(count("hipMemcpy2DAsync"), isRefused ? 5 : 2);
  }
  std::vector<int> box(8);
  check(clEnqueueReadBufferRect(queue, upload(from(0, 64)), CL_TRUE, origin.data(), zero.data(),
                                region.data(), 16, 64, 8, 16, box.data(), 0, nullptr, nullptr));
  EXPECT_EQ(box, (std::vector{22, 23, 26, 27, 38, 39, 42, 43}));
}

TEST_F(HipMemoryTest, ALargeBufferIsPinnedWhenItIsMapped) {
  const size_t items = 1 << 20;
  Owned kernel = buildKernel(addSource);
  Owned numbers = upload(from(0, items));
  setArguments(kernel, numbers, 5);
  check(enqueue(kernel, {{items}}));
  cl_int code = CL_SUCCESS;
  auto* mapped = static_cast<int*>(clEnqueueMapBuffer(queue, numbers, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                      items * 4, 0, nullptr, nullptr, &code));
  check(code);
  EXPECT_EQ(std::vector(mapped, mapped + items), from(5, items));
  EXPECT_EQ(count("hipHostRegister"), 1);
  mapped[9] = -5;
  check(clEnqueueUnmapMemObject(queue, numbers, mapped, 0, nullptr, nullptr));
  check(enqueue(kernel, {{items}}));
  EXPECT_EQ(download<int>(numbers)[9], 0);
}

TEST_F(HipMemoryTest, ExhaustedMemoryIsAnErrorThatPasses) {
  Owned kernel = buildKernel(addSource);
  Owned numbers = upload(from(0, 64));
  setArguments(kernel, numbers, 1);
  failNext("hipMalloc", outOfMemory);
  EXPECT_EQ(enqueue(kernel, {{64}}), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_NE(errors.find("hipErrorOutOfMemory"), std::string::npos) << errors;
  check(enqueue(kernel, {{64}}));
  EXPECT_EQ(download<int>(numbers), from(1, 64));
}

TEST_F(HipMemoryTest, SharedMemoryIsPinnedUnlessAllCardsHaveXnack) {
  Owned kernel = buildKernel(addSource);
  auto* shared = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE, 64 * sizeof(int), 0));
  ASSERT_NE(shared, nullptr);
  EXPECT_EQ(count("hipHostMalloc"), 1);
  EXPECT_EQ(count("hipMallocManaged"), 0);
  std::iota(shared, shared + 64, 0);
  setArguments(kernel, cl_mem{}, 3);
  check(clSetKernelArgSVMPointer(kernel, 0, shared));
  ASSERT_EQ(await(start(kernel, 64)), CL_COMPLETE);
  EXPECT_EQ(std::vector(shared, shared + 64), from(3, 64));
  clSVMFree(context, shared);
}

TEST_F(HipXnackTest, SharedMemoryIsManagedAndMovesOnRequest) {
  void* shared = WEFT_EXTENSION(clSharedMemAllocINTEL)(context, device, nullptr, 4096, 0, nullptr);
  EXPECT_EQ(count("hipMallocManaged"), 1);
  for (cl_mem_migration_flags flags : {0, CL_MIGRATE_MEM_OBJECT_HOST})
    check(WEFT_EXTENSION(clEnqueueMigrateMemINTEL)(queue, shared, 4096, flags, 0, nullptr, nullptr));
  check(clFinish(queue));
  EXPECT_EQ(count("hipMemPrefetchAsync"), 2);
  check(WEFT_EXTENSION(clMemBlockingFreeINTEL)(context, shared));
}

} // namespace
} // namespace weft::test::hip
