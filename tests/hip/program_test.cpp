// The stand-in's cards as devices, and which code runs on them.
#include "hip/fixture.h"

#include <random>
#include <set>

namespace weft::test::hip {
namespace {

class HipProgramTest : public HipTest {
protected:
  size_t subGroupSize() const {
    return query<size_t>(clGetKernelWorkGroupInfo, buildKernel(addSource), device,
                         CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  }

  Launch launchOnce(cl_kernel kernel, const Range& range) {
    check(enqueue(kernel, range));
    check(clFinish(queue));
    std::vector<Launch> launches = takeLaunches();
    EXPECT_EQ(launches.size(), 1);
    return launches.at(0);
  }
};
using HipWideWavesTest = HipProgramTest;
using HipUnnamedTest = OpenClTest;

TEST_F(HipUnnamedTest, HipIsLeftAloneUnlessItIsNamed) {
  cl_uint devices = 0;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &devices));
  EXPECT_EQ(count("hipInit"), 0);
}

TEST_F(HipProgramTest, ADeviceSaysWhatHipSaysOfItsCard) {
  EXPECT_EQ(query<std::string>(clGetDeviceInfo, device, CL_DEVICE_NAME), "Stand-in RDNA");
  EXPECT_EQ(query<std::string>(clGetDeviceInfo, devices[3], CL_DEVICE_NAME), "gfx942");
  EXPECT_EQ(query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID), 0x1002);
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS), 48);
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_CLOCK_FREQUENCY), 1700);
  EXPECT_EQ(query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE), 65536);
  EXPECT_EQ(query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 6 << 20);
  EXPECT_EQ(query<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS).find("cl_nv"),
            std::string::npos);
}

TEST_F(HipProgramTest, EachCardGetsCodeWithItsLanes) {
  for (auto [card, lanes] : {std::pair(0, 64U), {1, 32U}, {2, 64U}}) {
    use(card);
    EXPECT_EQ(subGroupSize(), lanes);
    EXPECT_EQ(run<int>(buildKernel(addSource), {{8}}, 8, 3), std::vector(8, 3));
    EXPECT_EQ(takeLaunches().at(0).code.lanes, lanes);
  }
}

TEST_F(HipWideWavesTest, TheSettingGivesRdna64Lanes) {
  for (int card : {0, 1}) {
    use(card);
    EXPECT_EQ(subGroupSize(), 64);
    EXPECT_EQ(run<int>(buildKernel(addSource), {{8}}, 8, 3), std::vector(8, 3));
    EXPECT_EQ(takeLaunches().at(0).code.lanes, 64);
  }
}

TEST_F(HipProgramTest, AnImageForAnotherModelIsRebuilt) {
  context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  std::string image = binaryOf(query<cl_program>(clGetKernelInfo, buildKernel(addSource), CL_KERNEL_PROGRAM));
  context = create(clCreateContext, nullptr, 1, &devices[1], nullptr, nullptr);
  use(0);
  size_t size = image.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(image.data());
  Owned program = create(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr);
  check(build(program));
  EXPECT_EQ(run<int>(create(clCreateKernel, program, "k"), {{8}}, 8, 3), std::vector(8, 3));
  EXPECT_EQ(takeLaunches().at(0).code.lanes, 64);
}

TEST_F(HipProgramTest, ARefusedModuleFailsTheBuild) {
  Owned program = fromSource(addSource);
  failNext("hipModuleLoadData", outOfMemory);
  EXPECT_NE(clBuildProgram(program, 1, &device, "", nullptr, nullptr), CL_SUCCESS);
  EXPECT_NE(buildLog(program).find("loading the program failed on the GPU: out of memory"),
            std::string::npos);
}

TEST_F(HipProgramTest, AKernelMayHaveAllLocalMemoryBesideAPrivateArray) {
  watch(doNothing);
  for (const char* options : {"", "-cl-opt-disable"}) {
    Owned kernel = buildKernel(R"(
      __attribute__((noinline)) int pick(int* own, int i) { return own[i]; }
      __attribute__((reqd_work_group_size(8, 4, 2))) kernel void k(global int* x, local int* unused) {
        int own[40], other[40];
        for (int i = 0; i < x[0]; ++i) own[i] = x[i], other[x[i]] = i;
        x[get_global_id(0)] = own[x[1]] + pick(other, x[2]);
      })",
                               options);
    Owned numbers = upload(from(0, 64));
    setArguments(kernel, numbers, LocalBytes{65536});
    Launch launch = launchOnce(kernel, {{16, 12, 10}, {8, 4, 2}});
    EXPECT_EQ(launch.blocks, (std::array{2U, 3U, 5U}));
    EXPECT_EQ(launch.threads, (std::array{8U, 4U, 2U}));
    EXPECT_EQ(launch.localBytes, 65536);
    EXPECT_EQ(launch.code.localBytes, 0);
  }
}

TEST_F(HipProgramTest, ARangeOfMoreThan32BitsIsCutIntoGrids) {
  watch(doNothing);
  Owned kernel = buildKernel("kernel void k(global ulong* x) { x[get_group_id(0) & 7] = get_global_id(0); }");
  Owned numbers = upload(from(0, 64));
  setArguments(kernel, numbers);
  const size_t items = size_t{1} << 33;
  check(enqueue(kernel, {{items}, {256}}));
  check(clFinish(queue));
  size_t next = 0;
  for (const Launch& launch : takeLaunches()) {
    EXPECT_EQ(gridOf(launch).firstId[0], next);
    next += size_t{launch.blocks[0]} * launch.threads[0];
  }
  EXPECT_EQ(next, items);
}

TEST_F(HipProgramTest, AVariantSharesTheVariablesOfTheGeneralCode) {
  watch(doNothing);
  Owned kernel =
      buildKernel("global int total = 42; kernel void k(global int* x) { *x = ++total; }", "-cl-std=CL3.0");
  auto* shared = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0));
  auto launchOn = [&](int* pointer) {
    check(clSetKernelArgSVMPointer(kernel, 0, pointer));
    return launchOnce(kernel, {{1}}).module;
  };
  auto totalOf = [](const CodeObject& module) {
    return *reinterpret_cast<const int* const*>(module.variables.at(abi::gpuVariableTable).data());
  };
  auto general = launchOn(shared);
  auto unaligned = launchOn(shared + 1);
  EXPECT_NE(unaligned, general);
  EXPECT_EQ(launchOn(shared + 3), unaligned);
  EXPECT_EQ(totalOf(*unaligned), totalOf(*general));
  EXPECT_EQ(*totalOf(*general), 42);
  clSVMFree(context, shared);
}

class HipTuningTest : public HipProgramTest {
protected:
  /// The cache has never seen this kernel.
  HipTuningTest() {
    kernel = buildKernel(
        "kernel void k(global int* x, int n) { for (int i = 0; i < n; ++i) x[get_global_id(0)] ^= "
        "x[i] + " +
        std::to_string(std::random_device()() / 2) + "; }");
    setArguments(kernel, numbers, 8);
    watch(doNothing);
    general = launch();
  }

  const CodeObject* launch() { return seen_.insert(launchOnce(kernel, {{4096}}).module).first->get(); }
  void setTimes(uint64_t ofGeneral, uint64_t ofVariants) {
    watch(
        [=, this](const Launch& launch) { return launch.module.get() == general ? ofGeneral : ofVariants; });
  }
  /// Variants are built in the background, so only the limit on the test ends a wait in vain.
  template <class Predicate>
  void launchUntil(int inARow, Predicate isWanted) {
    for (int run = 0; run < inARow;) run = isWanted(launch()) ? run + 1 : 0;
  }

  Owned<cl_mem> numbers = upload(from(0, 4096));
  Owned<cl_kernel> kernel;
  const CodeObject* general = nullptr;

private:
  std::set<std::shared_ptr<const CodeObject>> seen_;
};

TEST_F(HipTuningTest, AFasterVariantTakesOverForTheLaunchesThatItFits) {
  setTimes(4'000'000, 1'000'000);
  launchUntil(200, [&](const CodeObject* code) { return code != general; });
  setArguments(kernel, numbers, 9);
  EXPECT_EQ(launch(), general);
}

TEST_F(HipTuningTest, ASlowerVariantIsTriedAndDropped) {
  setTimes(1'000'000, 4'000'000);
  launchUntil(1, [&](const CodeObject* code) { return code != general; });
  launchUntil(200, [&](const CodeObject* code) { return code == general; });
  int variants = 0;
  for (int round = 0; round < 1000; ++round) variants += launch() != general;
  // New schedules may still challenge, for a few pairs each.
  EXPECT_LT(variants, 100);
}

} // namespace
} // namespace weft::test::hip
