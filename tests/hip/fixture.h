// The CPU and the stand-in's cards in one context. Any mistake in a call of HIP fails the test.
#pragma once

#include "abi/gpu.h"
#include "hip/stand_in.h"
#include "support/opencl_fixture.h"

#include <cstring>
#include <mutex>
#include <numeric>

namespace weft::test::hip {

constexpr int outOfMemory = 2;
constexpr int launchFailure = 719;

const char* const addSource = "kernel void k(global int* x, int n) { x[get_global_id(0)] += n; }";

template <class T>
T argumentAt(const Launch& launch, size_t offset) {
  T value{};
  std::memcpy(&value, &launch.arguments.at(offset), sizeof value);
  return value;
}

inline abi::GpuLaunch gridOf(const Launch& launch) {
  return argumentAt<abi::GpuLaunch>(launch, launch.arguments.size() - sizeof(abi::GpuLaunch));
}

inline std::vector<int> from(int first, size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

class HipTest : public OpenClTest {
protected:
  /// `device` is the gfx1100, which is not the card that is current at first.
  HipTest() {
    restart();
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr));
    context = create(clCreateContext, nullptr, devices.size(), devices.data(), &appendMessage, &errors);
    use(1);
    watch(add);
  }

  void TearDown() override {
    holdLaunches(false);
    clFinish(queue);
    queue.reset();
    EXPECT_EQ(restart(), std::vector<std::string>());
  }

  /// Makes `device` and `queue` a card's, or for -1 the CPU's.
  void use(int card) {
    device = devices.at(card + 1);
    queue = makeQueue(0);
  }

  /// For `device` alone.
  Owned<cl_kernel> buildKernel(const std::string& source, const char* options = "") const {
    Owned program = fromSource(source);
    if (clBuildProgram(program, 1, &device, options, nullptr, nullptr) != CL_SUCCESS)
      throw std::runtime_error(buildLog(program));
    return create(clCreateKernel, program, "k");
  }

  /// As `onLaunch`, and keeps each launch.
  void watch(const std::function<uint64_t(const Launch&)>& action) {
    onLaunch([this, action](const Launch& launch) {
      std::lock_guard lock(mutex_);
      launches_.push_back(launch);
      return action(launch);
    });
  }
  std::vector<Launch> takeLaunches() {
    std::lock_guard lock(mutex_);
    return std::exchange(launches_, {});
  }

  /// What `addSource` does, in one grid.
  static uint64_t add(const Launch& launch) {
    size_t items = gridOf(launch).range.globalSize[0];
    auto* x = reinterpret_cast<int*>(reach(launch, argumentAt<uint64_t>(launch, 0), items * sizeof(int)));
    for (size_t i = 0; i < items; ++i) x[i] += argumentAt<int>(launch, 8);
    return 1000;
  }
  static uint64_t doNothing(const Launch&) { return 1000; }

  Owned<cl_event> start(cl_kernel kernel, size_t items) const {
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, &event));
    return Owned(event);
  }
  static cl_int await(cl_event event) {
    clWaitForEvents(1, &event);
    return statusOf(event);
  }

  std::array<cl_device_id, 4> devices{};
  std::string errors;

private:
  std::mutex mutex_;
  std::vector<Launch> launches_;
};

} // namespace weft::test::hip
