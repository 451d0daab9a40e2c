#include "support/opencl_fixture.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <span>

namespace weft::test {
namespace {

using Triple = std::array<size_t, 3>;

template <class T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

class BufferTest : public OpenClTest {
protected:
  static Owned<cl_mem> subBuffer(cl_mem parent, cl_buffer_region region) {
    return create(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  void* map(cl_mem buffer, size_t offset, size_t size) {
    cl_int code = CL_SUCCESS;
    void* address =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, offset, size, 0, nullptr, nullptr, &code);
    check(code);
    return address;
  }
};

TEST_F(BufferTest, CreationIsChecked) {
  int host = 0;
  auto code = [&](cl_mem_flags flags, size_t size, void* pointer) {
    return creationCode(clCreateBuffer, context, flags, size, pointer);
  };
  EXPECT_EQ(code(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(code(0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(code(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(code(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &host), CL_INVALID_VALUE);
  EXPECT_EQ(code(CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(code(0, 4, &host), CL_INVALID_HOST_PTR);
}

TEST_F(BufferTest, LargeBuffersAreAlignedAndStaggered) {
  std::set<uintptr_t> pageOffsets;
  for (int i = 0; i < 4; ++i) {
    Owned buffer = create(clCreateBuffer, context, 0, 4 << 20, nullptr);
    auto address = reinterpret_cast<uintptr_t>(map(buffer, 0, 1));
    EXPECT_EQ(address % 128, 0U);
    pageOffsets.insert(address % 4096);
  }
  EXPECT_EQ(pageOffsets.size(), 4U);
}

TEST_F(BufferTest, LargeCopiesAndFillsTouchExactlyTheirRange) {
  constexpr size_t count = 1'000'003;
  std::vector<int> expected = counting<int>(count);
  Owned source = upload(expected);
  Owned target = upload(std::vector<int>(count, -1));
  check(clEnqueueCopyBuffer(queue, source, target, 4, 4, (count - 2) * 4, 0, nullptr, nullptr));
  const std::array pattern{7, 8};
  check(clEnqueueFillBuffer(queue, target, pattern.data(), 8, 40, 600'002 * 4, 0, nullptr, nullptr));
  expected.front() = expected.back() = -1;
  for (size_t i = 0; i < 600'002; ++i) expected[10 + i] = pattern[i % 2];
  EXPECT_TRUE(download<int>(target) == expected);
}

TEST_F(BufferTest, RectanglesFollowTheirPitches) {
  Owned buffer = upload(counting<uint8_t>(64));
  const Triple origin{1, 2, 1};
  const Triple zero{};
  const Triple region{2, 2, 2};
  std::vector<uint8_t> host(8);
  check(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin.data(), zero.data(), region.data(), 4, 16, 0,
                                0, host.data(), 0, nullptr, nullptr));
  EXPECT_EQ(host, (std::vector<uint8_t>{25, 26, 29, 30, 41, 42, 45, 46}));

  Owned target = upload(std::vector<uint8_t>(12));
  check(clEnqueueWriteBufferRect(queue, target, CL_TRUE, zero.data(), zero.data(), region.data(), 3, 6, 0, 0,
                                 host.data(), 0, nullptr, nullptr));
  EXPECT_EQ(download<uint8_t>(target), (std::vector<uint8_t>{25, 26, 0, 29, 30, 0, 41, 42, 0, 45, 46, 0}));
}

TEST_F(BufferTest, OnlyCopiesThatReallyOverlapAreRefused) {
  Owned buffer = upload(counting<uint8_t>(256));
  auto copyColumnsTo = [&](size_t column) {
    const Triple from{};
    const Triple to{column, 0, 0};
    const Triple region{4, 8, 1};
    return clEnqueueCopyBufferRect(queue, buffer, buffer, from.data(), to.data(), region.data(), 16, 0, 16, 0,
                                   0, nullptr, nullptr);
  };
  EXPECT_EQ(copyColumnsTo(4), CL_SUCCESS);
  EXPECT_EQ(copyColumnsTo(3), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copyColumnsTo(13), CL_MEM_COPY_OVERLAP);
  Owned half = subBuffer(buffer, {128, 128});
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, half, 120, 0, 9, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, half, 120, 0, 8, 0, nullptr, nullptr), CL_SUCCESS);
}

TEST_F(BufferTest, AccessesAreChecked) {
  Owned buffer = create(clCreateBuffer, context, CL_MEM_HOST_READ_ONLY, 8, nullptr);
  std::array<char, 8> host{};
  auto read = [&](size_t offset, size_t size) {
    return clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, host.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(read(4, 4), CL_SUCCESS);
  EXPECT_EQ(read(4, 5), CL_INVALID_VALUE);
  EXPECT_EQ(read(SIZE_MAX, 2), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, host.data(), 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, host.data(), 3, 0, 6, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(BufferTest, MappingGivesBackTheHostsMemory) {
  std::array<int, 4> host{};
  Owned buffer = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof host, host.data());
  EXPECT_EQ(map(buffer, 8, 4), &host[2]);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1U);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, &host[1], 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, &host[2], 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0U);
}

TEST_F(BufferTest, SubBuffersAreChecked) {
  Owned parent = create(clCreateBuffer, context, CL_MEM_READ_ONLY, 256, nullptr);
  auto code = [&](cl_mem_flags flags, cl_buffer_region region) {
    return creationCode(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(code(0, {4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(code(0, {128, 129}), CL_INVALID_VALUE);
  EXPECT_EQ(code(CL_MEM_READ_WRITE, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(query<cl_mem_flags>(clGetMemObjectInfo, subBuffer(parent, {0, 4}), CL_MEM_FLAGS),
            CL_MEM_READ_ONLY);
}

TEST_F(BufferTest, SubBuffersAndCommandsKeepABufferAlive) {
  bool isGone = false;
  Owned parent = upload(counting<uint8_t>(256));
  check(clSetMemObjectDestructorCallback(
      parent, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &isGone));
  Owned part = subBuffer(parent, {128, 1});
  Owned gate = create(clCreateUserEvent, context);
  cl_event waitList = gate;
  uint8_t value = 0;
  check(clEnqueueReadBuffer(queue, part, CL_FALSE, 0, 1, &value, 1, &waitList, nullptr));
  parent.reset();
  part.reset();
  EXPECT_FALSE(isGone);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
  EXPECT_EQ(value, 128);
  EXPECT_TRUE(isGone);
}

TEST_F(BufferTest, BuffersThatShareHugePagesKeepApart) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
  std::minstd_rand random(1);
  std::array<Owned<cl_mem>, 24> buffers;
  for (int round = 0; round < 100; ++round) {
    size_t slot = random() % buffers.size();
    auto mark = static_cast<char>(slot + 1);
    if (buffers[slot].get()) {
      std::vector<char> old = download<char>(buffers[slot]);
      ASSERT_EQ(std::ranges::count(old, mark), old.size());
    }
    size_t size = (size_t{40'000} << random() % 10) + random() % 5000;
    buffers[slot] = create(clCreateBuffer, context, 0, size, nullptr);
    ASSERT_EQ(std::ranges::count(download<char>(buffers[slot]), 0), size);
    check(clEnqueueFillBuffer(queue, buffers[slot], &mark, 1, 0, size, 0, nullptr, nullptr));
  }
}

TEST_F(BufferTest, NewMemoryReadsAsZero) {
  for (size_t count : {1, 133, 20'000, 600'000}) {
    upload(std::vector<int>(count, -1));
    EXPECT_EQ(download<int>(create(clCreateBuffer, context, 0, count * 4, nullptr)), std::vector<int>(count));
    for (int round = 0; round < 2; ++round) {
      std::span block(static_cast<int*>(clSVMAlloc(context, 0, count * 4, 0)), count);
      EXPECT_EQ(std::ranges::count(block, 0), count);
      std::ranges::fill(block, -1);
      clSVMFree(context, block.data());
    }
  }
}

} // namespace
} // namespace weft::test
