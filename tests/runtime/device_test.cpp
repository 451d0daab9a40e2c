// Sub-devices, and contexts of several devices.
#include "support/opencl_fixture.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace weft::test {
namespace {

using Properties = std::vector<cl_device_partition_property>;

class DeviceTest : public OpenClTest {
protected:
  void SetUp() override {
    if (units == 1) GTEST_SKIP() << "one compute unit cannot be divided";
  }

  std::vector<Owned<cl_device_id>> split(const Properties& properties) const {
    cl_uint count = 0;
    check(clCreateSubDevices(device, properties.data(), 0, nullptr, &count));
    std::vector<cl_device_id> handles(count);
    check(clCreateSubDevices(device, properties.data(), count, handles.data(), nullptr));
    return std::vector<Owned<cl_device_id>>(handles.begin(), handles.end());
  }

  /// Makes the fixture's queue an out-of-order one on `part`, in a context that has the root device too.
  void moveTo(cl_device_id part) {
    const std::array devices{device, part};
    context = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
    queue = create(clCreateCommandQueue, context, part, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  }

  cl_uint units = query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
};

TEST_F(DeviceTest, PartsKnowTheirSizeAndParent) {
  EXPECT_EQ(split({CL_DEVICE_PARTITION_EQUALLY, 1, 0}).size(), units);
  auto parts = split({CL_DEVICE_PARTITION_BY_COUNTS, 1, units - 1, 0, 0});
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), units - 1);
  EXPECT_EQ(query<cl_device_id>(clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE), device);
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, parts[0], CL_DEVICE_PARTITION_MAX_SUB_DEVICES), 0U);

  auto code = [&](const Properties& list) {
    return clCreateSubDevices(device, list.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(code({CL_DEVICE_PARTITION_BY_COUNTS, 1, units, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(code({CL_DEVICE_PARTITION_EQUALLY, 0, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(code({CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 3, 0}), CL_INVALID_VALUE);
}

TEST_F(DeviceTest, APartLivesAsLongAsItsContextAndRunsItsParentsPrograms) {
  moveTo(split({CL_DEVICE_PARTITION_EQUALLY, 1, 0}).back());
  auto* part = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  Owned program = fromSource("kernel void k(global int* out) { out[get_global_id(0)] = 3; }");
  check(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
  EXPECT_EQ(query<cl_build_status>(clGetProgramBuildInfo, program, part, CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_SUCCESS);
  Owned kernel = create(clCreateKernel, program, "k");
  Owned out = upload(std::vector<int>(5000));
  setArguments(kernel, out);
  check(enqueue(kernel, {{5000}}));
  check(clEnqueueBarrier(queue));
  EXPECT_EQ(std::ranges::count(download<int>(out), 3), 5000);
}

TEST_F(DeviceTest, PartsKeepToTheirOwnThreadsAndCpus) {
  struct Record {
    std::atomic<int> running = 0;
    std::atomic<bool> overlapped = false;
    cpu_set_t cpus{};
  };
  auto observe = [](void* argument) {
    Record& record = **static_cast<Record**>(argument);
    if (record.running++ != 0) record.overlapped = true;
    cpu_set_t own;
    sched_getaffinity(0, sizeof own, &own);
    CPU_OR(&record.cpus, &record.cpus, &own);
    std::this_thread::yield();
    --record.running;
  };
  auto parts = split({CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  std::array<Record, 2> records;
  for (Record& record : records) {
    moveTo(&record == records.data() ? parts.front() : parts.back());
    Record* address = &record;
    for (int i = 0; i < 50; ++i)
      check(clEnqueueNativeKernel(queue, observe, static_cast<void*>(&address), sizeof(void*), 0, nullptr,
                                  nullptr, 0, nullptr, nullptr));
    check(clFinish(queue));
    EXPECT_FALSE(record.overlapped);
    EXPECT_GT(CPU_COUNT(&record.cpus), 0);
  }
  cpu_set_t all;
  cpu_set_t common;
  sched_getaffinity(0, sizeof all, &all);
  CPU_AND(&common, &records[0].cpus, &records[1].cpus);
  EXPECT_EQ(CPU_COUNT(&common), CPU_COUNT(&all) == 1 ? 1 : 0);
}

} // namespace
} // namespace weft::test
