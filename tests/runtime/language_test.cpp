// What OpenCL C 2.0 and later add: generic pointers, C11 atomics and C++.
#include "support/opencl_fixture.h"

#include <cmath>
#include <numeric>

namespace weft::test {
namespace {

class LanguageTest : public OpenClTest {};

constexpr std::array modes{"-cl-std=CL2.0", "-cl-std=CL3.0 --vectorize=8", "-cl-std=CL3.0 -cl-opt-disable"};

TEST_F(LanguageTest, RelaxedDivisionKeepsItsLimitsAndExactQuotients) {
  Owned kernel = makeKernel("kernel void k(global float* out, global float* in) { size_t i = "
                            "get_global_id(0); out[i] = -3 / in[i]; }",
                            "-cl-fast-relaxed-math");
  std::vector<float> divisors(100, 7);
  divisors[3] = INFINITY;
  divisors[4] = 0;
  divisors[5] = 1;
  divisors[6] = 6;
  std::vector quotients = run<float>(kernel, {{100}}, 100, upload(divisors));
  for (size_t i = 0; i < divisors.size(); ++i) EXPECT_FLOAT_EQ(quotients[i], -3 / divisors[i]);
  EXPECT_EQ(quotients[5], -3);
  EXPECT_EQ(quotients[6], -0.5);
}

TEST_F(LanguageTest, GenericPointersKnowTheirSpace) {
  for (const char* mode : modes) {
    Owned kernel = makeKernel(R"(
        typedef struct { int field; } Value;
        int space(int* p) {
          return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL) +
                 8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);
        }
        kernel void k(global int* out, global int* host, local int* argument, Value value) {
          local int shared[4];
          int scalar, large[8192];
          int* pointers[] = {out, host, shared, argument, argument + 32, &scalar, large + 8191, &value.field, NULL};
          int id = get_global_id(0);
          if (id == 5) *to_private(pointers[id]) = 100; else scalar = 0;
          out[id] = space(pointers[id]) + scalar;
        })",
                              mode);
    // The thread that waits may run the kernel, so a buffer can be on the same stack as private memory.
    std::array<int, 4> onStack{};
    Owned host = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof onStack, onStack.data());
    EXPECT_EQ(run<int>(kernel, {{9}, {9}}, 9, host, LocalBytes{128}, 0),
              (std::vector{1, 1, 10, 10, 10, 104, 4, 4, 0}))
        << mode;
  }
}

TEST_F(LanguageTest, PrivateMemoryStaysPrivateAcrossABarrier) {
  Owned kernel = makeKernel(R"(
      kernel void k(global int* out) {
        local int shared[20];
        int id = get_local_id(0), own = 0;
        int* p = id % 2 ? (int*)&own : (int*)&shared[id];
        *p = id;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = to_private(p) ? own : *to_local(p);
      })",
                            "-cl-std=CL2.0");
  std::vector<int> ids(20);
  std::iota(ids.begin(), ids.end(), 0);
  EXPECT_EQ(run<int>(kernel, {{20}, {20}}, 20), ids);
}

TEST_F(LanguageTest, APointerKeptAcrossABarrierStillAliasesItsBuffer) {
  for (const char* options : {"", "--vectorize=off", "--vectorize=4", "--schedule=width=4,flat"}) {
    Owned kernel = makeKernel(R"(
        kernel void k(global int* restrict out) {
          int id = get_global_id(0), turns = get_num_groups(0);
          global int* volatile kept = out + id;
          global int* own = kept;
          out[id] = 0;
          barrier(CLK_GLOBAL_MEM_FENCE);
          for (int i = 0; i < turns; ++i) *own = out[id] + 1;
        })",
                              options);
    EXPECT_EQ(run<int>(kernel, {{24}, {8}}, 24), std::vector(24, 3)) << options;
  }
}

TEST_F(LanguageTest, IntegerAtomicsLoseNoUpdate) {
  for (const char* mode : modes) {
    Owned kernel = makeKernel(R"(
        kernel void k(global atomic_long* p, int order) {
          local atomic_int count;
          long id = get_global_id(0);
          if (get_local_id(0) == 0) atomic_init(&count, 0);
          barrier(CLK_LOCAL_MEM_FENCE);
          atomic_fetch_add_explicit(&count, 2, memory_order_relaxed, memory_scope_work_group);
          barrier(CLK_LOCAL_MEM_FENCE);
          atomic_fetch_add(p, atomic_load(&count));
          atomic_fetch_sub_explicit(p + 1, id, (memory_order)order);
          atomic_fetch_min(p + 2, -id);
          atomic_fetch_max((global atomic_ulong*)p + 3, (ulong)-id);
          atomic_fetch_or(p + 4, 1L << id % 40);
          atomic_fetch_xor(p + 5, id + 1);
          long seen = atomic_load_explicit(p + 6, memory_order_acquire);
          while (!atomic_compare_exchange_weak(p + 6, &seen, seen + 3)) {}
          atomic_fetch_add(p + 7, atomic_exchange(p + 8, 1));
        })",
                              mode);
    EXPECT_EQ(run<cl_long>(kernel, {{4000}, {50}}, 9, 4),
              (std::vector<cl_long>{400000, -3999 * 2000, -3999, -1, (1L << 40) - 1, 4000, 12000, 3999, 1}))
        << mode;
  }
}

TEST_F(LanguageTest, AFlagAndFencesGuardPlainMemory) {
  Owned kernel = makeKernel(R"(
      kernel void k(global int* state) {
        global atomic_flag* lock = (global atomic_flag*)state;
        while (atomic_flag_test_and_set_explicit(lock, memory_order_relaxed)) {}
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
        state[1] += 2;
        atomic_flag_clear_explicit(lock, memory_order_release, memory_scope_all_devices);
      })",
                            "-cl-std=CL3.0");
  EXPECT_EQ(run<int>(kernel, {{4096}, {64}}, 2), (std::vector{0, 8192}));
}

TEST_F(LanguageTest, PairsOfHalvesRoundAtEachStep) {
  for (const char* mode : modes) {
    Owned kernel = makeKernel(R"(
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global float2* out, float big) {
          half2 x = (half2)((half)get_global_id(0), 0.25h);
          half2 rounded = x + (half)big;
          out[get_global_id(0)] = convert_float2((rounded - (half)big) * (half2)(0.5h, 3) + x.yx);
        })",
                              mode);
    // From 2048 up, a half is even, and a tie goes to a multiple of four.
    constexpr std::array rounding{0, -1, 0, 1};
    std::vector<float> expected;
    for (int id = 0; id < 37; ++id)
      expected.insert(expected.end(),
                      {static_cast<float>(id + rounding[id % 4]) / 2 + 0.25F, static_cast<float>(id)});
    EXPECT_EQ(run<float>(kernel, {{37}}, 74, 2048.0F), expected) << mode;
  }
}

TEST_F(LanguageTest, FloatAtomicsLoseNoUpdate) {
  for (std::string type : {"half", "float", "double"}) {
    Owned kernel = makeKernel(R"(
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global int* out, global ATOMIC* p) {
          local ATOMIC sum;
          if (get_local_id(0) == 0) atomic_store(&sum, (T)0);
          barrier(CLK_LOCAL_MEM_FENCE);
          atomic_fetch_add(&sum, (T)0.5f);
          barrier(CLK_LOCAL_MEM_FENCE);
          T id = get_global_id(0);
          atomic_fetch_sub(p, atomic_load(&sum) / 10);
          atomic_fetch_min(p + 1, id == 7 ? (T)NAN : -id);
          atomic_fetch_max_explicit(p + 2, id, memory_order_relaxed);
          if (atomic_fetch_add((global atomic_int*)out + 3, 1) == get_global_size(0) - 1)
            for (int i = 0; i < 3; ++i) out[i] = atomic_exchange(p + i, (T)0);
        })",
                              ("-cl-std=CL3.0 -DT=" + type).append(" -DATOMIC=atomic_").append(type));
    EXPECT_EQ(run<int>(kernel, {{2000}, {20}}, 4, upload(std::vector<double>(3))),
              (std::vector{-2000, -1999, 1999, 2000}))
        << type;
  }
}

TEST_F(LanguageTest, CppHasTemplatesClassesAndLambdas) {
  for (const char* standard : {"-cl-std=CLC++", "-cl-std=CLC++2021"}) {
    Owned kernel = makeKernel(R"(
        template <class T> struct Guard {
          T& target;
          Guard(T& target) : target(target) { target = 1; }
          ~Guard() { target *= 10; }
        };
        kernel void k(global int* out) {
          auto twice = [&](auto x) { return max(x, 0) * 2; };
          Guard<int> guard(out[get_global_id(0)]);
          guard.target += twice(static_cast<int>(get_global_id(0)));
        })",
                              standard);
    EXPECT_EQ(run<int>(kernel, {{3}}, 3), (std::vector{10, 30, 50})) << standard;
  }
}

TEST_F(LanguageTest, ProgramScopeObjectsAreConstructedOnceAndInOrder) {
  const std::string type = "struct Ticket { int number; Ticket(); ~Ticket() { number = -1; } };";
  Owned first =
      fromSource(type + "int issued; Ticket::Ticket() : number(atomic_inc(&issued) + 1) {} Ticket a, b;");
  Owned second = fromSource(type + R"(
      extern Ticket a, b;
      Ticket c;
      kernel void k(global int* out) { *out = 100 * a.number + 10 * b.number + c.number; })");
  const std::array parts{first.get(), second.get()};
  for (cl_program part : parts)
    ASSERT_EQ(clCompileProgram(part, 0, nullptr, "-cl-std=CLC++", 0, nullptr, nullptr, nullptr, nullptr),
              CL_SUCCESS)
        << buildLog(part);
  Owned program = create(clLinkProgram, context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr);
  EXPECT_EQ(query<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
  Owned kernel = create(clCreateKernel, program, "k");
  for (int launch = 0; launch < 2; ++launch) EXPECT_EQ(run<int>(kernel, {{1}}, 1), std::vector{123});
}

#ifdef __x86_64__
TEST_F(LanguageTest, VectorsOfHalvesRoundAlikeWithoutTheirInstructions) {
  const std::string source = R"(kernel void k(global uint4* out) {
    uint i = get_global_id(0);
    half x = as_half((ushort)i), y = as_half((ushort)(i * 40503));
    float4 all = (float4)(x, (half)(x * y), (half)(x + y), (half)(x * (1 + 0x1p-11f * (i % 4))));
    out[i] = select(as_uint4(all), 0, isnan(all));
  })";
  auto results = [&](const std::string& width) {
    return run<cl_uint>(makeKernel(source, "--target=x86-64 --vectorize=" + width), {{1 << 16}}, 4 << 16);
  };
  EXPECT_TRUE(results("16") == results("off"));
}
#endif

} // namespace
} // namespace weft::test
