#include "support/opencl_fixture.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <thread>

namespace weft::test {
namespace {

using LaunchTest = OpenClTest;

constexpr const char* increment = "kernel void k(global int* out) { out[get_global_id(0)] += 1; }";

TEST_F(LaunchTest, EveryWorkItemRunsOnce) {
  Owned kernel = makeKernel(R"(
    size_t id(uint d) { return get_global_id(d) - get_global_offset(d); }
    kernel void k(global int* out) { out[(id(2) * get_global_size(1) + id(1)) * get_global_size(0) + id(0)] += 1; })");
  for (const Range& range : std::vector<Range>{{{1}},
                                               {{100'003}},
                                               {{65'536}, {1}},
                                               {{9'000}, {3}, {5}},
                                               {{4096}, {4096}},
                                               {{3, 5'000}},
                                               {{96, 35}, {12, 7}, {1, 2}},
                                               {{20, 6, 33}, {5, 2, 3}, {7, 8, 9}}}) {
    size_t count = 1;
    for (size_t size : range.global) count *= size;
    EXPECT_EQ(std::ranges::count(run<int>(kernel, range, count), 1), count)
        << testing::PrintToString(range.global);
  }
}

TEST_F(LaunchTest, TheLastGroupsMayBeSmaller) {
  const char* source = R"(
    kernel void k(global int* out) {
      int size = get_local_size(0) * get_local_size(1);
    #ifdef COUNT
      local int count;
      count = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&count);
      barrier(CLK_LOCAL_MEM_FENCE);
      size = count;
    #endif
      out[get_global_linear_id()] += size * 100 + get_enqueued_local_size(0) * 10 + get_num_groups(1);
    })";
  for (const char* options : {"-cl-std=CL3.0", "-cl-std=CL2.0 -DCOUNT"}) {
    Owned kernel = makeKernel(source, options);
    for (auto [width, height] : {std::pair<size_t, size_t>{2, 3}, {20'002, 9}, {30, 5}}) {
      auto out = run<int>(kernel, {{width, height}, {3, 4}}, width * height);
      for (size_t i = 0; i < out.size(); ++i) {
        size_t size =
            std::min<size_t>(3, width - i % width / 3 * 3) * std::min<size_t>(4, height - i / width / 4 * 4);
        ASSERT_EQ(out[i], size * 100 + 30 + (height + 3) / 4) << options << ' ' << width << ' ' << i;
      }
    }
  }
  Owned uniform = makeKernel(increment, "-cl-std=CL3.0 -cl-uniform-work-group-size");
  setArguments(uniform, cl_mem{});
  EXPECT_EQ(enqueue(uniform, {{8}, {3}}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(LaunchTest, AWorkItemAloneInItsVectorIsRight) {
  Owned kernel = makeKernel(R"(kernel void k(global float* out, int n) {
    global float* own = out + (get_group_id(0) * get_local_size(0) + get_local_id(0)) * n * n;
    barrier(CLK_GLOBAL_MEM_FENCE);
    float sum = 0;
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) sum += exp(own[i * n + j] * (i + j)) * exp(own[j * n + i] * get_local_id(0));
    own[0] = sum;
  })");
  for (size_t group : {1, 17, 33}) {
    std::vector<float> out = run<float>(kernel, {{2 * group}, {group}}, 2 * group * 81, 9);
    EXPECT_EQ(std::ranges::count(out, 81.0F), 2 * group);
  }
}

TEST_F(LaunchTest, VariantsShareProgramScopeVariables) {
  Owned kernel = makeKernel(R"(
    constant int steps[] = {1, 10};
    global int total = 5;
    global int* constant place = &total;
    constant int* global last;
    kernel void k(global int* out, int which) {
      static int launches;
      if (get_global_linear_id() + get_group_id(0) + get_local_id(0) != 0) return;
      *place += steps[which];
      out[0] = total;
      out[1] = ++launches;
      out[2] = last == steps;
      last = steps;
    })",
                            "-cl-std=CL3.0");
  EXPECT_EQ(run<int>(kernel, {{1}}, 3, 0), (std::vector{6, 1, 0}));
  EXPECT_EQ(run<int>(kernel, {.global = {1}, .offset = {size_t{1} << 40}}, 3, 1), (std::vector{16, 2, 1}));
  EXPECT_EQ(run<int>(kernel, {{60'000}, {3}}, 3, 1), (std::vector{26, 3, 1}));
  EXPECT_EQ(run<int>(kernel, {{1}}, 3, 0), (std::vector{27, 4, 1}));
  auto* program = query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  EXPECT_EQ(
      query<size_t>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE),
      16U);
}

TEST_F(LaunchTest, ALargeProgramsKernelsShareVariablesAndImports) {
  std::string source = "global int total; constant float table[] = {0, 1, 2};";
  for (char name : {'i', 'j', 'k'}) {
    source += std::string("kernel void ") + name +
              "(global float* out) { size_t i = get_global_id(0); float x = out[i];";
    for (int step = 0; step < 60; ++step) source += "x = tan(x) * table[i % 3];";
    source += "out[i] = x + atomic_add(&total, 5); }";
  }
  Owned first = makeKernel(source, "-cl-std=CL3.0");
  Owned second = create(clCreateKernel, query<cl_program>(clGetKernelInfo, first, CL_KERNEL_PROGRAM), "j");
  EXPECT_EQ(run<float>(first, {{1}}, 1), std::vector{0.0F});
  EXPECT_EQ(run<float>(second, {{1}}, 1), std::vector{5.0F});
}

TEST_F(LaunchTest, ResultsThatOutgrowTheCacheArrive) {
  size_t count =
      query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE) / sizeof(int) + 1001;
  Owned out = create(clCreateBuffer, context, CL_MEM_READ_WRITE, count * sizeof(int), nullptr);
  const std::array pattern{1, 2};
  check(clEnqueueFillBuffer(queue, out, pattern.data(), 8, 8, count / 2 * 8 - 8, 0, nullptr, nullptr));
  std::vector<int> values = download<int>(out);
  size_t wrong = 0;
  for (size_t i = 2; i < count / 2 * 2; ++i) wrong += values[i] != pattern.at(i % 2);
  EXPECT_EQ(wrong, 0U);
}

TEST_F(LaunchTest, ANativeKernelGetsACopyOfItsArgumentsWithAddressesForBuffers) {
  struct Arguments {
    int value;
    int* out;
  } arguments{7, nullptr};
  Owned out = upload(std::vector{0});
  Owned gate = create(clCreateUserEvent, context);
  cl_mem buffer = out;
  cl_event event = gate;
  const void* place = static_cast<const void*>(&arguments.out);
  auto store = [](void* given) {
    *static_cast<Arguments*>(given)->out = static_cast<Arguments*>(given)->value;
  };
  check(clEnqueueNativeKernel(queue, store, &arguments, sizeof arguments, 1, &buffer, &place, 1, &event,
                              nullptr));
  arguments.value = 8;
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download<int>(out), std::vector{7});
  EXPECT_EQ(clEnqueueNativeKernel(queue, store, &arguments, 12, 1, &buffer, &place, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(LaunchTest, IdsMayPass32Bits) {
  Owned kernel = makeKernel("kernel void k(global ulong* out) { out[get_global_id(0) - get_global_offset(0)] "
                            "= get_global_id(0); }");
  for (size_t offset : {size_t{0x7fffffe0}, size_t{0xffffffe0}, size_t{1} << 40}) {
    auto ids = run<cl_ulong>(kernel, {.global = {64}, .offset = {offset}}, 64);
    for (size_t i = 0; i < ids.size(); ++i) ASSERT_EQ(ids[i], offset + i);
  }
}

TEST_F(LaunchTest, NarrowGroupsKeepTheirIds) {
  Owned kernel = makeKernel(
      "kernel void k(global int* out) { out[get_global_id(0)] = get_group_id(0) * 10 + get_local_id(0); }");
  for (size_t local : {1, 3}) {
    auto out = run<int>(kernel, {{60'000}, {local}}, 60'000);
    for (size_t i = 0; i < out.size(); ++i) ASSERT_EQ(out[i], i / local * 10 + i % local);
  }
}

TEST_F(LaunchTest, LocalArgumentsAndArraysStayApart) {
  Owned kernel = makeKernel(R"(
    kernel void k(global int* out, local char* a, local int* b, int scale) {
      local int own[5];
      int i = get_local_id(0);
      own[i] = get_group_id(0) * scale; a[i] = i; b[i] = 10 * i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = own[4 - i] + a[4 - i] + b[4 - i];
    })");
  auto out = run<int>(kernel, {{50'000}, {5}}, 50'000, LocalBytes{5}, LocalBytes{20}, 100);
  for (size_t i = 0; i < out.size(); ++i) ASSERT_EQ(out[i], i / 5 * 100 + (4 - i % 5) * 11);
  check(clSetKernelArg(kernel, 1, SIZE_MAX, nullptr));
  EXPECT_EQ(enqueue(kernel, {{5}, {5}}), CL_OUT_OF_RESOURCES);
}

TEST_F(LaunchTest, ACommandAndACloneKeepTheirOwnArguments) {
  Owned kernel = makeKernel(R"(
    typedef struct { int values[300]; } Large;
    kernel void k(global int* out, Large large, global int* none) { *out += large.values[299] + (none != 0); })");
  Owned out = upload(std::vector{0});
  Owned gate = create(clCreateUserEvent, context);
  cl_event waitList = gate;
  check(clEnqueueBarrierWithWaitList(queue, 1, &waitList, nullptr));
  std::array<int, 300> large{};
  large.back() = 10;
  setArguments(kernel, out, large, nullptr);
  check(enqueue(kernel, {{1}}));
  Owned clone = create(clCloneKernel, kernel);
  large.back() = 200;
  setArguments(kernel, out, large, nullptr);
  check(enqueue(kernel, {{1}}));
  check(enqueue(clone, {{1}}));
  kernel.reset();
  clone.reset();
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download<int>(out)[0], 220);
}

TEST_F(LaunchTest, ArgumentsAndRangesAreChecked) {
  Owned kernel = makeKernel(increment);
  EXPECT_EQ(enqueue(kernel, {{8}}), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 8, nullptr), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 4, nullptr), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 8, static_cast<void*>(&device)), CL_INVALID_MEM_OBJECT);
  setArguments(kernel, nullptr);
  EXPECT_EQ(enqueue(kernel, {{1, 1, 1, 1}}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue(kernel, {{8}, {3}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {{8}, {0}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {{128, 128}, {128, 128}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(kernel, {{8}, {}, {SIZE_MAX - 4}}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue(kernel, {{8, 0}}), CL_SUCCESS);
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
}

TEST_F(LaunchTest, ARequiredLocalSizeIsTheOnlyOne) {
  Owned kernel = makeKernel(R"(
    __attribute__((reqd_work_group_size(3, 1, 1)))
    kernel void k(global int* out) { out[get_global_id(0)] = get_local_id(0); })");
  EXPECT_EQ(run<int>(kernel, {{6}}, 6), (std::vector{0, 1, 2, 0, 1, 2}));
  setArguments(kernel, nullptr);
  EXPECT_EQ(enqueue(kernel, {{6}, {2}}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(LaunchTest, ImportedMathsGivesTheSameBitsInScalarAndVectorCode) {
  const char* source = R"(
    kernel void k(global double* out) {
      double x = get_global_id(0) / 64.0 + 0.5;
      float y = x;
      out[get_global_id(0)] = sin(x) + cos(x) + atan2(x, 2.0) + tanh(x) + log(x) + exp(-x) + pow(x, 0.3) +
                              sin(y) + cos(y) + atan2(y, 2.0f) + tanh(y) + log(y) + exp(-y) + pow(y, 0.3f);
    })";
  auto out = run<double>(makeKernel(source), {{333}}, 333);
  EXPECT_EQ(out, run<double>(makeKernel(source, "--vectorize=off"), {{333}}, 333));
  double x = 300 / 64.0 + 0.5;
  double half = std::sin(x) + std::cos(x) + std::atan2(x, 2.0) + std::tanh(x) + std::log(x) + std::exp(-x) +
                std::pow(x, 0.3);
  EXPECT_NEAR(out[300], 2 * half, 1e-5);
}

TEST_F(LaunchTest, KernelsIgnoreAndPreserveTheCallersFloatMode) {
  Owned kernel = makeKernel("kernel void k(global float* out, float x) { out[get_global_id(0)] = 1 + x; }");
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  auto out = run<float>(kernel, {{4096}}, 4096, 1e-10F);
  int raised = std::fetestexcept(FE_ALL_EXCEPT);
  // Unlike `fegetround`, arithmetic shows the mode of the vector unit.
  volatile float tiny = 1e-10F;
  volatile float sum = 1 + tiny;
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(std::ranges::count(out, 1.0F), 4096);
  EXPECT_EQ(raised, 0);
  EXPECT_GT(sum, 1.0F);
}

TEST_F(LaunchTest, ManyThreadsShareAQueueAndThePool) {
  Owned kernel = makeKernel(increment);
  Owned shared = upload(std::vector<int>(64));
  constexpr int launches = 500;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads)
    thread = std::jthread([&, clone = create(clCloneKernel, kernel)] {
      const size_t size = 200'000;
      Owned ownQueue = makeQueue(0);
      Owned own = upload(std::vector<int>(size));
      for (int i = 0; i < launches; ++i) {
        setArguments(clone, shared);
        check(enqueue(clone, {{64}}));
        setArguments(clone, own);
        check(clEnqueueNDRangeKernel(ownQueue, clone, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
        if (i % 7 == 0) check(clFinish(i % 2 ? queue.get() : ownQueue.get()));
      }
      check(clFinish(ownQueue));
      EXPECT_EQ(std::ranges::count(download<int>(own), launches), size);
    });
  threads.clear();
  EXPECT_EQ(download<int>(shared), std::vector(64, 4 * launches));
}

TEST_F(LaunchTest, AForkedChildBuildsAndLaunches) {
  constexpr int count = 1 << 20;
  Owned kernel = makeKernel(increment);
  auto works = [&](cl_kernel k) { return std::ranges::count(run<int>(k, {{count}}, count), 1) == count; };
  ASSERT_TRUE(works(kernel));
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    // `__TIME__` keeps the build out of the cache.
    _exit(works(kernel) && works(makeKernel(std::string("constant char now[] = __TIME__;") + increment)) ? 0
                                                                                                         : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(works(kernel));
}

} // namespace
} // namespace weft::test
