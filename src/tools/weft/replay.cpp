#include "base/join.h"
#include "base/os/files.h"
#include "base/os/sync.h"
#include "image/spirv.h"
#include "tools/weft/commands.h"
#include "tools/weft/compare_results.h"
#include "tools/weft/options.h"
#include "tools/weft/replayed_launch.h"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace weft::tool {
namespace {

constexpr const char* help = R"(Usage: weft replay [options] CAPTURE...

Runs launches that WEFT_CAPTURE has saved on each installed OpenCL platform. Compares their times with the first
platform's, and their results with the captured ones.

  --platform NAME   Only the platforms whose names contain NAME. Repeat it to give an order.
  --device TYPE     cpu, gpu or accelerator (default: each platform's first)
  --source FILE     Build this OpenCL C or SPIR-V in place of the captured program
  --options TEXT    Add to the captured build options
  --runs N          Time N launches after the first, and give the median (default 5)
  --settle SECONDS  Launch for this long before timing, so that tuning can end
  --tolerance X     For floating-point buffers, relative to their largest element (default 1e-4)
  --describe        Print the launch and its arguments, and run nothing
  --print-source    Print the captured program, and run nothing

The exit status is 1 if a platform fails or its results differ, and 2 if the command or a capture is wrong.
)";

enum ExitStatus : uint8_t { Agreed, Disagreed };

struct Settings {
  enum class Action : uint8_t { Run, Describe, PrintSource, Help };

  Action action = Action::Run;
  std::vector<std::string> captures;
  std::vector<std::string> platforms;
  cl_device_type deviceType = CL_DEVICE_TYPE_ALL;
  std::optional<std::string> source;
  std::string options;
  unsigned runs = 5;
  double settleSeconds = 0;
  double tolerance = 1e-4;
};

std::string contentsOf(const std::string& path) {
  std::optional<std::string> bytes = readFile(path);
  if (!bytes) throw std::runtime_error("'" + path + "': " + std::strerror(errno));
  return std::move(*bytes);
}

Settings parse(std::span<const std::string> words) {
  using enum Settings::Action;
  Settings settings;
  auto choose = [&](Settings::Action action) { return [&settings, action] { settings.action = action; }; };
  Options options{
      {{"--describe", choose(Describe)},
       {"--print-source", choose(PrintSource)},
       {"--help", choose(Help)},
       {"-h", choose(Help)}},
      {{"--platform", [&](const std::string& name) { settings.platforms.push_back(name); }},
       {"--device", [&](const std::string& name) { settings.deviceType = deviceTypeNamed(name); }},
       {"--source", [&](const std::string& path) { settings.source = contentsOf(path); }},
       {"--options", [&](const std::string& text) { settings.options += ' ' + text; }},
       {"--runs", numberInto("--runs", settings.runs)},
       {"--settle", numberInto("--settle", settings.settleSeconds)},
       {"--tolerance", numberInto("--tolerance", settings.tolerance)}}};
  settings.captures = options.parse(words, "replay");
  if (settings.captures.empty() && settings.action != Help)
    throw std::runtime_error("no capture is named; see 'weft replay --help'");
  return settings;
}

std::string describe(const abi::Extent& sizes, uint32_t dimensions) {
  return join(std::span(sizes).first(dimensions), "x", [](uint64_t size) { return std::to_string(size); });
}

void printLaunch(const image::Capture& capture) {
  std::printf("%s: global %s, local %s\n", capture.kernel.c_str(),
              describe(capture.globalSize, capture.dimensions).c_str(),
              capture.localSize[0] ? describe(capture.localSize, capture.dimensions).c_str() : "left open");
}

void printDetails(const image::Capture& capture) {
  std::printf("  offset %s\n  options: %s\n", describe(capture.offset, capture.dimensions).c_str(),
              capture.options.c_str());
  for (const image::CapturedArgument& argument : capture.arguments) {
    std::printf("  %s %s: ", argument.declared.typeName.c_str(), argument.declared.name.c_str());
    if (!argument.value.empty()) {
      std::printf("0x");
      for (unsigned char byte : std::views::reverse(argument.value)) std::printf("%02x", byte);
    } else {
      std::printf("%ju bytes", uintmax_t{argument.size});
    }
    if (argument.memory) std::printf(" at %ju of memory %u", uintmax_t{argument.offset}, argument.memory);
    std::printf("\n");
  }
}

double medianSeconds(ReplayedLaunch& launch, const Settings& settings) {
  for (uint64_t start = monotonicTime();
       static_cast<double>(monotonicTime() - start) < settings.settleSeconds * 1e9;)
    launch.run();
  std::vector<double> times(settings.runs);
  std::ranges::generate(times, [&] { return launch.run(); });
  std::ranges::sort(times);
  return times[times.size() / 2];
}

bool runEverywhere(const image::Capture& capture, std::string_view file, const Settings& settings) {
  std::vector<Target> targets = findTargets(settings.deviceType, settings.platforms);
  // Without captured results, the first platform's take their place.
  std::vector<std::string> firstResults;
  std::optional<std::vector<std::string_view>> expected;
  if (capture.hasResults) expected.emplace();
  for (const image::CapturedMemory& memory : capture.memories)
    if (expected) expected->push_back(bytesOf(memory.after, file));
  std::printf("  %-28s %9s %9s %9s %6s  %s\n", "platform", "build ms", "first ms", "ms", "time", "results");
  std::optional<double> reference;
  bool allAgree = true;
  for (const Target& target : targets) {
    try {
      std::fflush(stdout);
      ReplayedLaunch launch(capture, file, target.device);
      double first = launch.run();
      std::vector<std::string> results = launch.results();
      Comparison comparison = expected ? compareResults(capture, *expected, results, settings.tolerance)
                                       : Comparison{true, "taken as right; the capture has none"};
      if (!expected) {
        firstResults = std::move(results);
        expected.emplace(firstResults.begin(), firstResults.end());
      }
      double seconds = settings.runs ? medianSeconds(launch, settings) : first;
      // Tuning may have changed the code since.
      if (comparison.agrees && settings.runs)
        if (Comparison last = compareResults(capture, *expected, launch.results(), settings.tolerance);
            !last.agrees)
          comparison = last;
      reference = reference.value_or(seconds);
      std::printf("  %-28s %9.1f %9.3f %9.3f %6.2f  %s\n", target.platform.c_str(),
                  1e3 * launch.buildSeconds(), 1e3 * first, 1e3 * seconds, seconds / *reference,
                  comparison.text.c_str());
      allAgree &= comparison.agrees;
    } catch (const std::runtime_error& error) {
      std::printf("  %-28s FAILED: %s\n", target.platform.c_str(), error.what());
      allAgree = false;
    }
  }
  return allAgree;
}

bool handle(const std::string& path, const Settings& settings) {
  std::string file = contentsOf(path);
  std::string reason;
  std::optional<image::Capture> capture = image::readCapture(file, reason);
  if (!capture) throw std::runtime_error("'" + path + "': " + reason);
  if (settings.action == Settings::Action::PrintSource) {
    if (!writeAll(standardOutput, capture->program))
      throw std::runtime_error(std::string("cannot print the program: ") + std::strerror(errno));
    return true;
  }
  printLaunch(*capture);
  if (settings.action == Settings::Action::Describe) {
    printDetails(*capture);
    return true;
  }
  capture->options += settings.options;
  if (settings.source) {
    capture->program = *settings.source;
    capture->form =
        image::hasSpirvMagic(*settings.source) ? image::ProgramForm::Spirv : image::ProgramForm::Source;
  }
  return runEverywhere(*capture, file, settings);
}

} // namespace

int replay(std::span<const std::string> arguments) {
  Settings settings = parse(arguments);
  if (settings.action == Settings::Action::Help) {
    std::fputs(help, stdout);
    return Agreed;
  }
  bool allAgree = true;
  for (const std::string& path : settings.captures) allAgree &= handle(path, settings);
  return allAgree ? Agreed : Disagreed;
}

} // namespace weft::tool
