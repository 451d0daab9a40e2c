// Loads the libraries that the compiler links, and calls them as the CPU device does.
#include "worker.h"

#include "abi/cpu.h"
#include "image/serialise.h"

#include <dlfcn.h>
#include <fstream>
#include <sstream>

namespace weft::test {
namespace {

class NativeCode : public Worker {
protected:
  void TearDown() override {
    if (library) dlclose(library);
    Worker::TearDown();
  }

  /// Compiles `source` with the command line, which can choose a target, and loads the result.
  void load(const std::string& source, const std::string& options = "") {
    writeFile("k.cl", source);
    std::string command = "cd '" + directory.string() + "' && '" WEFTC_PATH "' k.cl " + options;
    ASSERT_EQ(std::system(command.c_str()), 0); // NOLINT(bugprone-command-processor)
    std::ostringstream bytes;
    bytes << std::ifstream(directory / "k.weft", std::ios::binary).rdbuf();
    std::optional<image::Image> image = image::deserialise(bytes.str());
    ASSERT_TRUE(image);
    code = image->natives.at(0);
    writeFile("k.so", code.library);
    library = dlopen((directory / "k.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    ASSERT_TRUE(library) << dlerror();
  }

  /// Runs one work-item of the kernel `k`, whose only argument is `buffer`.
  void run(void* buffer) {
    auto entry =
        reinterpret_cast<abi::KernelEntry>(dlsym(library, (std::string(abi::entryPrefix) + "k").c_str()));
    ASSERT_TRUE(entry);
    struct alignas(abi::maxAlignment) Block {
      void* first;
    };
    std::vector<Block> workspace(code.kernels.at(0).cpu.workspaceBytes / sizeof(Block) + 1);
    Block arguments{buffer};
    Block localMemory{};
    abi::Extent ones{1, 1, 1};
    abi::Launch launch{{}, ones, ones, ones, 1, nullptr};
    abi::GroupRange range{{}, ones, ones};
    entry(&arguments, &launch, &range, &localMemory, workspace.data());
  }

  void* library = nullptr;
  image::NativeCode code;
};

TEST_F(NativeCode, ExportsOnlyEntryPoints) {
  ASSERT_NO_FATAL_FAILURE(load(R"(
      constant int table[] = {3, 5, 7};
      __attribute__((noinline)) int helper(int i) { return table[i]; }
      kernel void k(global int* p) { *p = helper(*p); })"));
  for (const char* name : {"table", "helper", "k"}) EXPECT_FALSE(dlsym(library, name)) << name;
  int value = 2;
  run(&value);
  EXPECT_EQ(value, 7);
}

TEST_F(NativeCode, CallsLibrariesForWhatAnOldCpuLacks) {
  ASSERT_NO_FATAL_FAILURE(load(R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void k(global double* p) {
        p[0] = __builtin_floor(p[0]);
        p[1] = __builtin_fma(p[1], p[1], -1.0);
        p[2] = (half)p[2] * (half)p[0];
      })",
                               "--target=x86-64"));
  EXPECT_TRUE(code.features.empty());
  double values[] = {2.5, 1 + 0x1p-30, 1 + 0x1p-12};
  run(values);
  EXPECT_EQ(values[0], 2);
  EXPECT_EQ(values[1], 0x1p-29 + 0x1p-60);
  EXPECT_EQ(values[2], 2);
}

TEST_F(NativeCode, KeepsTheUsersNamesakeOfALibraryFunction) {
  ASSERT_NO_FATAL_FAILURE(load(R"(
      __attribute__((noinline)) float floorf(float x) { return x + 100; }
      kernel void k(global float* p) { p[0] = floorf(p[0]); p[1] = __builtin_elementwise_floor(p[1]); })",
                               "--target=x86-64"));
  float values[] = {1.5F, 1.5F};
  run(values);
  EXPECT_EQ(values[0], 101.5F);
  EXPECT_EQ(values[1], 1);
}

TEST_F(NativeCode, LaysOutTypesAsOpenClDoes) {
  ASSERT_NO_FATAL_FAILURE(load(R"(
      typedef struct { char a; char3 b; char c; float3 d; char e; long16 f; short3 g; double3 h; } S;
      kernel void k(global S* p) {
        p->b.x = 1, p->c = 2, p->e = 3, p->f.s0 = 4, p->g.x = 5, *(global char*)&p->h = 6, p[1].a = 7;
      })"));
  alignas(128) char bytes[768] = {};
  run(bytes);
  char expected = 1;
  for (int offset : {4, 8, 32, 128, 256, 288, 384}) EXPECT_EQ(bytes[offset], expected++) << offset;
}

TEST_F(NativeCode, CallsInlineFunctionsWithoutOptimisation) {
  ASSERT_NO_FATAL_FAILURE(load(R"(
      inline int twice(int x) { return 2 * x; }
      extern inline int next(int x) { return x + 1; }
      __attribute__((noinline)) inline int square(int x) { return x * x; }
      kernel void k(global int* p) { *p = square(next(twice(*p))); })",
                               "-cl-opt-disable"));
  int value = 3;
  run(&value);
  EXPECT_EQ(value, 49);
}

} // namespace
} // namespace weft::test
