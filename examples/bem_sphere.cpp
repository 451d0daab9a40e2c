// Assembles a boundary-element matrix on every OpenCL platform, checks it against the host's, and prints
// times. Usage: bem_sphere [LEVELS], for a sphere of 8 * 4^LEVELS triangles. It fails unless Weft's matrix is
// right.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include "sphere.h"

#include <CL/opencl.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace {

constexpr int defaultLevels = 4;
constexpr int maxLevels = 5;
constexpr int timedRuns = 3;
constexpr double tolerance = 1e-3;

struct Problem {
  std::string source;
  std::vector<Triangle> mesh;
  std::vector<double> expected;
};

struct Assembly {
  std::vector<float> matrix;
  double milliseconds;
};

std::string readFile(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

cl_float3 toFloat3(double x, double y, double z) {
  return {{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0}};
}

Assembly assemble(const cl::Device& device, const Problem& problem) {
  std::vector<cl_float3> vertices, rule;
  for (const Triangle& triangle : problem.mesh)
    for (Point p : triangle) vertices.push_back(toFloat3(p.x, p.y, p.z));
  std::ranges::transform(quadratureRule, std::back_inserter(rule),
                         [](QuadratureNode node) { return toFloat3(node.u, node.v, node.weight); });

  cl::Context context(device);
  cl::CommandQueue queue(context, device);
  cl::Program program(context, problem.source);
  program.build(("-DNODES=" + std::to_string(rule.size())).c_str());

  std::size_t count = problem.mesh.size();
  Assembly result{std::vector<float>(count * count, NAN), INFINITY};
  cl::Buffer matrix(queue, result.matrix.begin(), result.matrix.end(), /*readOnly=*/false);
  cl::Buffer vertexBuffer(queue, vertices.begin(), vertices.end(), /*readOnly=*/true);
  cl::Buffer ruleBuffer(queue, rule.begin(), rule.end(), /*readOnly=*/true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, cl_int> singleLayer(program, "single_layer");
  // The best time leaves out the code generation that some platforms do at the first launch.
  for (int run = 0; run <= timedRuns; ++run) {
    auto start = std::chrono::steady_clock::now();
    singleLayer({queue, cl::NDRange(count, count)}, matrix, vertexBuffer, ruleBuffer, count).wait();
    std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    result.milliseconds = std::min(result.milliseconds, time.count());
  }
  cl::copy(queue, matrix, result.matrix.begin(), result.matrix.end());
  return result;
}

/// The largest relative error of an entry, or NaN if an entry is one.
double largestError(const std::vector<float>& got, const std::vector<double>& expected) {
  double largest = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    double error = std::abs(got[i] / expected[i] - 1);
    if (std::isnan(error)) return error;
    largest = std::max(largest, error);
  }
  return largest;
}

/// Prints a line for the platform's first device; returns whether its matrix is right.
bool runOn(const cl::Platform& platform, const Problem& problem) {
  std::printf("%-32s", platform.getInfo<CL_PLATFORM_NAME>().c_str());
  std::fflush(stdout);
  try {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (devices.empty()) throw cl::Error(CL_DEVICE_NOT_FOUND, "clGetDeviceIDs");
    Assembly assembly = assemble(devices.front(), problem);
    double error = largestError(assembly.matrix, problem.expected);
    bool correct = error <= tolerance;
    std::printf("%9.1f ms   %s (largest relative error %.1e)\n", assembly.milliseconds,
                correct ? "correct" : "WRONG", error);
    return correct;
  } catch (const cl::BuildError& error) {
    std::puts("the kernel did not build");
    for (const auto& [device, log] : error.getBuildLog()) std::puts(log.c_str());
  } catch (const cl::Error& error) {
    std::printf("%s returned %d\n", error.what(), error.err());
  }
  return false;
}

std::vector<cl::Platform> listPlatforms() {
  std::vector<cl::Platform> platforms;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS) cl::Platform::get(&platforms);
  return platforms;
}

/// Runs `action` in a process of its own, so that one platform's crash or threads cannot affect another.
/// Returns its result, from 0 to 255, unless it crashed.
template <typename Action>
std::optional<int> inChildProcess(Action action) {
  std::fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    int result = action();
    std::fflush(stdout);
    _exit(result);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot run a child process");
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  std::printf("crashed: %s\n", strsignal(WTERMSIG(status)));
  return std::nullopt;
}

bool runEverywhere(const Problem& problem) {
  // An exit status that no platform is likely to choose on its own.
  constexpr int weftIsCorrect = 42;
  bool correct = false;
  int count = inChildProcess([] { return static_cast<int>(listPlatforms().size()); }).value_or(0);
  for (int i = 0; i < count; ++i) {
    std::optional<int> status = inChildProcess([&] {
      cl::Platform platform = listPlatforms().at(i);
      bool isWeft = platform.getInfo<CL_PLATFORM_NAME>() == "Weft";
      return runOn(platform, problem) && isWeft ? weftIsCorrect : 0;
    });
    correct |= status == weftIsCorrect;
  }
  return correct;
}

std::optional<int> parseLevels(std::string_view text) {
  if (text.size() != 1 || text[0] < '0' || text[0] > '0' + maxLevels) return std::nullopt;
  return text[0] - '0';
}

} // namespace

int main(int argc, char** argv) try {
  std::optional<int> levels = argc > 1 ? parseLevels(argv[1]) : defaultLevels;
  if (!levels || argc > 2) {
    std::fprintf(stderr, "usage: bem_sphere [LEVELS], where LEVELS is 0 to %d\n", maxLevels);
    return 2;
  }
  Problem problem{readFile(KERNEL_FILE), triangulateSphere(*levels), {}};
  problem.expected = singleLayerMatrix(problem.mesh);
  std::printf("Laplace single-layer matrix of a sphere of %zu triangles\n", problem.mesh.size());
  std::printf("Potential of a unit charge density: %.4f (1 on the exact sphere)\n\n",
              meanPotential(problem.mesh, problem.expected));
  if (runEverywhere(problem)) return 0;
  std::fputs("bem_sphere: Weft failed, or is not among the platforms that OCL_ICD_VENDORS lists\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bem_sphere: %s\n", error.what());
  return 1;
}
