// The runtime's use of the compiler: its workers and the disk cache.
#include "image/serialise.h"
#include "support/opencl_fixture.h"
#include "support/scoped_variable.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

std::vector<pid_t> childrenOf(pid_t parent) {
  std::vector<pid_t> children;
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    std::string status;
    std::getline(std::ifstream(process / "status"), status, '\0');
    if (status.find("PPid:\t" + std::to_string(parent) + '\n') != std::string::npos)
      children.push_back(std::stoi(process.filename()));
  }
  return children;
}

/// Each is the child of a keeper.
std::vector<pid_t> workers() {
  std::vector<pid_t> all;
  for (pid_t keeper : childrenOf(getpid())) std::ranges::copy(childrenOf(keeper), std::back_inserter(all));
  return all;
}

fs::path temporaryFolder() {
  std::string path = testing::TempDir() + "weft-XXXXXX";
  if (!mkdtemp(path.data())) throw std::runtime_error("cannot make " + path);
  return path;
}

class CompilerTest : public OpenClTest {
protected:
  CompilerTest() { dismissWorkers(); }
  ~CompilerTest() override {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  void dismissWorkers() { check(clUnloadPlatformCompiler(platform)); }

  /// Builds and runs a kernel that stores `N`.
  int valueOfN(const std::string& options, const std::string& prefix = {}) {
    return run<int>(makeKernel(prefix + "kernel void k(global int* out) { *out = N; }", options), {{1}},
                    1)[0];
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(cache))
      if (entry.is_regular_file() && entry.path().filename() != ".blocks") files.push_back(entry);
    return files;
  }

  fs::path folder = temporaryFolder();
  fs::path cache = folder / "deep" / "cache";
  ScopedVariable cacheVariable{"WEFT_CACHE_DIR", cache};
};

TEST_F(CompilerTest, OneWorkerServesSuccessiveBuildsAndAHitNeedsNone) {
  EXPECT_EQ(valueOfN("-DN=1"), 1);
  std::vector<pid_t> first = workers();
  EXPECT_EQ(first.size(), 1U);
  EXPECT_EQ(valueOfN("-DN=2"), 2);
  EXPECT_EQ(workers(), first);
  dismissWorkers();
  EXPECT_EQ(valueOfN("-DN=1"), 1);
  EXPECT_TRUE(workers().empty());
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
}

TEST_F(CompilerTest, OptionsFromTheEnvironmentArePartOfTheKey) {
  for (int n : {1, 2}) {
    ScopedVariable options("WEFT_BUILD_OPTIONS", "-DN=" + std::to_string(n));
    EXPECT_EQ(valueOfN(""), n);
  }
}

TEST_F(CompilerTest, AChangedOrShadowedHeaderIsNoticed) {
  fs::create_directory(folder / "first");
  fs::create_directory(folder / "second");
  auto valueWith = [&](const char* directory, int n) {
    std::ofstream(folder / directory / "n.h") << "#define N " << n << '\n';
    return valueOfN("-I " + (folder / "first").string() + " -I " + (folder / "second").string(),
                    "#include <n.h>\n");
  };
  EXPECT_EQ(valueWith("second", 1), 1);
  EXPECT_EQ(valueWith("second", 2), 2);
  EXPECT_EQ(valueWith("first", 3), 3);
}

TEST_F(CompilerTest, ADamagedEntryIsRebuilt) {
  valueOfN("-DN=5");
  fs::path entry = entries().at(0);
  uintmax_t size = fs::file_size(entry);
  for (uintmax_t kept : {size / 2, uintmax_t{0}}) {
    fs::resize_file(entry, kept);
    if (kept != 0) fs::resize_file(entry, size);
    dismissWorkers();
    EXPECT_EQ(valueOfN("-DN=5"), 5);
    EXPECT_EQ(workers().size(), 1U);
  }
  dismissWorkers();
  EXPECT_EQ(valueOfN("-DN=5"), 5);
  EXPECT_TRUE(workers().empty());
}

TEST_F(CompilerTest, AnUnusableOrSharedFolderMeansNoCache) {
  fs::create_directories(cache);
  fs::permissions(cache, fs::perms::all);
  EXPECT_EQ(valueOfN("-DN=1"), 1);
  EXPECT_TRUE(entries().empty());
  ScopedVariable unusable("WEFT_CACHE_DIR", "/dev/null/cache");
  EXPECT_EQ(valueOfN("-DN=1"), 1);
}

TEST_F(CompilerTest, VariantsAreBuiltOnDemandAndCached) {
  const char* source = "kernel void k(global ulong* out) { *out = get_global_id(0); }";
  const Range far{.global = {1}, .offset = {size_t{1} << 33}};
  Owned kernel = makeKernel(source);
  EXPECT_EQ(entries().size(), 1U);
  EXPECT_EQ(run<cl_ulong>(kernel, far, 1)[0], far.offset[0]);
  EXPECT_EQ(entries().size(), 2U);
  dismissWorkers();
  EXPECT_EQ(run<cl_ulong>(makeKernel(source), far, 1)[0], far.offset[0]);
  EXPECT_TRUE(workers().empty());
}

#if defined(__x86_64__)
/// Stores 0 if it rounds the product, and 2^-24 if it fuses it with the sum.
constexpr const char* multiplyAdd =
    "kernel void k(global float* out, float x) { *out = x * x - 0x1.002p0f; }";
constexpr float factor = 0x1.001p0F;

TEST_F(CompilerTest, AVariantIsBuiltForTheCpuOfTheGeneralCode) {
  Owned kernel = makeKernel(multiplyAdd, "--target=x86-64-v2");
  EXPECT_EQ(run<float>(kernel, {{1}}, 1, factor)[0], 0);
  EXPECT_EQ(run<float>(kernel, {.global = {1}, .offset = {size_t{1} << 33}}, 1, factor)[0], 0);
}

TEST_F(CompilerTest, TheCodeWithTheMostExtensionsRuns) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "the CPU is below x86-64-v3";
  std::optional<image::Image> all;
  for (std::string target : {"aarch64", "x86-64", "x86-64-v3", "x86-64-v2"}) {
    Owned program = fromSource(multiplyAdd);
    check(build(program, "--target=" + target));
    std::optional<image::Image> one = image::deserialise(binaryOf(program));
    if (!one) FAIL();
    if (all)
      all->natives.push_back(one->natives.at(0));
    else
      all = one;
  }
  if (!all) FAIL();
  std::string bytes = image::serialise(*all);
  size_t size = bytes.size();
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  Owned program = create(clCreateProgramWithBinary, context, 1, &device, &size, &data, nullptr);
  ScopedVariable compiler("WEFT_COMPILER", folder / "absent");
  check(build(program));
  EXPECT_EQ(run<float>(create(clCreateKernel, program, "k"), {{1}}, 1, factor)[0], 0x1p-24F);
}
#endif

TEST_F(CompilerTest, AHotKernelsVariantIsNotUsedOnAliasedBuffers) {
  Owned kernel = makeKernel(R"(
      kernel void k(global uint* sum, global const uint* term, int rounds) {
        for (int i = 0; i < rounds; ++i) sum[get_global_id(0)] = 3 * sum[get_global_id(0)] + term[get_global_id(0)];
      })");
  constexpr size_t count = 1024;
  Owned terms = upload(std::vector<cl_uint>(count, 1));
  for (int launches = 0; launches < 20'000 && entries().size() < 2; ++launches)
    run<cl_uint>(kernel, {{count}}, count, terms, 4000);
  ASSERT_GE(entries().size(), 2U);
  for (int launches = 0; launches < 10; ++launches)
    EXPECT_EQ(run<cl_uint>(kernel, {{count}}, count, terms, 3), std::vector<cl_uint>(count, 13));

  setArguments(kernel, terms, terms, 3);
  check(enqueue(kernel, {{count}}));
  EXPECT_EQ(download<cl_uint>(terms), std::vector<cl_uint>(count, 64));
}

TEST_F(CompilerTest, WithoutACompilerOnlyARequiredVariantIsMissed) {
  Owned kernel = makeKernel("kernel void k(global int* out) { out[get_global_id(0)] = get_group_id(0); }");
  ScopedVariable compiler("WEFT_COMPILER", folder / "absent");
  EXPECT_EQ(run<int>(kernel, {{60'000}, {2}}, 60'000).back(), 29'999);
  setArguments(kernel, nullptr);
  EXPECT_EQ(enqueue(kernel, {.global = {1}, .offset = {size_t{1} << 33}}), CL_OUT_OF_RESOURCES);
}

TEST_F(CompilerTest, TheContextHearsOfTooMuchLocalMemory) {
  std::string heard;
  context = create(clCreateContext, nullptr, 1, &device, &appendMessage, &heard);
  queue = makeQueue(0);
  Owned kernel = makeKernel("kernel void k(local int* l) {}");
  setArguments(kernel, LocalBytes{size_t{1} << 30});
  EXPECT_EQ(enqueue(kernel, {{1}}), CL_OUT_OF_RESOURCES);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "1048576 (WEFT_MAX_LOCAL_KIB)", heard);
}

TEST_F(CompilerTest, AWorkerKilledInABuildGivesALog) {
  fs::path script = folder / "weftc";
  std::ofstream(script) << "#!/bin/sh\nhead -c 1 >/dev/null\necho last words >&2\nkill -KILL $$\n";
  fs::permissions(script, fs::perms::owner_all);
  Owned program = fromSource("kernel void k() {}");
  {
    ScopedVariable compiler("WEFT_COMPILER", script);
    EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "signal 9", buildLog(program));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "last words", buildLog(program));
  }
  EXPECT_EQ(build(program), CL_SUCCESS);
}

TEST_F(CompilerTest, AWorkerKilledWhileIdleIsReplaced) {
  valueOfN("-DN=1");
  pid_t worker = workers().at(0);
  kill(worker, SIGKILL);
  while (!workers().empty()) std::this_thread::yield();
  EXPECT_EQ(valueOfN("-DN=2"), 2);
}

TEST_F(CompilerTest, AWarmWorkerIsNoChildToWaitFor) {
  valueOfN("-DN=1");
  ASSERT_EQ(workers().size(), 1U);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
  EXPECT_EQ(errno, ECHILD);
}

TEST_F(CompilerTest, EachWayToFailHasItsCode) {
  Owned source = fromSource("kernel void k() {}");
  check(build(source));
  std::string bytes = binaryOf(source);
  size_t size = bytes.size();
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  Owned binary = create(clCreateProgramWithBinary, context, 1, &device, &size, &data, nullptr);
  EXPECT_EQ(build(binary, "-nonsense"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_EQ(build(binary, "-cl-mad-enable -DN=1"), CL_SUCCESS);
  ScopedVariable compiler("WEFT_COMPILER", folder / "absent");
  EXPECT_EQ(build(source, "-DN=1"), CL_COMPILER_NOT_AVAILABLE);
}

TEST_F(CompilerTest, ThreadsBuildAtOnce) {
  std::vector<std::jthread> threads(3);
  for (int n = 0; n < 3; ++n)
    threads[n] = std::jthread([this, n] { EXPECT_EQ(valueOfN("-DN=" + std::to_string(n)), n); });
}

} // namespace
} // namespace weft::test
