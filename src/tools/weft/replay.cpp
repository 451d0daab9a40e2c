#include "tools/weft/replay.h"

#include "base/join.h"
#include "base/os/files.h"
#include "base/os/sync.h"
#include "image/spirv.h"
#include "tools/weft/compare.h"
#include "tools/weft/replayed_launch.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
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

enum ExitStatus : uint8_t { Agreed, Disagreed, BadUsage };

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

template <class T>
void parseNumber(const std::string& name, const std::string& text, T& number) {
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0' || !(number >= 0))
    throw std::runtime_error("'" + name + "' needs a number that is not negative, but has '" + text + "'");
}

void parseValue(const std::string& name, const std::string& value, Settings& settings) {
  static const std::map<std::string, cl_device_type> types{
      {"cpu", CL_DEVICE_TYPE_CPU}, {"gpu", CL_DEVICE_TYPE_GPU}, {"accelerator", CL_DEVICE_TYPE_ACCELERATOR}};
  if (name == "--platform")
    settings.platforms.push_back(value);
  else if (name == "--source")
    settings.source = contentsOf(value);
  else if (name == "--options")
    settings.options += ' ' + value;
  else if (name == "--runs")
    parseNumber(name, value, settings.runs);
  else if (name == "--settle")
    parseNumber(name, value, settings.settleSeconds);
  else if (name == "--tolerance")
    parseNumber(name, value, settings.tolerance);
  else if (types.contains(value))
    settings.deviceType = types.at(value);
  else
    throw std::runtime_error("'--device' needs cpu, gpu or accelerator");
}

Settings parse(std::span<const std::string> words) {
  using enum Settings::Action;
  static const std::map<std::string, Settings::Action> actions{
      {"--describe", Describe}, {"--print-source", PrintSource}, {"--help", Help}, {"-h", Help}};
  constexpr std::array withValues{"--platform", "--source",    "--options", "--runs",
                                  "--settle",   "--tolerance", "--device"};
  Settings settings;
  for (auto word = words.begin(); word != words.end(); ++word) {
    std::string name = word->substr(0, word->find('='));
    if (!word->starts_with('-'))
      settings.captures.push_back(*word);
    else if (actions.contains(*word))
      settings.action = actions.at(*word);
    else if (std::ranges::count(withValues, name) == 0)
      throw std::runtime_error("unknown option '" + *word + "'; see 'weft replay --help'");
    else if (name != *word)
      parseValue(name, word->substr(name.size() + 1), settings);
    else if (++word != words.end())
      parseValue(name, *word, settings);
    else
      throw std::runtime_error("'" + name + "' needs a value");
  }
  if (settings.captures.empty() && settings.action != Help)
    throw std::runtime_error("no capture is named; see 'weft replay --help'");
  return settings;
}

std::vector<Target> chooseTargets(const Settings& settings) {
  std::vector<Target> all = findTargets(settings.deviceType);
  if (all.empty()) throw std::runtime_error("no OpenCL platform has such a device");
  if (settings.platforms.empty()) return all;
  auto sameLetter = [](unsigned char left, unsigned char right) {
    return std::tolower(left) == std::tolower(right);
  };
  std::vector<Target> chosen;
  for (const std::string& name : settings.platforms) {
    size_t before = chosen.size();
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Target& target) {
      return !std::ranges::search(target.platform, name, sameLetter).empty();
    });
    if (chosen.size() == before)
      throw std::runtime_error("no platform with such a device has '" + name +
                               "' in its name; there are: " + join(all, ", ", &Target::platform));
  }
  return chosen;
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
  std::vector<Target> targets = chooseTargets(settings);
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

int replay(std::span<const std::string> arguments) try {
  Settings settings = parse(arguments);
  if (settings.action == Settings::Action::Help) {
    std::fputs(help, stdout);
    return Agreed;
  }
  bool allAgree = true;
  for (const std::string& path : settings.captures) allAgree &= handle(path, settings);
  return allAgree ? Agreed : Disagreed;
} catch (const std::exception& error) {
  std::fflush(stdout);
  std::fprintf(stderr, "weft: error: %s\n", error.what());
  return BadUsage;
}

} // namespace weft::tool
