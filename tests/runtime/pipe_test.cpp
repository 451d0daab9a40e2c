// Host pipes. These tests run with WEFT_DEVICES=cpu,fpga.
#include "support/opencl_fixture.h"

#include <span>
#include <thread>

namespace weft::test {
namespace {

constexpr cl_int pipeFull = -1111;
constexpr cl_int pipeEmpty = -1112;

class PipeTest : public OpenClTest {
protected:
  PipeTest() {
    EXPECT_EQ(creationCode(clCreatePipe, context, CL_MEM_HOST_READ_ONLY, 4, 4, nullptr), CL_INVALID_VALUE);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, nullptr));
    context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue = makeQueue(0);
    toKernel = create(clCreatePipe, context, CL_MEM_HOST_WRITE_ONLY, sizeof(int), 7, nullptr);
    toHost = create(clCreatePipe, context, CL_MEM_HOST_READ_ONLY, sizeof(int), 5, nullptr);
  }

  template <class Result, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(
        clGetExtensionFunctionAddressForPlatform(platform, name))(arguments...);
  }
  cl_int read(cl_mem pipe, int& packet) const {
    return call<cl_int, cl_mem, void*>("clReadPipeIntelFPGA", pipe, &packet);
  }
  cl_int write(cl_mem pipe, int packet) const {
    return call<cl_int, cl_mem, void*>("clWritePipeIntelFPGA", pipe, &packet);
  }
  std::span<int> map(cl_mem pipe, size_t most) const {
    size_t bytes = 0;
    cl_int code = CL_SUCCESS;
    auto* start = static_cast<int*>(
        call<void*>("clMapHostPipeIntelFPGA", pipe, cl_map_flags{}, most * sizeof(int), &bytes, &code));
    EXPECT_EQ(code, start ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    return {start, bytes / sizeof(int)};
  }
  cl_int unmap(cl_mem pipe, std::span<int> mapped, size_t count) const {
    size_t bytes = 0;
    return call<cl_int, cl_mem, void*>("clUnmapHostPipeIntelFPGA", pipe, mapped.data(), count * sizeof(int),
                                       &bytes);
  }

  /// Starts a kernel that doubles `count` packets.
  void startDoubling(int count, const std::string& blocking) const {
    Owned kernel = makeKernel(R"(
        #pragma OPENCL EXTENSION cl_intel_fpga_host_pipe : enable
        kernel void k(__attribute__((intel_host_accessible BLOCKING)) read_only pipe int in,
                      __attribute__((intel_host_accessible BLOCKING)) write_only pipe int out, int count) {
          for (int i = 0, x; i < count; ++i) {
            while (read_pipe(in, &x)) {}
            x *= 2;
            while (write_pipe(out, &x)) {}
          }
        })",
                              "-Werror -DBLOCKING=" + blocking);
    EXPECT_TRUE(query<cl_bool>(clGetKernelArgInfo, kernel, 1, 0x4210));
    EXPECT_FALSE(query<cl_bool>(clGetKernelArgInfo, kernel, 2, 0x4210));
    setArguments(kernel, toKernel, toHost, count);
    check(enqueue(kernel, {{1}}));
  }

  Owned<cl_mem> toKernel;
  Owned<cl_mem> toHost;
};

TEST_F(PipeTest, PacketsPassThroughAKernelWhileItRuns) {
  for (const char* blocking : {",blocking", ""}) {
    startDoubling(100, blocking);
    for (int sent = 0, taken = 0, packet = 0; taken < 100; std::this_thread::yield()) {
      if (sent < 100 && write(toKernel, sent) == CL_SUCCESS) ++sent;
      if (read(toHost, packet) == CL_SUCCESS) ASSERT_EQ(packet, 2 * taken++);
    }
    check(clFinish(queue));
  }
}

TEST_F(PipeTest, MappingsWrapRoundAndAreHandedOnInParts) {
  startDoubling(100, ",blocking");
  for (int sent = 0, taken = 0; taken < 100; std::this_thread::yield()) {
    if (std::span<int> room = sent < 100 ? map(toKernel, std::min(100 - sent, 4)) : std::span<int>();
        !room.empty()) {
      for (int& packet : room) {
        packet = sent++;
        check(unmap(toKernel, room, 1));
      }
    }
    std::span<int> packets = map(toHost, 100);
    for (int packet : packets) ASSERT_EQ(packet, 2 * taken++);
    if (!packets.empty()) check(unmap(toHost, packets, packets.size()));
  }
  check(clFinish(queue));
}

TEST_F(PipeTest, TheHostNeverWaitsAndHasOnlyItsOwnEnd) {
  int packet = 0;
  EXPECT_EQ(read(toHost, packet), pipeEmpty);
  EXPECT_EQ(read(toKernel, packet), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(write(create(clCreatePipe, context, 0, 4, 4, nullptr), 1), CL_INVALID_MEM_OBJECT);
  std::span<int> room = map(toKernel, 100);
  EXPECT_EQ(room.size(), 7U);
  EXPECT_EQ(write(toKernel, 1), pipeFull);
  EXPECT_EQ(unmap(toKernel, room, 8), CL_INVALID_VALUE);
  EXPECT_EQ(
      creationCode(clCreatePipe, context, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 4, 4, nullptr),
      CL_INVALID_VALUE);
}

} // namespace
} // namespace weft::test
