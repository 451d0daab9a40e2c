// The functions that reach memory or other work-items.
#include "device.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>

namespace weft::test {
namespace {

template <typename T>
std::vector<T> countingFrom(T first, size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(LoadStore, MovesExactlyTheElementsAtAnyAlignment) {
  DeviceProgram program(R"(
    #define COPY(n) kernel void copy##n(global int* out, constant int* in) {   \
      int staged[2 * n];                                                       \
      vstore##n(vload##n(get_global_id(0), in + 1), 1, staged);                \
      vstore##n(vload##n(-1, staged + 2 * n), get_global_id(0), out + 1);      \
    }
    COPY(2) COPY(3) COPY(4) COPY(8) COPY(16))");
  for (size_t width : {2, 3, 4, 8, 16}) {
    std::vector<int> in = countingFrom(0, 37 * width + 2), out(in.size(), -1);
    program.run("copy" + std::to_string(width), {.global = {37}}, out, in);
    in.front() = in.back() = -1;
    EXPECT_EQ(out, in) << width;
  }
}

TEST(LoadStore, HalvesKeepTheirSpacingAndRounding) {
  DeviceProgram program(R"(
    kernel void store(global half* out, global const double* in) {
      vstore_half(in[0], 0, out);
      vstore_half_rtz(in[0], 1, out);
      vstore_half2_rtp((float2)(in[1], -in[1]), 1, out);
      vstorea_half3_rtn((double3)(in[1], -in[1], 1e6), 1, out);
      vstore_half3_rte((float3)(1, 2, 1e6), 3, out);
    }
    kernel void load(global float* out, global const half* in) {
      out[0] = vload_half(1, in);
      vstore3(vload_half3(1, in), 0, out + 1);
      vstore3(vloada_half3(1, in), 0, out + 4);
    })");
  // The first is just above a tie, onto which a rounding to float would put it.
  std::vector<double> in{1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-20};
  std::vector<uint16_t> halves(13, 7);
  program.run("store", {.global = {1}}, halves, in);
  EXPECT_EQ(halves, (std::vector<uint16_t>{0x3c01, 0x3c00, 0x3c01, 0xbc00, 0x3c00, 0xbc01, 0x7bff, 7, 7,
                                           0x3c00, 0x4000, 0x7c00, 7}));

  std::vector<float> floats(7);
  program.run("load", {.global = {1}}, floats, countingFrom<uint16_t>(0, 8));
  for (float& denormal : floats) denormal *= 0x1p24F;
  EXPECT_EQ(floats, (std::vector<float>{1, 3, 4, 5, 4, 5, 6}));
}

TEST(SecondResults, ReachGlobalAndLocalMemory) {
  DeviceProgram program(R"(
    kernel void split(global int2* out, global const float2* in) {
      local int2 quotient;
      local float2 whole;
      frexp(in[0], out);
      remquo(in[0], (float2)2, &quotient);
      modf(in[0], &whole);
      out[1] = quotient;
      out[2] = convert_int2(whole);
    })");
  std::vector<int> out(6);
  program.run("split", {.global = {1}}, out, std::vector{5.5F, -20.25F});
  EXPECT_EQ(out, (std::vector{3, 5, 3, -10, 5, -20}));
}

constexpr const char* atomicKernel = R"(
  kernel void update(global T* out, global const int* unused) {
    local T count;
    T i = get_global_id(0);
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ATOMIC(inc)(&count);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) ATOMIC(add)(out, count);
    ATOMIC(sub)(out + 1, i);
    ATOMIC(dec)(out + 2);
    ATOMIC(min)(out + 3, i - 5);
    ATOMIC(max)((global U*)out + 4, (U)(i - 5));
    ATOMIC(or)(out + 5, i);
    ATOMIC(and)(out + 6, ~i);
    ATOMIC(xor)(out + 7, i + 1);
    ATOMIC(add)(out + 9, ATOMIC(xchg)(out + 8, i));
    for (T seen = 0, old; (old = ATOMIC(cmpxchg)(out + 10, seen, seen + 2)) != seen;) seen = old;
  })";

template <typename T>
void checkAtomics(const std::string& definitions) {
  constexpr T count = 4096, sum = count * (count - 1) / 2;
  std::vector<T> out(11);
  out[6] = -1;
  DeviceProgram(definitions + atomicKernel).run("update", {.global = {count}, .local = {64}}, out);
  // Every value that was exchanged in was either exchanged out again or is the last.
  EXPECT_EQ(out, (std::vector<T>{count, -sum, -count, -5, -1, count - 1, -count, count, out[8], sum - out[8],
                                 2 * count}));
}

TEST(Atomics, Of32Bits) {
  checkAtomics<int32_t>("#define T int\n#define U uint\n#define ATOMIC(f) atomic_##f");
}
TEST(Atomics, Of64Bits) {
  checkAtomics<int64_t>("#define T long\n#define U ulong\n#define ATOMIC(f) atom_##f");
}

TEST(AsyncCopy, GathersAndScattersAcrossAGroup) {
  DeviceProgram program(R"(
    kernel void reverse(global int3* out, global const int3* in) {
      local int3 first[50], second[50];
      prefetch(in, 100);
      event_t event = async_work_group_strided_copy(first, in, 50, 2, 0);
      wait_group_events(1, &event);
      for (size_t i = get_local_linear_id(); i < 50; i += 12) second[i] = first[49 - i];
      barrier(CLK_LOCAL_MEM_FENCE);
      event = async_work_group_copy(out, second, 50, 0);
      event = async_work_group_strided_copy(out + 50, second, 50, 3, event);
      wait_group_events(1, &event);
    })");
  std::vector<int> out(4 * 200, -1);
  program.run("reverse", {.global = {3, 2, 2}, .local = {3, 2, 2}}, out, countingFrom(0, 4 * 100));
  for (int i = 0; i < 50; ++i)
    for (int element = 0; element < 3; ++element) {
      EXPECT_EQ(out[4 * i + element], 8 * (49 - i) + element);
      EXPECT_EQ(out[4 * (50 + 3 * i) + element], 8 * (49 - i) + element);
      EXPECT_EQ(out[4 * (51 + 3 * i) + element], -1);
    }
}

TEST(WorkItem, LinearIdsIgnoreTheOffset) {
  DeviceProgram program(R"(
    kernel void ids(global int* out, global const int* unused) {
      out[get_global_linear_id()] = get_local_linear_id();
    })");
  std::vector<int> out(6 * 4 * 2, -1);
  program.run("ids", {.global = {6, 4, 2}, .local = {3, 2, 2}, .offset = {5, 7, 9}}, out);
  for (int i = 0; i < 6 * 4 * 2; ++i) EXPECT_EQ(out[i], i % 3 + i / 6 % 2 * 3 + i / 24 * 6) << i;
}

} // namespace
} // namespace weft::test
