// Work-items that wait for each other. A wrong guess that a loop cannot wait shows as a hang.
#include "support/opencl_fixture.h"

#include <algorithm>
#include <numeric>

namespace weft::test {
namespace {

class LockTest : public OpenClTest {
protected:
  static constexpr int items = 64;

  /// Each work-item draws a number between `acquire` and `release`, and stores it after a barrier. The
  /// arithmetic before the lock makes vectors pay.
  void expectExclusion(const std::string& acquire, const std::string& release) const {
    SCOPED_TRACE(acquire);
    Owned kernel = makeKernel(R"(
      kernel void k(global int* out, volatile global int* lock, global int* restrict counter, global float* data) {
        float x = data[get_global_id(0)];
        for (int i = 0; i < 100; ++i) x = x * x * 0.5f + 0.1f;
        data[get_global_id(0)] = x;
        )" + acquire + R"(
        int drawn = (*counter)++;
        )" + release + R"(
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = drawn;
      })",
                              "-cl-std=CL3.0");
    std::vector drawn = run<int>(kernel, {{items}, {items}}, items, upload(std::vector(2, 0)),
                                 upload(std::vector{0}), upload(std::vector(items, 0.0F)));
    std::ranges::sort(drawn);
    std::vector<int> expected(items);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(drawn, expected);
  }
};

TEST_F(LockTest, SemaphoresExclude) {
  expectExclusion("while (atomic_inc(lock) != 0) atomic_dec(lock);", "atomic_dec(lock);");
  expectExclusion("while (atomic_add(lock, 2) > 0) atomic_add(lock, -2);", "atomic_sub(lock, 2);");
  expectExclusion("while (atomic_dec(lock) < 0) atomic_inc(lock);", "atomic_inc(lock);");
}

TEST_F(LockTest, ABitOfAWordExcludes) {
  expectExclusion("int open; do open = *lock & ~1; while (atomic_cmpxchg(lock, open, open | 1) != open);",
                  "atomic_xchg(lock, open + 2);");
  expectExclusion("while (atomic_or(lock, 4) & 4) {}", "atomic_and(lock, ~4);");
}

TEST_F(LockTest, AFlagThatIsSetUnderABranchExcludes) {
  expectExclusion("for (bool mine = false; !mine;) if (atomic_xchg(lock, 1) == 0) mine = true;",
                  "atomic_xchg(lock, 0);");
  expectExclusion("int mine[2] = {0, 0}; while (!mine[lock[1]]) mine[lock[1]] = !atomic_cmpxchg(lock, 0, 1);",
                  "atomic_xchg(lock, 0);");
}

TEST_F(LockTest, TicketsExclude) {
  expectExclusion("int turn = atomic_inc(lock); while (lock[1] != turn) {}", "atomic_inc(lock + 1);");
}

TEST_F(LockTest, AcquireAndReleaseExclude) {
  expectExclusion("while (atomic_exchange_explicit((volatile global atomic_int*)lock, 1, "
                  "memory_order_acquire)) {}",
                  "atomic_store_explicit((volatile global atomic_int*)lock, 0, memory_order_release);");
}

} // namespace
} // namespace weft::test
