// Calls that are not inlined, and recursion that can be removed.
#include "support/opencl_fixture.h"

#include <numeric>

namespace weft::test {
namespace {

class CallTest : public OpenClTest {
protected:
  /// The kernel must write `expected(i)` for each work-item `i`, at every width.
  void expectAtEveryWidth(const std::string& source, int (*expected)(int), const std::string& options = {}) {
    constexpr int count = 120;
    std::vector<int> wanted(count);
    for (int i = 0; i < count; ++i) wanted[i] = expected(i);
    for (const char* width : {"", "--vectorize=off", "--vectorize=4", "--vectorize=32", "-cl-opt-disable"}) {
      SCOPED_TRACE(width);
      Owned kernel = makeKernel("#define KEEP __attribute__((noinline))\n" + source, options + ' ' + width);
      EXPECT_EQ(run<int>(kernel, {{count}, {40}}, count), wanted);
    }
  }
};

TEST_F(CallTest, RoutinesKnowTheirIdsAndHeedTheMask) {
  expectAtEveryWidth(R"(
    KEEP int place(void) { return get_group_id(0) * get_local_size(0) + get_local_id(0); }
    KEEP void mark(global int* out, int by) { if (by > 50) return; out[place()] += by; }
    kernel void k(global int* out) { int i = get_global_id(0); if (i % 3) mark(out, i); mark(out, 1); })",
                     [](int i) { return 1 + (i % 3 != 0 && i <= 50 ? i : 0); });
}

TEST_F(CallTest, StructuresPassByValueAndComeBack) {
  expectAtEveryWidth(R"(
    typedef struct { char tag; int n[5]; long far; } Big;
    KEEP Big turned(Big b, int at) { b.n[at] += b.tag; b.far <<= 1; return b; }
    kernel void k(global int* out) {
      int i = get_global_id(0);
      Big b = {3, {i, 1, 2, 3, 4}, (long)i << 32}, c = turned(turned(b, i % 5), 0);
      out[i] = b.n[0] + c.n[0] + (c.far >> 32);
    })",
                     [](int i) { return 6 * i + (i % 5 == 0 ? 6 : 3); });
}

TEST_F(CallTest, PointersMayLieAnywhereInAPrivateArray) {
  expectAtEveryWidth(R"(
    KEEP int around(const int* p) { return p[-1] + p[1]; }
    KEEP void poke(uchar* byte) { *byte += 1; }
    KEEP int before(const int* end) { return end[-1]; }
    kernel void k(global int* out) {
      int i = get_global_id(0), a[9];
      for (int j = 0; j < 9; ++j) a[j] = j;
      poke((uchar*)a + 33);
      out[i] = around(a + 1 + i % 6) + before(a + 9);
    })",
                     [](int i) { return 2 * (1 + i % 6) + 8 + 256; });
}

TEST_F(CallTest, OneParameterMayPointIntoAnySpace) {
  expectAtEveryWidth(
      R"(
    KEEP void add(int* p, int n) { if (p) *p += n; }
    KEEP int* second(int* p) { return p + 1; }
    kernel void k(global int* out) {
      local int shared[40];
      int i = get_global_id(0), own[2] = {0, i};
      shared[i % 40] = 0;
      add(second(own), 1);
      add(shared + i % 40, 10);
      add(0, 5);
      barrier(CLK_LOCAL_MEM_FENCE);
      add(out + i, *second(own) + shared[39 - i % 40]);
    })",
      [](int i) { return i + 11; }, "-cl-std=CL2.0");
}

TEST_F(CallTest, LargeArraysOfRoutinesKeepApart) {
  expectAtEveryWidth(R"(
    KEEP int inner(int n) { int a[3000]; for (int j = 0; j < 3000; ++j) a[j] = j + n; return a[n * 7]; }
    KEEP int outer(int n) {
      int a[3000];
      for (int j = 0; j < 3000; ++j) a[j] = -j;
      int got = inner(n);
      return got + a[n * 7];
    }
    kernel void k(global int* out) {
      int i = get_global_id(0), a[3000];
      for (int j = 0; j < 3000; ++j) a[j] = 2 * j;
      int got = outer(i);
      out[i] = got + a[i * 7];
    })",
                     [](int i) { return 15 * i; });
}

TEST_F(CallTest, ABarrierInANoinlineFunctionHolds) {
  expectAtEveryWidth(R"(
    KEEP int twice(int n) { return 2 * n; }
    KEEP int swapped(local int* all, int n) {
      all[get_local_id(0)] = twice(n);
      barrier(CLK_LOCAL_MEM_FENCE);
      return all[39 - get_local_id(0)];
    }
    kernel void k(global int* out) { local int all[40]; out[get_global_id(0)] = swapped(all, get_local_id(0)); })",
                     [](int i) { return 2 * (39 - i % 40); });
}

TEST_F(CallTest, ATreeTooLargeToInlineBuilds) {
  std::string source = "int f0(int x) { return x + 1; }\n";
  for (int level = 1; level <= 40; ++level) {
    std::string below = "f" + std::to_string(level - 1);
    source.append("int f" + std::to_string(level) + "(int x) { return x & 1 ? ")
        .append(below + "(x) + 1 : ")
        .append(below + "(x + 2) - 1; }\n");
  }
  expectAtEveryWidth(source +
                         "kernel void k(global int* out) { out[get_global_id(0)] = f40(get_global_id(0)); }",
                     [](int i) { return i + 41; });
}

TEST_F(CallTest, RecursionThatCanBeRemovedBuilds) {
  expectAtEveryWidth(R"(
    int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
    int odd(int n);
    int even(int n) { return n ? odd(n - 1) : 1; }
    int odd(int n) { return n ? even(n - 1) : 0; }
    int fibonacci(int n, int one) { return n < 2 ? n * one : fibonacci(n - 1, one) + fibonacci(n - 2, one); }
    kernel void k(global int* out) { int i = get_global_id(0); out[i] = gcd(i, 360) + odd(i) + fibonacci(7, i); })",
                     [](int i) { return std::gcd(i, 360) + i % 2 + 13 * i; });
}

} // namespace
} // namespace weft::test
