#include "support/opencl_fixture.h"

#include <CL/cl_gl.h>

#include <algorithm>
#include <span>

namespace weft::test {
namespace {

using PlatformTest = OpenClTest;

TEST_F(PlatformTest, NoDispatchEntryIsNull) {
  // The loader of OpenCL 3.1 calls one more than that of 3.0.
  std::span entries(*reinterpret_cast<const uintptr_t* const*>(platform), 150);
  EXPECT_EQ(std::ranges::count(entries, 0), 0);
}

TEST_F(PlatformTest, ItListsTheExtensionsThatAllItsDevicesHave) {
  cl_uint count = 0;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  if (count != 1) GTEST_SKIP() << "there are other devices";
  EXPECT_EQ(query<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_EXTENSIONS),
            query<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
}

TEST_F(PlatformTest, QueriesKeepToTheCallersSpace) {
  std::array<char, 5> name{'?'};
  EXPECT_EQ(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 4, name.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(name[0], '?');
  EXPECT_EQ(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 5, name.data(), nullptr), CL_SUCCESS);
  EXPECT_STREQ(name.data(), "Weft");
  EXPECT_EQ(clGetDeviceInfo(device, CL_PLATFORM_NAME, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(PlatformTest, DevicesAreFoundByType) {
  cl_uint count = 0;
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(clGetDeviceIDs(platform, 1 << 20, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
}

TEST_F(PlatformTest, AHandleOfAnotherTypeIsRefused) {
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context.get())), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clRetainContext(reinterpret_cast<cl_context>(queue.get())), CL_INVALID_CONTEXT);
  EXPECT_EQ(clReleaseMemObject(reinterpret_cast<cl_mem>(device)), CL_INVALID_MEM_OBJECT);
}

TEST_F(PlatformTest, AbsentFeaturesGiveTheSpecifiedErrors) {
  EXPECT_EQ(creationCode(clCreateFromGLBuffer, context, 0, 1), CL_INVALID_CONTEXT);
}

TEST_F(PlatformTest, PropertiesAreChecked) {
  auto id = reinterpret_cast<cl_context_properties>(platform);
  const std::array<cl_context_properties, 5> twice{CL_CONTEXT_PLATFORM, id, CL_CONTEXT_PLATFORM, id, 0};
  EXPECT_EQ(creationCode(clCreateContext, twice.data(), 1, &device, nullptr, nullptr), CL_INVALID_PROPERTY);
  const std::array<cl_queue_properties, 3> inOrderOnDevice{CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE, 0};
  EXPECT_EQ(creationCode(clCreateCommandQueueWithProperties, context, device, inOrderOnDevice.data()),
            CL_INVALID_VALUE);
}

TEST_F(PlatformTest, AContextLivesAsLongAsItsQueue) {
  std::string calls;
  check(clSetContextDestructorCallback(
      context, [](cl_context, void* text) { *static_cast<std::string*>(text) += 'a'; }, &calls));
  check(clSetContextDestructorCallback(
      context, [](cl_context, void* text) { *static_cast<std::string*>(text) += 'b'; }, &calls));
  EXPECT_EQ(query<cl_uint>(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT), 1U);
  context.reset();
  EXPECT_EQ(calls, "");
  queue.reset();
  EXPECT_EQ(calls, "ba");
}

} // namespace
} // namespace weft::test
