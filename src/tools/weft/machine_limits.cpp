#include "tools/weft/machine_limits.h"

#include "base/os/process.h"
#include "base/os/sync.h"
#include "tools/weft/opencl.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace weft::tool {
namespace {

namespace records = image::profile;
using records::Commands;

/// Each step of a chain is two operations, and none can be folded away.
constexpr const char* source = R"(
#define CHAINS(name, type, step)                                           \
  kernel void name(global type* out, type start, type y, type z) {         \
    type a = start * (1 + get_global_id(0) % 2), b = a + start, c = b + start, d = c + start; \
    for (int i = 0; i < STEPS; ++i) {                                      \
      a = step(a, y, z), b = step(b, y, z), c = step(c, y, z), d = step(d, y, z); \
    }                                                                      \
    out[get_global_id(0)] = a + b + c + d;                                 \
  }
#define MULTIPLY_ADD(x, y, z) (x * y + z)
#define MIX(x, y, z) ((x + y) ^ z)
CHAINS(floats, float, MULTIPLY_ADD)
CHAINS(doubles, double, MULTIPLY_ADD)
CHAINS(integers, uint, MIX)
kernel void scan(global uint* x) { if (x[get_global_id(0)] == UINT_MAX) *x = 0; }
kernel void update(global uint* x) { x[get_global_id(0)] += 1; }
)";
constexpr uint64_t steps = 256;
constexpr uint64_t operationsPerItem = steps * 4 * 2;
constexpr size_t itemsPerThread = 16384;

constexpr uint64_t timedNanoseconds = 6'000'000;
constexpr uint64_t leastFootprint = 64 << 10;
constexpr uint64_t mostFootprint = 256 << 20;
/// A kernel with less of the kernels' time gets no roofline.
constexpr uint64_t leastShare = 50;

class Bench {
public:
  explicit Bench(const std::string& runtime)
      : cl_(runtime), device_(findDevice()),
        context_(create("making a context", cl_.clReleaseContext, cl_.clCreateContext, nullptr, 1, &device_,
                        nullptr, nullptr)),
        queue_(create("making a queue", cl_.clReleaseCommandQueue, cl_.clCreateCommandQueue, context_.get(),
                      device_, 0)),
        program_(create("taking the source", cl_.clReleaseProgram, cl_.clCreateProgramWithSource,
                        context_.get(), 1, std::array{source}.data(), nullptr)) {
    std::string options = "-DSTEPS=" + std::to_string(steps);
    check(cl_.clBuildProgram(program_.get(), 1, &device_, options.c_str(), nullptr, nullptr), "building");
  }

  cl_uint ask(cl_device_info name) const {
    cl_uint value = 0;
    check(cl_.clGetDeviceInfo(device_, name, sizeof value, &value, nullptr), "asking the device");
    return value;
  }

  Owned<cl_mem> buffer(size_t bytes) const {
    return create("making a buffer", cl_.clReleaseMemObject, cl_.clCreateBuffer, context_.get(), 0, bytes,
                  nullptr);
  }

  /// The shortest of some launches, of which the first is not one.
  double seconds(const char* name, size_t items, cl_mem memory, auto... values) const {
    auto kernel = create("finding a kernel", cl_.clReleaseKernel, cl_.clCreateKernel, program_.get(), name);
    cl_uint index = 0;
    cl_.clSetKernelArg(kernel.get(), index++, sizeof(cl_mem), static_cast<const void*>(&memory));
    (cl_.clSetKernelArg(kernel.get(), index++, sizeof values, &values), ...);
    auto launch = [&] {
      uint64_t start = monotonicTime();
      check(cl_.clEnqueueNDRangeKernel(queue_.get(), kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr,
                                       nullptr),
            "launching");
      check(cl_.clFinish(queue_.get()), "launching");
      return monotonicTime() - start;
    };
    launch();
    uint64_t best = UINT64_MAX;
    for (uint64_t spent = 0, runs = 0; spent < timedNanoseconds || runs < 2; ++runs) {
      uint64_t taken = launch();
      spent += taken;
      best = std::min(best, taken);
    }
    return 1e-9 * static_cast<double>(best);
  }

private:
  cl_device_id findDevice() const {
    cl_device_id device = nullptr;
    check(cl_.clGetDeviceIDs(cl_.platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "finding the CPU");
    return device;
  }

  OpenCl cl_;
  cl_device_id device_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_program> program_;
};

void measureArithmetic(const Bench& bench, records::Run& run) {
  cl_uint threads = bench.ask(CL_DEVICE_MAX_COMPUTE_UNITS);
  size_t items = itemsPerThread * threads;
  Owned<cl_mem> out = bench.buffer(items * sizeof(double));
  auto operations = static_cast<double>(items * operationsPerItem);
  double floats = bench.seconds("floats", items, out.get(), 1.0F, 1.0F, 0.0F);
  run.operationsPerSecond[image::FloatArithmetic] = operations / floats;
  run.operationsPerSecond[image::DoubleArithmetic] =
      operations / bench.seconds("doubles", items, out.get(), 1.0, 1.0, 0.0);
  run.operationsPerSecond[image::IntegerArithmetic] =
      operations / bench.seconds("integers", items, out.get(), 1U, 3U, 5U);

  // Fewer work-items, since each step may take a hundred times as long.
  constexpr size_t share = 8;
  double lost = bench.seconds("floats", items / share, out.get(), 1e-40F, 1.0F, 0.0F) -
                bench.seconds("floats", items / share, out.get(), 1.0F, 1.0F, 0.0F);
  double vectorSteps = operations / share / 2 / bench.ask(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) / threads;
  if (lost > floats / share) run.denormalPicoseconds = 1e12 * lost / vectorSteps;
}

uint64_t measureFault() {
  constexpr size_t count = 256;
  constexpr size_t pageBytes = 4096;
  Pages pages(count * pageBytes, Pages::Dense);
  uint64_t start = monotonicTime();
  Pages::populate({pages.data(), pages.size()});
  return (monotonicTime() - start) / count;
}

} // namespace

void measureLimits(const std::string& runtime, const std::string& folder, records::Run& run) {
  if (records::read<records::Program>(folder).empty()) return;
  run.faultNanoseconds = measureFault();
  std::map<std::string, uint64_t> times;
  uint64_t all = 0;
  auto sheets = records::read<Commands>(folder);
  std::erase_if(sheets,
                [](const auto& sheet) { return sheet.threads == 0 || sheet[Commands::Footprint] == 0; });
  for (const auto& sheet : sheets) {
    times[sheet.name] += sheet[Commands::Nanoseconds];
    all += sheet[Commands::Nanoseconds];
  }
  std::set<uint64_t> footprints;
  uint32_t threads = 0;
  for (const auto& sheet : sheets) {
    if (times[sheet.name] < all / leastShare) continue;
    uint64_t bytes = sheet[Commands::Footprint] / std::max<uint64_t>(sheet[Commands::Count], 1);
    footprints.insert(std::bit_floor(std::clamp(bytes, leastFootprint, mostFootprint)));
    threads = std::max(threads, sheet.threads);
  }
  if (footprints.empty() || records::read<records::Counts>(folder).empty()) return;

  // What the user has asked of the command's kernels must not change these.
  for (const char* name : {"WEFT_BUILD_OPTIONS", "WEFT_CAPTURE", "WEFT_CHECK", "WEFT_DUMP", "WEFT_TRACE"})
    setEnvironmentVariable(name, "");
  setEnvironmentVariable("WEFT_DEVICES", "cpu");
  setEnvironmentVariable("WEFT_TUNE", "0");
  setEnvironmentVariable("WEFT_THREADS", std::to_string(threads));
  Bench bench(runtime);
  measureArithmetic(bench, run);
  Owned<cl_mem> memory = bench.buffer(*footprints.rbegin());
  for (uint64_t bytes : footprints) {
    auto rateOf = [&](const char* kernel) {
      return static_cast<uint64_t>(static_cast<double>(bytes) /
                                   bench.seconds(kernel, bytes / sizeof(cl_uint), memory.get()));
    };
    // Until they are written, fresh pages are all one.
    uint64_t updating = rateOf("update");
    run.bandwidths.push_back({bytes, std::max(rateOf("scan"), updating), updating});
  }
}

} // namespace weft::tool
