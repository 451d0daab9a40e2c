// Dot products of bytes, bit fields, bfloat16 and the clock, in scalar and vector code.
#include "support/opencl_fixture.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace weft::test {
namespace {

using Operands = std::array<uint32_t, 4>;

class BitsTest : public OpenClTest {
protected:
  /// Each expression of the `uint`s `a`, `b`, `c` and `d` must give what `expected` does.
  void expectAll(const std::string& expressions, const auto& expected) const {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat.
    constexpr std::array edges{0U,          0x80808080U, 0x7f7f7f7fU, ~0U,        0x7fffffffU,
                               0x80000000U, 0x3f808000U, 0x3f818000U, 0x7f800001U};
    std::vector<Operands> inputs(1001);
    for (Operands& operands : inputs)
      for (uint32_t& value : operands) value = random() % 3 ? random() : edges[random() % edges.size()];
    using Results = decltype(expected(Operands()));
    for (const char* options : {"", "--vectorize=off", "--vectorize=2", "--vectorize=64"}) {
      Owned kernel = makeKernel(R"(kernel void k(global uint* out, global uint4* in) {
          size_t id = get_global_id(0);
          uint a = in[id].x, b = in[id].y, c = in[id].z, d = in[id].w, results[] = {)" +
                                    expressions + R"(};
          for (int i = 0; i < sizeof results / 4; ++i) out[id * sizeof results / 4 + i] = results[i]; })",
                                options);
      std::vector results = run<Results>(kernel, {{inputs.size()}}, inputs.size(), upload(inputs));
      for (size_t i = 0; i < inputs.size(); ++i)
        ASSERT_EQ(results[i], expected(inputs[i])) << options << ", input " << i;
    }
  }
};

template <class Left, class Right>
int64_t dot(uint32_t a, uint32_t b) {
  int64_t sum = 0;
  for (int shift : {0, 8, 16, 24})
    sum += int64_t{static_cast<Left>(a >> shift)} * static_cast<Right>(b >> shift);
  return sum;
}

TEST_F(BitsTest, DotProductsHaveTheSignsOfTheirOperands) {
  expectAll("dot(as_uchar4(a), as_uchar4(b)) + c, dot(as_char4(a), as_char4(b)), dot_4x8packed_us_int(a, b),"
            "dot_4x8packed_su_int(a, b) + d, dot_acc_sat(as_char4(a), as_char4(b), (int)c), "
            "dot_acc_sat_4x8packed_uu_uint(a, b, c)",
            [](Operands in) {
              auto [a, b, c, d] = in;
              int64_t plain = dot<uint8_t, uint8_t>(a, b) + c;
              int64_t withSigns = dot<int8_t, int8_t>(a, b);
              std::array wide{plain,
                              withSigns,
                              dot<uint8_t, int8_t>(a, b),
                              dot<int8_t, uint8_t>(a, b) + d,
                              std::clamp<int64_t>(withSigns + static_cast<int32_t>(c), INT32_MIN, INT32_MAX),
                              std::min<int64_t>(plain, UINT32_MAX)};
              std::array<uint32_t, wide.size()> results{};
              std::ranges::copy(wide, results.begin());
              return results;
            });
}

TEST_F(BitsTest, FieldsMayHaveNoBitsOrAll) {
  expectAll("bitfield_insert(a, b, c % 33, d % (33 - c % 33)), bitfield_extract_unsigned(a, c % 33, d % (33 "
            "- c % 33)),"
            "bitfield_extract_signed((char2)a, c % 9, d % (9 - c % 9)).y, bit_reverse((ushort)a)",
            [](Operands in) {
              auto [a, b, c, d] = in;
              auto field = [&](uint32_t bits) {
                return ((uint64_t{1} << d % (bits + 1 - c % (bits + 1))) - 1) << c % (bits + 1);
              };
              uint64_t narrow = (a & field(8)) >> c % 9;
              uint64_t sign = std::bit_floor(field(8) >> c % 9);
              uint32_t reversed = 0;
              for (int i = 0; i < 16; ++i) reversed |= (a >> i & 1) << (15 - i);
              return std::array{static_cast<uint32_t>((a & ~field(32)) | (uint64_t{b} << c % 33 & field(32))),
                                static_cast<uint32_t>((a & field(32)) >> c % 33),
                                static_cast<uint32_t>((narrow ^ sign) - sign), reversed};
            });
}

TEST_F(BitsTest, Bfloat16RoundsToEvenAndKeepsNaNs) {
  expectAll("isnan(as_float(a)) ? "
            "isnan(intel_convert_as_bfloat16_float(intel_convert_bfloat16_as_ushort(as_float(a))))"
            ": intel_convert_bfloat163_as_ushort3((float3)as_float(a)).z, "
            "as_uint(intel_convert_as_bfloat162_float2(as_ushort2(b)).y)",
            [](Operands in) {
              uint32_t upper = in[0] >> 16;
              uint32_t rest = in[0] & 0xffff;
              upper += rest > 0x8000 || (rest == 0x8000 && upper % 2 != 0);
              return std::array{std::isnan(std::bit_cast<float>(in[0])) ? 1 : upper, in[1] & 0xffff0000};
            });
}

#ifdef __x86_64__
TEST_F(BitsTest, HalvesConvertWithoutInstructionsForThem) {
  // Each work-item takes a finite half, and rounds the doubles at and around the middle between it and the
  // next.
  Owned kernel = makeKernel(R"(kernel void k(global ushort4* out, global double* sign) {
      ushort id = get_global_id(0);
      double middle = ((double)as_half(id) + (id == 0x7bff ? 65536 : (float)as_half((ushort)(id + 1)))) / 2 * *sign;
      half4 rounded = (half4)((half)nextafter(middle, 0), (half)middle, (half)nextafter(middle, 2 * middle), (half)(float)middle);
      out[id] = as_ushort4(rounded); })",
                            "--target=x86-64 --vectorize=off");
  constexpr int finite = 0x7c00;
  for (int sign : {0, 0x8000}) {
    auto results =
        run<std::array<cl_ushort, 4>>(kernel, {{finite}}, finite, upload(std::vector{sign ? -1.0 : 1.0}));
    for (int bits = sign; bits < sign + finite; ++bits) {
      auto [below, tie, above, narrowTie] = results[bits - sign];
      int even = bits + bits % 2;
      ASSERT_EQ((std::array<int, 4>{below, tie, above, narrowTie}), (std::array{bits, even, bits + 1, even}));
    }
  }
}
#endif

TEST_F(BitsTest, EachReadOfTheClockIsMade) {
  Owned kernel = makeKernel(R"(kernel void k(global int* out) {
      ulong start = clock_read_device();
      while (as_ulong(clock_read_hilo_device()) == start) {}
      out[get_global_id(0)] = clock_read_device() > start; })");
  EXPECT_EQ(run<int>(kernel, {{70}}, 70), std::vector(70, 1));
}

} // namespace
} // namespace weft::test
