// What the runtime reads of the system around it.
#include "base/os/cgroups.h"
#include "devices/gpu/cuda/ptx_version.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace weft {
namespace {

TEST(SystemTest, TheLowestLimitOfAGroupAndItsAncestorsHolds) {
  std::filesystem::path root = testing::TempDir() + "weft-cgroups-" + std::to_string(getpid());
  std::filesystem::create_directories(root / "outer/inner");
  Cgroups groups{.membership = "0::/outer/inner\n", .mountPoint = root};
  std::ofstream(root / "outer/inner/memory.high") << "max\n";
  EXPECT_EQ(groups.memoryLimit(), UINT64_MAX);
  std::ofstream(root / "outer/inner/memory.max") << "9000\n";
  EXPECT_EQ(groups.memoryLimit(), 9000);
  std::ofstream(root / "outer/memory.high") << "7000\n";
  EXPECT_EQ(groups.memoryLimit(), 7000);
  std::ofstream(root / "outer/cpu.max") << "250000 100000\n";
  EXPECT_EQ(groups.cpuLimit(), 3);
  std::filesystem::remove_all(root);
}

TEST(SystemTest, APtxVersionNamesTheFirstDriverThatReadsIt) {
  for (auto [ptx, driver] :
       {std::pair{"7.0", "11.0"}, {"7.8", "11.8"}, {"8.5", "12.5"}, {"8.7", "12.8"}, {"9.0", "13.0"}})
    EXPECT_EQ(cuda::cudaVersionName(cuda::cudaVersionFor(std::string("//\n.version ") + ptx + '\n')), driver);
}

} // namespace
} // namespace weft
