// Sources and options that other implementations accept, although Clang as it comes does not.
#include "support/opencl_fixture.h"

#include <complex>
#include <limits>
#include <random>

namespace weft::test {
namespace {

class DialectTest : public OpenClTest {
protected:
  /// Expects work-item `i` of a group to store `expected(i)` when it runs `body`, which sets `r`.
  void expectResults(const std::string& declarations, const std::string& body, int (*expected)(int),
                     const std::string& options = {}) const {
    constexpr size_t items = 24;
    Owned kernel =
        makeKernel(declarations + "\nkernel void k(global int* out) {\nint i = get_global_id(0), r = 0;\n" +
                       body + "\nout[i] = r; }",
                   options);
    std::vector<int> values(items);
    for (size_t i = 0; i < items; ++i) values[i] = expected(static_cast<int>(i));
    EXPECT_EQ(run<int>(kernel, {{items}, {items}}, items), values) << body << options;
  }

  template <class T>
  void checkComplexArithmetic(const std::string& type) const;
};

TEST_F(DialectTest, OldCConversionsKeepTheirMeaning) {
  expectResults("static low(const uchar* p) { return *p; } void set(int* p) { return *p = 5; }",
                "int word = 256 + i, five; set(&five); long address = out + i; global int* p = address;"
                "r = low(&word) + five + (p - out) + (0 < i < 1);",
                [](int i) { return 2 * i + 5 + (i == 0 ? 1 : 0); });
}

TEST_F(DialectTest, HalfNeedsNoPragma) {
  expectResults(
      "#include <opencl-c.h>\n#include <opencl-c-base.h>", "half h = i; r = fmax(h * 0.5h, 2.h) * 2;",
      [](int i) { return std::max(i, 4); }, "-Werror");
}

TEST_F(DialectTest, BitFieldsHaveTheLayoutOfC) {
  expectResults(
      "typedef union { struct { int a : 4; uint b : 9; }; int all; } Packed;",
      "Packed p = {.all = 0}; p.a = -1; p.b = i; p.b += p.a + 2; r = p.all;",
      [](int i) { return 15 + 16 * (i + 1); }, "-Werror");
}

TEST_F(DialectTest, EmptyAssemblyHandsOnItsOperands) {
  for (const char* options : {"-Werror", "-cl-opt-disable", "-x clc++"})
    expectResults(
        "", R"(
        float f = i; long wide; int2 pair = i; int kept = 3; global int* p = out;
        asm volatile("" : "+f"(f), "=l"(wide), "+v"(pair), "+m"(kept), "+r"(p) : "1"((long)i) : "memory", "vcc");
        __asm__("# a comment\n\t" : "=r"(r) : "0"(i));
        r += f + wide + pair.y + kept + (p - out);)",
        [](int i) { return 4 * i + 3; }, options);
}

TEST_F(DialectTest, AssemblyThatCannotRunIsLeftOut) {
  for (const char* options : {"-Werror", "-cl-opt-disable"})
    expectResults(
        R"(
        ulong unused(ulong a) { __asm__("brev.b64 %0, %0;" : "+l"(a)); return a; }
        int twice(int a, bool isAmd) {
          if (isAmd) __asm__ volatile("v_add_u32 %0, %0, %0" : "+v"(a)); else a *= 2;
          return a;
        })",
        "int vendor = 1; r = twice(i, vendor == 2);", [](int i) { return 2 * i; }, options);
}

TEST_F(DialectTest, ArrayParametersTakeGenericPointers) {
  for (const char* options : {"-cl-std=CL2.0", "-cl-std=CL3.0", "-cl-std=CLC++2021"})
    expectResults(
        R"(
        typedef int Row[2];
        int sum(const int[2], Row, int rows[][2], int* pointers[1]);
        int sum(const int a[2], Row b, int rows[][2], int* pointers[1]) { return a[1] + b[0] + rows[0][1] + **pointers; }
        int pass(int* p, Row* rows, int** pointers) { return sum(p, p, rows, pointers); })",
        "Row row = {1, i}; int* first = row; r = pass(row, &row, &first);", [](int i) { return 2 * i + 2; },
        options);
}

TEST_F(DialectTest, ZeroStandsForNoEvent) {
  for (const char* options : {"-Werror", "-cl-std=CL3.0", "-x clc++"})
    expectResults(
        "", R"(
        local int from[24], to[24];
        event_t copies[] = {0, 0}, grid[2][2] = {{0}, {0, 0}}, last;
        last = 0;
        from[i] = 3 * i;
        barrier(CLK_LOCAL_MEM_FENCE);
        copies[0] = async_work_group_copy(out, from, 12, grid[1][1]);
        copies[1] = async_work_group_copy(out + 12, from + 12, 12, last);
        wait_group_events(2, copies);
        r = out[i] + 1;)",
        [](int i) { return 3 * i + 1; }, options);
}

TEST_F(DialectTest, TheDefaultVersionGivesWayToALaterOne) {
  expectResults("static const int table[] = {4, 5}; int get(const int* p) { return *p; }",
                "r = table[i & 1] + get(out + i) + ctz(8) + get_local_linear_id();",
                [](int i) { return 7 + i % 2 + i; });
}

TEST_F(DialectTest, OtherCompilersWordsAreUnderstood) {
  expectResults("__forceinline int high(ulong a) { return (unsigned __int128)a * a >> 64; }",
                "r = high((ulong)i << 32) + (int)round(__builtin_cbrtf(i * i * i));",
                [](int i) { return i * i + i; });
  expectResults(
      "", "int (^next)(int) = ^(int a) { return a + 1; }; r = next(i);", [](int i) { return i + 1; },
      "-cl-std=CL3.0");
}

TEST_F(DialectTest, MacrosKeepTheirBackslashesAndCharacters) {
  expectResults(
      "constant char text[] = TEXT;", "r = text[1] + 256 * SEPARATOR;", [](int) { return '\n' + 256 * ','; },
      R"(-DTEXT=\"a\n\" -D SEPARATOR=',')");
}

template <class T>
void DialectTest::checkComplexArithmetic(const std::string& type) const {
  using Complex = std::complex<T>;
  using Limits = std::numeric_limits<T>;
  const T infinity = Limits::infinity(), nan = Limits::quiet_NaN(), huge = Limits::max(),
          tiny = Limits::min();
  std::vector<Complex> operands = {{infinity, nan}, {1, 2},       {1, 2},       {0, 0},       {1, 2},
                                   {nan, infinity}, {huge, huge}, {huge, huge}, {tiny, tiny}, {tiny, -tiny}};
  const size_t special = operands.size();
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
  std::mt19937 random(1);
  std::uniform_real_distribution<T> part(-4, 4);
  while (operands.size() < 80) operands.push_back(Complex{part(random), part(random)});
  Owned kernel = makeKernel(R"(
      kernel void k(global T _Complex* out, global T _Complex* in) {
        int i = 2 * get_global_id(0);
        out[i] = in[i] * in[i + 1];
        out[i + 1] = in[i] / in[i + 1];
      })",
                            "-DT=" + type);
  std::vector<Complex> results =
      run<Complex>(kernel, {{operands.size() / 2}}, operands.size(), upload(operands));
  for (size_t i : {0, 1, 3, 4}) EXPECT_EQ(std::abs(results[i]), infinity) << i;
  EXPECT_EQ(results[5], Complex(0, 0));
  EXPECT_EQ(results[7], Complex(1, 0));
  EXPECT_EQ(results[9], Complex(0, 1));
  for (size_t i = special; i < operands.size(); ++i) {
    Complex expected = i % 2 ? operands[i - 1] / operands[i] : operands[i] * operands[i + 1];
    EXPECT_LE(std::abs(results[i] - expected), 4 * Limits::epsilon() * std::abs(expected)) << i;
  }
}

TEST_F(DialectTest, ComplexNumbersMultiplyAndDivide) {
  checkComplexArithmetic<float>("float");
  checkComplexArithmetic<double>("double");
}

} // namespace
} // namespace weft::test
