// Kernels whose code generation has a trap that the generator of random kernels rarely or never reaches.
#include "support/opencl_fixture.h"

#include <bit>
#include <cmath>
#include <limits>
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

TEST_F(KernelTest, ABarrierFollowsLoopsOfUnevenLength) {
  for (const char* width : widths) {
    Owned kernel = makeKernel(R"(
        kernel void k(global int* out, int n) {
          local int partial[24];
          int id = get_local_id(0), sum = 0;
          for (int i = id; i < n; i += 24) sum += i ^ 1;
          partial[id] = sum;
          barrier(CLK_LOCAL_MEM_FENCE);
          if (id == 0)
            for (int i = 0; i < 24; ++i) *out += partial[i];
        })",
                              width);
    for (int n : {0, 6, 24, 110})
      EXPECT_EQ(run<int>(kernel, {{24}, {24}}, 1, n), std::vector{n * (n - 1) / 2}) << width;
  }
}

TEST_F(KernelTest, AnEndlessLoopThatNobodyEntersHasNoEffect) {
  for (const char* width : widths) {
    Owned kernel = makeKernel(R"(
        kernel void k(global int* out, int bad) {
          int id = get_local_id(0);
          if (id % 5 == 0 && out[id] == bad)
            for (;;) {}
          barrier(CLK_GLOBAL_MEM_FENCE);
          out[id] = id;
        })",
                              width);
    std::vector<int> ids(21);
    std::iota(ids.begin(), ids.end(), 0);
    EXPECT_EQ(run<int>(kernel, {{21}, {21}}, 21, -1), ids) << width;
  }
}

TEST_F(KernelTest, BarriersSeparateRetryLoops) {
  for (const char* width : widths) {
    Owned kernel = makeKernel(R"(
        void add(volatile local int* p, int value) {
          int seen;
          do seen = *p;
          while (atomic_cmpxchg(p, seen, seen + value) != seen);
        }
        kernel void k(global int* out) {
          local int total;
          if (get_local_id(0) == 0) total = 0;
          for (int round = 1; round <= 2; ++round) {
            barrier(CLK_LOCAL_MEM_FENCE);
            add(&total, round * get_local_id(0));
          }
          barrier(CLK_LOCAL_MEM_FENCE);
          out[get_global_id(0)] = total;
        })",
                              width);
    EXPECT_EQ(run<int>(kernel, {{26}, {13}}, 26), std::vector(26, 3 * 78)) << width;
  }
}

// A compiler that copied the code after each conditional barrier would never finish this.
TEST_F(KernelTest, ManyOptionalStagesHaveBarriers) {
  constexpr int stages = 24;
  constexpr cl_uint chosen = 0x9c5a71;
  std::string source = "kernel void k(global uint* out, uint chosen, int rounds) {"
                       "  local uint ring[16];"
                       "  uint id = get_local_id(0), x = id;"
                       "  for (int round = 0; round < rounds; ++round) {";
  for (int stage = 0; stage < stages; ++stage)
    source += "if (chosen & 1 << " + std::to_string(stage) +
              ") { ring[id] = x; barrier(CLK_LOCAL_MEM_FENCE); x = ring[(id + 1) % 16] + 16; "
              "barrier(CLK_LOCAL_MEM_FENCE); }\n";
  source += "} out[id] = x; }";
  cl_uint steps = 3 * std::popcount(chosen);
  std::vector<cl_uint> expected(16);
  for (cl_uint id = 0; id < 16; ++id) expected[id] = (id + steps) % 16 + 16 * steps;
  EXPECT_EQ(run<cl_uint>(makeKernel(source), {{16}, {16}}, 16, chosen, 3), expected);
}

TEST_F(KernelTest, ALargePrivateArraySurvivesABarrierInTheLargestGroup) {
  Owned kernel = makeKernel(R"(
      kernel void k(global int* out, int step) {
        int own[16384], id = get_global_id(0);
        for (int i = 0; i < 16384; i += step) own[i] = id - i;
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[id] = own[id % 4 * step] + id % 4 * step;
      })");
  auto size = query<size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
  std::vector<int> ids(size);
  std::iota(ids.begin(), ids.end(), 0);
  EXPECT_EQ(run<int>(kernel, {{size}, {size}}, size, 5461), ids);
}

TEST_F(KernelTest, BadDivisionsRaiseNothingAndSpoilNoOtherResult) {
  for (const char* width : widths) {
    Owned kernel = makeKernel(R"(
        kernel void k(global long* out, int lowest) {
          int id = get_global_id(0), by = id % 4 - 1;
          long2 wide = (long2)((long)lowest << 32, 7) / by;
          out[id] = lowest / by + lowest % by + wide.x / 2 + wide.y + 9U % (uint)by;
        })",
                              width);
    std::vector out = run<cl_long>(kernel, {{19}}, 19, INT32_MIN);
    for (int id = 3; id < 19; id += 4) EXPECT_EQ(out[id], -(1L << 30) - (1L << 61) + 3 + 1) << width;
  }
}

TEST_F(KernelTest, ASharedDivisorMayBeAPowerOfTwo) {
  Owned kernel = makeKernel(R"(kernel void k(global int4* out, global const int* in, int d) {
    int x = in[get_global_id(0)];
    out[get_global_id(0)] = (int4)(x / d, x % d, (uint)x / d, (uint)x % d);
  })",
                            "--vectorize=8");
  constexpr int least = std::numeric_limits<int>::min();
  const std::vector in{0, 1, -1, 7, -7, 8, -8, 9, -9, 1 << 30, -(1 << 30), least + 1, least, ~least};
  for (int d : {1, 2, 3, 8, -8, 1 << 30, least}) {
    std::vector<int> expected;
    for (int x : in) {
      auto [u, divisor] = std::array<unsigned, 2>{static_cast<unsigned>(x), static_cast<unsigned>(d)};
      expected.insert(expected.end(),
                      {x / d, x % d, static_cast<int>(u / divisor), static_cast<int>(u % divisor)});
    }
    EXPECT_EQ(run<int>(kernel, {{in.size()}}, expected.size(), upload(in), d), expected) << d;
  }
}

TEST_F(KernelTest, KernelsThatAreBuiltApartCallTheirOwnImports) {
  // More kernels than parts, each with other functions than its neighbours.
  constexpr int count = 20;
  const std::array<std::pair<std::string, double (*)(double)>, 5> functions{{{"erf", std::erf},
                                                                             {"tgamma", std::tgamma},
                                                                             {"asinh", std::asinh},
                                                                             {"cbrt", std::cbrt},
                                                                             {"tan", std::tan}}};
  std::string source;
  for (int k = 0; k < count; ++k)
    source += "kernel void k" + std::to_string(k) +
              "(global double* out, double x) { *out = " + functions[k % 5].first + "(x) + 2 * " +
              functions[k / 5].first + "(x); }\n";
  Owned program = fromSource(source);
  check(build(program));
  for (int k = 0; k < count; ++k) {
    Owned kernel = create(clCreateKernel, program, ("k" + std::to_string(k)).c_str());
    EXPECT_NEAR(run<double>(kernel, {{1}}, 1, 0.75)[0],
                functions[k % 5].second(0.75) + 2 * functions[k / 5].second(0.75), 1e-13)
        << k;
  }
}

TEST_F(KernelTest, TakesAnEmptyStructAsItsOnlyArgument) {
  Owned kernel = makeKernel("struct Empty {}; kernel void k(struct Empty nothing) {}");
  const char unused = 0;
  EXPECT_EQ(clSetKernelArg(kernel, 0, 0, &unused), CL_SUCCESS);
  EXPECT_EQ(enqueue(kernel, {{1}}), CL_SUCCESS);
  EXPECT_EQ(clFinish(queue), CL_SUCCESS);
}

TEST_F(KernelTest, EachWorkItemEditsItsOwnCopyOfAStruct) {
  struct Wide {
    cl_char tag;
    cl_int4 values;
  };
  for (const char* width : widths) {
    Owned kernel = makeKernel(R"(
        typedef struct { char bytes[3]; } Odd;
        typedef struct { char tag; int4 values; } Wide;
        kernel void k(global int* out, Odd odd, short between, Wide wide) {
          int id = get_global_id(0);
          odd.bytes[id % 3] += 10;
          wide.values.w += id;
          barrier(CLK_LOCAL_MEM_FENCE);
          out[id] = odd.bytes[0] + odd.bytes[1] + odd.bytes[2] + between + wide.tag + wide.values.w - id;
        })",
                              width);
    EXPECT_EQ(run<int>(kernel, {{22}, {11}}, 22, std::array<cl_char, 3>{1, 2, 4}, cl_short{100},
                       Wide{20, {{0, 0, 0, 1000}}}),
              std::vector(22, 1137))
        << width;
  }
}

TEST_F(KernelTest, VectorsAreAlignedInLocalAndPrivateMemory) {
  for (const char* width : widths) {
    Owned kernel = makeKernel(R"(
        ulong address(ulong value) { volatile ulong hidden = value; return hidden; }
        kernel void k(global int* out, local char* odd, local long16* argument) {
          local char before[3];
          local long16 shared;
          char byte;
          float3 three;
          double16 wide;
          barrier(CLK_LOCAL_MEM_FENCE);
          out[get_global_id(0)] = (address((ulong)before) != address((ulong)&byte)) + address((ulong)&three) % 16 +
                                  address((ulong)argument | (ulong)&shared | (ulong)&wide) % 128;
        })",
                              width);
    EXPECT_EQ(run<int>(kernel, {{11}, {11}}, 11, LocalBytes{3}, LocalBytes{128}), std::vector(11, 1))
        << width;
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

TEST_F(KernelTest, RowWalksKeepTheirOrderAtAnyLength) {
  Owned kernel = makeKernel(R"(
      kernel void k(global uint* out, global const uint* in, int n) {
        int row = get_global_id(0);
        uint hash = 0;
        for (int k = 0; k < n; ++k) hash = 31 * hash + in[row * n + k];
        out[row] = hash;
      })",
                            "--vectorize=16");
  constexpr size_t rows = 37;
  for (int length : {1, 3, 4, 11}) {
    std::vector<cl_uint> in(rows * length);
    std::iota(in.begin(), in.end(), 5);
    std::vector<cl_uint> expected(rows);
    for (size_t i = 0; i < in.size(); ++i) expected[i / length] = 31 * expected[i / length] + in[i];
    EXPECT_EQ(run<cl_uint>(kernel, {{rows}}, rows, upload(in), length), expected) << length;
  }
}

TEST_F(KernelTest, PartnersByExclusiveOrAreRightAtAnyGapAndOffset) {
  Owned kernel = makeKernel("kernel void k(global int* out, global const int* in, int gap) { int i = "
                            "get_global_id(0); out[i] = in[i ^ gap]; }");
  std::vector<int> in(512);
  std::iota(in.begin(), in.end(), 0);
  for (int gap : {1, 8, 64, 96, 130}) {
    for (size_t offset : {0, 5}) {
      std::vector<int> out = run<int>(kernel, {.global = {256}, .offset = {offset}}, 512, upload(in), gap);
      for (size_t i = offset; i < offset + 256; ++i)
        ASSERT_EQ(out[i], static_cast<int>(i) ^ gap) << gap << ' ' << offset;
    }
  }
}

TEST_F(KernelTest, RestrictPointersSeeOtherWorkItemsWritesAfterABarrier) {
  for (const char* width : widths) {
    Owned kernel = makeKernel(R"(
        kernel void k(global int* restrict out, local int* restrict chain) {
          int id = get_local_id(0);
          chain[id] = 1;
          barrier(CLK_LOCAL_MEM_FENCE);
          for (int round = 0; round < 7; ++round) {
            int before = id ? chain[id - 1] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            chain[id] = 1 + before;
            barrier(CLK_LOCAL_MEM_FENCE);
          }
          out[id] = chain[18];
        })",
                              width);
    EXPECT_EQ(run<int>(kernel, {{32}, {32}}, 32, LocalBytes{128}), std::vector(32, 8)) << width;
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
