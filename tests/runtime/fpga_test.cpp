// The FPGA device. These tests run with WEFT_DEVICES=cpu,fpga.
#include "support/opencl_fixture.h"
#include "support/scoped_variable.h"

#include <semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>

namespace weft::test {
namespace {

using testing::IsSubstring;

class FpgaTest : public OpenClTest {
protected:
  FpgaTest() {
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, nullptr));
    context = create(clCreateContext, nullptr, 1, &device, &appendMessage, &errors);
    queue = makeQueue(0);
  }

  /// The source starts on line 2.
  void load(const std::string& source, const std::string& options = {}) {
    program = fromSource("#pragma OPENCL EXTENSION cl_intel_channels : enable\n" + source);
    if (build(program, options) != CL_SUCCESS) throw std::runtime_error(buildLog(program));
  }
  Owned<cl_kernel> named(const char* name) const { return create(clCreateKernel, program, name); }

  /// Launches a kernel on a queue of its own.
  template <class... Arguments>
  Owned<cl_command_queue> start(const char* name, size_t items, const Arguments&... arguments) const {
    Owned own = makeQueue(0);
    Owned kernel = named(name);
    setArguments(kernel, arguments...);
    check(clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr));
    return own;
  }

  static std::vector<int> upTo(int count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  std::string errors;
  Owned<cl_program> program;
};

const std::string pair = R"(channel int c;
  kernel void send(int n) { for (int i = 0; i < n; ++i) write_channel_intel(c, i); }
  kernel void take(global int* out, int n) { for (int i = 0; i < n; ++i) out[i] = read_channel_intel(c); })";

TEST_F(FpgaTest, PacketsKeepTheirOrderAndOutlastLaunches) {
  load(pair);
  start("send", 1, 1001);
  EXPECT_EQ(run<int>(named("take"), {{1}}, 1000, 1000), upTo(1000));
  EXPECT_EQ(run<int>(named("take"), {{1}}, 1, 1), std::vector{1000});
}

TEST_F(FpgaTest, ADeepChannelTakesMemoryOnlyAsItFills) {
  auto peakKib = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  long before = peakKib();
  load(R"(channel int c __attribute__((depth(1 << 28)));
    kernel void k(global int* out) { write_channel_intel(c, 7); *out = read_channel_intel(c); })");
  EXPECT_EQ(run<int>(named("k"), {{1}}, 1), std::vector{7});
  EXPECT_LT(peakKib() - before, 256 << 10);
}

TEST_F(FpgaTest, DepthsFollowTheModel) {
  const std::string source = R"(
    channel int none; channel int five __attribute__((depth(5))); channel int many __attribute__((depth(3000)));
    kernel void k(global int* out) {
      while (write_channel_nb_intel(none, 0)) ++out[0];
      while (write_channel_nb_altera(five, 0)) ++out[1];
      while (write_channel_nb_intel(many, 0)) ++out[2];
    })";
  auto capacities = [&](const std::string& options) {
    return load(source, options), run<int>(named("k"), {{1}}, 3);
  };
  EXPECT_EQ(capacities(""), (std::vector{1, 5, 3000}));
  ScopedVariable mode("CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE", "default");
  EXPECT_EQ(capacities(""), (std::vector{256, 5, 3000}));
  EXPECT_EQ(capacities("--channel-depths=ignore-depth"), (std::vector{256, 256, 3072}));
}

TEST_F(FpgaTest, WorkItemsDoEachIterationInTurn) {
  load(pair.substr(pair.find("kernel void take")).insert(0, R"(channel int c;
    kernel void send(int n) {
      for (int i = 0; i < n; ++i) write_channel_intel(c, (get_group_id(0) * n + i) * 4 + get_local_id(0));
    })"));
  Owned send = named("send");
  setArguments(send, 3);
  Owned out = upload(std::vector<int>(24));
  Owned taking = start("take", 1, out, 24);
  check(enqueue(send, {{8}, {4}}));
  check(clFinish(taking));
  EXPECT_EQ(download<int>(out), upTo(24));
}

TEST_F(FpgaTest, HundredsOfAutorunKernelsRestartWithFreshVariables) {
  load(R"(channel int links[301];
    __attribute__((autorun, max_global_work_dim(0), num_compute_units(300)))
    kernel void stage() {
      int step = 0;
      bool has = false;
      int value = read_channel_nb_intel(links[get_compute_id(0)], &has);
      if (has) write_channel_intel(links[get_compute_id(0) + 1], value + ++step);
    }
    kernel void k(global int* out) {
      for (int i = 0; i < 50; ++i) write_channel_intel(links[0], i - 300);
      for (int i = 0; i < 50; ++i) out[i] = read_channel_intel(links[300]);
    })");
  EXPECT_EQ(run<int>(named("k"), {{1}}, 50), upTo(50));
  EXPECT_EQ(enqueue(named("stage"), {{1}}), CL_INVALID_OPERATION);
}

TEST_F(FpgaTest, SlowStagesShareThreads) {
  load(R"(channel uint links[5];
    __attribute__((autorun, max_global_work_dim(0), num_compute_units(4)))
    kernel void stage() {
      uint x = read_channel_intel(links[get_compute_id(0)]);
      for (int i = 0; i < 20000; ++i) x = x * 5 + (x >> 7);
      write_channel_intel(links[get_compute_id(0) + 1], x);
    }
    kernel void send() { for (int i = 0; i < 200; ++i) write_channel_intel(links[0], i); }
    kernel void take(global uint* out) { for (int i = 0; i < 200; ++i) out[i] = read_channel_intel(links[4]); })");
  std::vector<uint32_t> expected(200);
  std::iota(expected.begin(), expected.end(), 0);
  for (uint32_t& x : expected)
    for (int i = 0; i < 80000; ++i) x = x * 5 + (x >> 7);
  start("send", 1);
  EXPECT_EQ(run<uint32_t>(named("take"), {{1}}, 200), expected);
}

TEST_F(FpgaTest, ADeadlockNamesEachBlockedKernel) {
  load(R"(channel int ping[2], pong;
    kernel void first() { write_channel_intel(ping[1], read_channel_intel(pong)); }
    kernel void second() {
      for (bool has = false; !has;) read_channel_nb_intel(ping[1], &has);
      write_channel_intel(pong, 1);
    })");
  Owned one = start("first", 1);
  Owned other = start("second", 1);
  EXPECT_EQ(clFinish(one), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(other), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(other), CL_SUCCESS);
  EXPECT_PRED_FORMAT2(IsSubstring, "no kernel can go on, and the host only waits", errors);
  EXPECT_PRED_FORMAT2(IsSubstring, "kernel 'first' waits to read channel 'pong' at <source>:3", errors);
  EXPECT_PRED_FORMAT2(IsSubstring, "kernel 'second' keeps trying to read channel 'ping[1]' at <source>:5",
                      errors);
}

TEST_F(FpgaTest, OneQueueForBothEndsIsADeadlock) {
  load(pair);
  Owned send = named("send");
  setArguments(send, 5);
  check(enqueue(send, {{1}}));
  EXPECT_ANY_THROW(run<int>(named("take"), {{1}}, 5, 5));
  EXPECT_PRED_FORMAT2(IsSubstring, "kernel 'send' waits to write channel 'c' at <source>:3", errors);
}

TEST_F(FpgaTest, WorkThatIsYetToBeEnqueuedIsNoDeadlock) {
  load(pair);
  std::jthread late([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(700));
    start("send", 1, 9);
  });
  EXPECT_EQ(run<int>(named("take"), {{1}}, 9, 9), upTo(9));
  EXPECT_EQ(errors, "");
}

TEST_F(FpgaTest, AWaitForAnotherProcessIsNoDeadlock) {
  load(pair);
  auto* ready = static_cast<sem_t*>(
      mmap(nullptr, sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  sem_init(ready, /*pshared=*/1, 0);
  pid_t child = fork();
  if (child == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
    _exit(sem_post(ready));
  }
  Owned out = upload(std::vector<int>(9));
  Owned taker = start("take", 1, out, 9);
  check(clFlush(taker));
  sem_wait(ready);
  start("send", 1, 9);
  EXPECT_EQ(clFinish(taker), CL_SUCCESS);
  EXPECT_EQ(download<int>(out), upTo(9));
  waitpid(child, nullptr, 0);
  munmap(ready, sizeof(sem_t));
}

TEST_F(FpgaTest, ALoadedDesignNeedsNoBuild) {
  load("kernel void k(global int* out) { *out = 4; }");
  std::string bytes = binaryOf(program);
  size_t size = bytes.size();
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  program = create(clCreateProgramWithBinary, context, 1, &device, &size, &data, nullptr);
  EXPECT_EQ(run<int>(named("k"), {{1}}, 1), std::vector{4});
}

TEST_F(FpgaTest, BlockingPipesWait) {
  load(R"(kernel void send(write_only pipe int __attribute__((blocking)) p) {
      for (int i = 0; i < 99; ++i) write_pipe(p, &i);
    }
    kernel void take(global int* out, read_only pipe int __attribute__((blocking)) p) {
      for (int i = 0, value; i < 99; out[i++] = value) read_pipe(p, &value);
    })");
  Owned pipe = create(clCreatePipe, context, 0, sizeof(int), 2, nullptr);
  start("send", 1, pipe);
  EXPECT_EQ(run<int>(named("take"), {{1}}, 99, pipe), upTo(99));
  EXPECT_ANY_THROW(run<int>(named("take"), {{1}}, 99, pipe));
  EXPECT_PRED_FORMAT2(IsSubstring, "kernel 'take' waits to read pipe 'p' at <source>:6", errors);
}

TEST_F(FpgaTest, IoChannelsAreFiles) {
  std::string stem = testing::TempDir() + "weft-io-" + std::to_string(getpid());
  ScopedVariable statistics("WEFT_CHANNEL_STATS", (stem + ".json").c_str());
  load("channel char in __attribute__((io(\"" + stem + ".in\"))), out __attribute__((io(\"" + stem +
       ".out\")));"
       "kernel void k() { for (int i = 0; i < 3; ++i) write_channel_intel(out, read_channel_intel(in) + 1); "
       "}");
  Owned running = start("k", 1);
  std::ofstream(stem + ".in") << "HAL";
  check(clFinish(running));
  auto contentOf = [&](const char* extension) {
    std::string text;
    std::getline(std::ifstream(stem + extension), text, '\0');
    std::filesystem::remove(stem + extension);
    return text;
  };
  EXPECT_EQ(contentOf(".in"), "HAL");
  EXPECT_EQ(contentOf(".out"), "IBM");
  EXPECT_PRED_FORMAT2(IsSubstring, R"("name": "out", "capacity": 1, "packets": 3)", contentOf(".json"));
}

TEST_F(FpgaTest, AChannelHasOneKernelAtEachEnd) {
  EXPECT_ANY_THROW(load(pair + "\nkernel void also() { write_channel_intel(c, 1); }"));
  EXPECT_PRED_FORMAT2(IsSubstring, "channel 'c' is written by both 'send' at <source>:3 and 'also'",
                      buildLog(program));
}

TEST_F(FpgaTest, BankFlagsAreAcceptedAndBitstreamsExplained) {
  EXPECT_EQ(creationCode(clCreateBuffer, context, CL_MEM_READ_ONLY | 2 << 16 | 1 << 19, 64, nullptr),
            CL_SUCCESS);
  const auto* bytes = reinterpret_cast<const unsigned char*>("\177ELF.acl.fpga.bin");
  size_t size = 17;
  EXPECT_EQ(creationCode(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr),
            CL_INVALID_BINARY);
  EXPECT_PRED_FORMAT2(IsSubstring, "rebuild it from its source", errors);
}

} // namespace
} // namespace weft::test
