// Kernels whose code generation has a trap that the generator of random kernels rarely or never reaches.
#include "support/opencl_fixture.h"

#include <numeric>

namespace weft::test {
namespace {

class KernelTest : public OpenClTest {};

constexpr std::array widths{"--vectorize=auto", "--vectorize=off", "--vectorize=8"};

TEST_F(KernelTest, MixedGuardUnderAMaskRepeatsNoEffect) {
  Owned kernel = makeKernel(R"(
      kernel void k(global int* count, global uint* out, global const uchar* in) {
        uint id = get_global_id(0), value = id;
        switch (id) {
        case 1: if (id < 51) value = in[0]; break;
        case 0: atomic_add(count, 1);
        }
        out[id] = value;
      })",
                            "--vectorize=64");
  Owned out = upload(std::vector<cl_uint>(65));
  Owned in = upload(std::vector<cl_uchar>{19});
  EXPECT_EQ(run<int>(kernel, {{65}, {65}}, 1, out, in), std::vector{1});
  EXPECT_EQ(download<cl_uint>(out)[1], 19U);
}

TEST_F(KernelTest, WorkItemsThatReturnEarlySkipLaterRegions) {
  for (const char* width : widths) {
    Owned kernel = makeKernel(R"(
        kernel void k(global int* out, int n) {
          local int shared[48];
          int id = get_local_id(0);
          if (id >= n) return;
          shared[id] = id + 1;
          barrier(CLK_LOCAL_MEM_FENCE);
          out[id] = shared[n - 1 - id];
        })",
                              width);
    std::vector<int> expected(48);
    for (int id = 0; id < 37; ++id) expected[id] = 37 - id;
    EXPECT_EQ(run<int>(kernel, {{48}, {48}}, 48, 37), expected) << width;
  }
}

TEST_F(KernelTest, VectorsInHostMemoryNeedOnlyTheirElementsAlignment) {
  for (const char* width : widths) {
    alignas(64) std::array<float, 8 * 9 + 1> host{};
    std::iota(host.begin(), host.end(), 0.0F);
    Owned buffer =
        create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof host - sizeof(float), &host[1]);
    Owned kernel =
        makeKernel("kernel void k(global float8* p) { p[get_global_id(0)] += p[get_global_id(0)]; }", width);
    setArguments(kernel, buffer);
    check(enqueue(kernel, {{9}}));
    std::vector<float> doubled = download<float>(buffer);
    for (size_t i = 0; i < doubled.size(); ++i)
      ASSERT_EQ(doubled[i], 2.0F * static_cast<float>(i + 1)) << width;
  }
}

TEST_F(KernelTest, SpinLockBetweenWorkItemsMakesProgress) {
  Owned kernel = makeKernel(R"(
      kernel void k(global volatile int* state) {
        while (atomic_cmpxchg(&state[0], 0, 1) != 0) {}
        state[1] += 2;
        atomic_xchg(&state[0], 0);
      })");
  EXPECT_EQ(run<int>(kernel, {{256}, {64}}, 2), (std::vector{0, 512}));
}

} // namespace
} // namespace weft::test
