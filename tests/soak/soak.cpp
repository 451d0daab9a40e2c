// Launches and builds over and over on the CPU and FPGA devices, and fails if the process keeps growing.
#include "support/opencl_fixture.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <span>

namespace weft::test {
namespace {

constexpr size_t rounds = 10;
constexpr size_t cyclesPerColdBuild = 100;
constexpr size_t items = 32768;

struct Measure {
  const char* name;
  size_t (*take)();
  /// How far it may drift.
  size_t slack;
};

size_t entriesIn(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

size_t residentKib() {
  size_t size = 0;
  size_t resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize() / 1024;
}

size_t mappings() {
  std::ifstream list("/proc/self/maps");
  return std::count(std::istreambuf_iterator(list), {}, '\n');
}

constexpr std::array measures{
    Measure{"resident KiB", residentKib, 1024},
    Measure{"heap KiB", [] { return mallinfo2().uordblks / 1024; }, 256},
    // A thread that first allocates late gets an arena of its own.
    Measure{"mappings", mappings, 8},
    Measure{"descriptors", [] { return entriesIn("/proc/self/fd"); }, 0},
};
using Sample = std::array<size_t, measures.size()>;

/// Each launch of `k` adds one to the first number. On an FPGA that one comes from an autorun kernel.
constexpr const char* source = R"(
#ifdef INTELFPGA_CL
#pragma OPENCL EXTENSION cl_intel_channels : enable
channel uint ones;
__attribute__((max_global_work_dim(0), autorun)) kernel void feed() { write_channel_intel(ones, 1); }
#define ONE read_channel_intel(ones)
#else
#define ONE 1
#endif
kernel void k(global uint* out) {
  size_t i = get_global_id(0) - get_global_offset(0);
  out[i] += i == 0 ? ONE : SALT;
})";

class Load {
public:
  explicit Load(cl_device_type type) : isCpu_(type == CL_DEVICE_TYPE_CPU) {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, type, 1, &device_, nullptr));
    // Relaxed maths rules out a build in the background, which would add a worker at no fixed time.
    lasting_ = makeJob("-DSALT=0 -cl-fast-relaxed-math");
  }

  /// Small ones, and some that are large or have events and callbacks.
  void launch(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      cl_event event = nullptr;
      enqueue(lasting_, i % 64 == 0 ? items : 16, 0, i % 4 == 0 ? &event : nullptr);
      if (event)
        check(clSetEventCallback(Owned(event), CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
      if (i % 100 == 0) verify(lasting_);
    }
    verify(lasting_);
  }

  /// Each makes and releases everything from the context down. Some load a variant too.
  void cycle(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      bool isCold = ++cycles_ % cyclesPerColdBuild == 0;
      Job job = makeJob("-DSALT=" + std::to_string(isCold ? cycles_ : 1));
      enqueue(job, 16, isCpu_ && cycles_ % 10 == 1 ? size_t{1} << 32 : 0, nullptr);
      verify(job);
    }
  }

private:
  struct Job {
    Owned<cl_command_queue> queue;
    Owned<cl_mem> buffer;
    Owned<cl_kernel> kernel;
    cl_uint launches = 0;
  };

  Job makeJob(const std::string& options) const {
    Owned context = create(clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    const char* text = source;
    Owned program = create(clCreateProgramWithSource, context, 1, &text, nullptr);
    if (clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
      throw std::runtime_error(
          query<std::string>(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG));
    std::vector<cl_uint> zeros(items);
    Job job{create(clCreateCommandQueueWithProperties, context, device_, nullptr),
            create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, items * sizeof(cl_uint), zeros.data()),
            create(clCreateKernel, program, "k")};
    cl_mem buffer = job.buffer;
    check(clSetKernelArg(job.kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)));
    return job;
  }

  static void enqueue(Job& job, size_t size, size_t offset, cl_event* event) {
    check(clEnqueueNDRangeKernel(job.queue, job.kernel, 1, &offset, &size, nullptr, 0, nullptr, event));
    ++job.launches;
  }

  static void verify(const Job& job) {
    cl_uint counted = 0;
    check(clEnqueueReadBuffer(job.queue, job.buffer, CL_TRUE, 0, sizeof counted, &counted, 0, nullptr,
                              nullptr));
    if (counted != job.launches) throw std::runtime_error("a launch was lost");
  }

  bool isCpu_;
  cl_device_id device_ = nullptr;
  Job lasting_;
  size_t cycles_ = 0;
};

/// Compares the least of the last three samples with the most of the first three, since a thread may still be
/// releasing something when one is taken.
bool isFlat(std::span<const Sample> samples) {
  bool result = true;
  for (size_t i = 0; i < measures.size(); ++i) {
    auto value = [i](const Sample& sample) { return sample[i]; };
    size_t early = std::ranges::max(samples.first(3), {}, value)[i];
    size_t late = std::ranges::min(samples.last(3), {}, value)[i];
    if (late <= early + measures[i].slack) continue;
    std::printf("%s grew from %zu to %zu\n", measures[i].name, early, late);
    result = false;
  }
  return result;
}

/// A fifth of the work goes to the FPGA device. A round that is not counted comes first.
bool soak(size_t launches, size_t cycles) {
  Load cpu(CL_DEVICE_TYPE_CPU);
  Load fpga(CL_DEVICE_TYPE_ACCELERATOR);
  std::printf("%14s%14s", "launches", "cycles");
  for (const Measure& measure : measures) std::printf("%14s", measure.name);
  std::array<Sample, rounds + 1> samples{};
  for (size_t round = 0; round <= rounds; ++round) {
    cpu.launch(launches / rounds * 4 / 5);
    fpga.launch(launches / rounds / 5);
    cpu.cycle(cycles / rounds * 4 / 5);
    fpga.cycle(cycles / rounds / 5);
    std::printf("\n%14zu%14zu", launches / rounds * round, cycles / rounds * round);
    for (size_t i = 0; i < measures.size(); ++i) std::printf("%14zu", samples[round][i] = measures[i].take());
  }
  std::printf("\n");
  return isFlat(samples);
}

bool parse(std::string_view text, size_t& number) {
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

} // namespace
} // namespace weft::test

int main(int count, char** words) {
  using namespace weft::test;
  size_t launches = 1'000'000;
  size_t cycles = 10'000;
  if (count != 1 && (count != 3 || !parse(words[1], launches) || !parse(words[2], cycles))) {
    std::fputs("usage: soak [LAUNCHES CYCLES]\n", stderr);
    return 2;
  }
  // An empty cache, so that cold builds are cold.
  char cache[] = "/tmp/weft-soak-XXXXXX";
  if (!mkdtemp(cache)) return std::perror(cache), 1;
  setenv("WEFT_CACHE_DIR", cache, 1);
  setenv("WEFT_DEVICES", "cpu,fpga", 1);
  bool hasPassed = false;
  try {
    hasPassed = soak(launches, cycles);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "soak: %s\n", error.what());
  }
  std::error_code ignored;
  std::filesystem::remove_all(cache, ignored);
  return hasPassed ? 0 : 1;
}
