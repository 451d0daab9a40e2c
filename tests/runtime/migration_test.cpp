// Which bytes of a buffer move between the host and devices with memory of their own.
#include "runtime/memory/residence.h"
#include "runtime/objects/error.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace weft {
namespace {

constexpr size_t bufferBytes = 64;

/// Holds one buffer, at address 0.
struct FakeMemory final : DeviceMemory {
  uint64_t allocate(size_t size, MemoryKind) override {
    require(!isFull, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    bytes.assign(size, std::byte{0xcd});
    return 0;
  }
  void free(uint64_t, MemoryKind) noexcept override { bytes.clear(); }
  void upload(uint64_t target, const std::byte* source, size_t size) override {
    std::copy_n(source, size, &bytes.at(target));
    moves.push_back(static_cast<int>(size));
  }
  void download(std::byte* target, uint64_t source, size_t size) override {
    std::copy_n(&bytes.at(source), size, target);
    moves.push_back(-static_cast<int>(size));
  }
  void clear(uint64_t address, size_t size) override { std::fill_n(&bytes.at(address), size, std::byte{}); }
  bool pin(std::byte*, size_t) noexcept override { return false; }
  void unpin(std::byte*) noexcept override {}

  std::vector<std::byte> bytes;
  /// Sizes: positive towards the device.
  std::vector<int> moves;
  bool isFull = false;
};

TEST(MigrationTest, OnlyStaleBytesMove) {
  FakeMemory gpu;
  std::array<std::byte, bufferBytes> host{};
  {
    Residence residence(host.data(), bufferBytes, true);
    residence.acquire(&gpu, 0, 16, Access::Overwrite);
    residence.acquire(&gpu, 0, bufferBytes, Access::Read);
    residence.acquire(&gpu, 8, 16, Access::ReadWrite);
    residence.acquire(nullptr, 0, bufferBytes, Access::Read);
    residence.acquire(&gpu, 0, bufferBytes, Access::Read);
  }
  EXPECT_EQ(gpu.moves, (std::vector{48, -24}));
  EXPECT_TRUE(gpu.bytes.empty());
}

TEST(MigrationTest, ANewBufferIsZeroOnADeviceAndNothingMoves) {
  FakeMemory gpu;
  std::array<std::byte, bufferBytes> host{};
  Residence residence(host.data(), bufferBytes, false);
  residence.acquire(&gpu, 0, bufferBytes, Access::Read);
  EXPECT_EQ(gpu.bytes, std::vector<std::byte>(bufferBytes));
  EXPECT_EQ(gpu.moves, std::vector<int>());
}

TEST(MigrationTest, NothingIsLostWhenMemoryIsShort) {
  FakeMemory gpu;
  std::array<std::byte, bufferBytes> host{std::byte{7}};
  Residence residence(host.data(), bufferBytes, true);
  gpu.isFull = true;
  EXPECT_THROW(residence.acquire(&gpu, 0, bufferBytes, Access::ReadWrite), Error);
  gpu.isFull = false;
  residence.acquire(&gpu, 0, bufferBytes, Access::Read);
  EXPECT_EQ(gpu.bytes.at(0), std::byte{7});
}

TEST(MigrationTest, EveryReaderSeesTheLatestWrite) {
  std::array<FakeMemory, 3> gpus;
  std::array<std::byte, bufferBytes> host{};
  std::array<std::byte, bufferBytes> expected{};
  Residence residence(host.data(), bufferBytes, true);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must be repeatable.
  std::minstd_rand random(1);
  for (int step = 0; step < 5000; ++step) {
    size_t place = random() % (gpus.size() + 1);
    size_t offset = random() % bufferBytes;
    size_t size = 1 + random() % (bufferBytes - offset);
    auto access = static_cast<Access>(random() % 3);
    residence.acquire(place < gpus.size() ? &gpus[place] : nullptr, offset, size, access);
    std::byte* bytes = place < gpus.size() ? gpus[place].bytes.data() : host.data();
    for (size_t i = offset; i < offset + size; ++i) {
      ASSERT_TRUE(access == Access::Overwrite || bytes[i] == expected[i]) << "step " << step;
      if (access != Access::Read) bytes[i] = expected[i] = static_cast<std::byte>(random());
    }
  }
}

} // namespace
} // namespace weft
