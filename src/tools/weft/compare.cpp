#include "base/os/command.h"
#include "base/os/process.h"
#include "image/capture.h"
#include "image/profile.h"
#include "tools/weft/commands.h"
#include "tools/weft/comparison_table.h"
#include "tools/weft/opencl.h"
#include "tools/weft/options.h"
#include "tools/weft/scratch_folder.h"
#include "tools/weft/timing_layer.h"

#include <algorithm>
#include <set>

namespace weft::tool {
namespace {

namespace fs = std::filesystem;
using image::profile::Commands;

constexpr const char* help = R"(Usage: weft compare [options] -- COMMAND [ARGUMENT...]

Runs an unchanged program on each installed OpenCL platform, and lists its kernels' times side by side. It then runs
each kernel's first launch on Weft again on the others. A capture is kept of any kernel on which Weft is behind or
disagrees. The command runs several times, with no input, and its output is shown only if it fails.

  --platform NAME   Only Weft and the platforms whose names contain NAME. It may be repeated.
  --device TYPE     Give the program a cpu, gpu or accelerator, whatever it asks for
  --runs N          Time N runs on each platform, and take each kernel's best (default 2)
  --tolerance X     For floating-point buffers, relative to their largest element (default 1e-4)
  --captures DIR    Where captures are kept (default weft-captures)

A capture holds the program's source and the data of that launch.
The exit status is 1 if the command fails on Weft or results disagree, and 2 if there is nothing to compare.
)";

constexpr size_t shownLogBytes = 600;

struct Settings {
  std::vector<std::string> command;
  std::vector<std::string> platforms;
  std::optional<cl_device_type> deviceType;
  std::string deviceName;
  unsigned runs = 2;
  std::string tolerance = "1e-4";
  fs::path captures = "weft-captures";
  bool wantsHelp = false;
};

Settings parse(std::span<const std::string> words) {
  Settings settings;
  double tolerance = 0;
  auto askForHelp = [&] { settings.wantsHelp = true; };
  Options options{
      {{"--help", askForHelp}, {"-h", askForHelp}},
      {{"--platform", [&](const std::string& name) { settings.platforms.push_back(name); }},
       {"--device",
        [&](const std::string& name) { settings.deviceType = deviceTypeNamed(settings.deviceName = name); }},
       {"--runs", numberInto("--runs", settings.runs)},
       {"--tolerance",
        [&](const std::string& text) { numberInto("--tolerance", tolerance)(settings.tolerance = text); }},
       {"--captures", [&](const std::string& path) { settings.captures = path; }}},
      /*endAtOperand=*/true};
  settings.command = options.parse(words, "compare");
  if (settings.runs == 0) throw std::runtime_error("'--runs' needs at least 1");
  if (settings.command.empty() && !settings.wantsHelp)
    throw std::runtime_error("no command is named; see 'weft compare --help'");
  return settings;
}

std::string weftPlatform() {
  std::string name = environmentVariable("WEFT_PLATFORM_NAME");
  return name.empty() ? "Weft" : name;
}

/// Weft's comes first.
std::vector<std::string> choosePlatforms(const Settings& settings) {
  std::vector<std::string> names{weftPlatform()};
  cl_device_type type = settings.deviceType.value_or(CL_DEVICE_TYPE_ALL);
  if (std::ranges::count(findTargets(type, {}), weftPlatform(), &Target::platform) == 0)
    throw std::runtime_error("the ICD loader does not find Weft, or Weft has no such device");
  for (const Target& target : findTargets(type, settings.platforms))
    if (std::ranges::count(names, target.platform) == 0) names.push_back(target.platform);
  if (names.size() == 1) throw std::runtime_error("Weft is the only OpenCL platform with such a device");
  return names;
}

class Comparer {
public:
  explicit Comparer(const Settings& settings)
      : settings_(settings), platforms_(choosePlatforms(settings)),
        layer_(fs::path(ownProgram()).parent_path().parent_path() / "lib" / layer::file) {
    if (!exists(layer_)) throw std::runtime_error("'" + layer_.string() + "' is missing");
  }

  int run() {
    bool hasRunOnWeft = time(0);
    for (size_t platform = 1; platform < platforms_.size(); ++platform) time(platform);
    if (kernels_.empty())
      throw std::runtime_error(
          "no launch was seen; the command must launch a kernel through an ICD loader that "
          "has layers, as ocl-icd 2.3 and Khronos's do");
    std::vector<fs::path> kept = checkCaptures();
    printComparison(platforms_, kernels_, builds_);
    if (!kept.empty()) {
      std::printf("\nKept for 'weft replay', or for a bug report:\n");
      for (const fs::path& path : kept) std::printf("  %s\n", path.c_str());
      std::printf("A capture holds your kernels' source and that launch's data. Share it only if they may be "
                  "seen.\n");
    }
    return !hasRunOnWeft ||
           std::ranges::any_of(kernels_, [](const auto& row) { return row.second.disagrees; });
  }

private:
  CommandEnd runOn(const std::string& platform, const ScratchFolder& folder,
                   std::map<std::string, std::string> variables = {}) const {
    std::string layers = environmentVariable("OPENCL_LAYERS");
    // A binary from PyOpenCL's cache would give a capture no source.
    variables.insert(
        {{"OPENCL_LAYERS", layers.append(layers.empty() ? "" : ":").append(layer_)},
         {layer::folderVariable, folder.path()},
         {layer::platformVariable, platform},
         {layer::deviceVariable, settings_.deviceType ? std::to_string(*settings_.deviceType) : ""},
         {"PYOPENCL_NO_CACHE", "1"}});
    return runQuietly(settings_.command, variables, folder.path() + "/log");
  }

  static CommandEnd runQuietly(const std::vector<std::string>& words,
                               const std::map<std::string, std::string>& variables, const std::string& log) {
    CommandEnd end = runCommand(words, variables, log);
    if (end.wasInterrupted) throw std::runtime_error("interrupted");
    return end;
  }

  /// Returns whether the command has succeeded.
  bool time(size_t platform) {
    std::fprintf(stderr, "Running on %s\n", platforms_[platform].c_str());
    for (unsigned run = 0; run < settings_.runs; ++run) {
      ScratchFolder folder;
      CommandEnd end = runOn(platforms_[platform], folder);
      std::map<Row*, Timing> sums;
      for (const auto& sheet : image::profile::read<Commands>(folder.path())) {
        Timing& sum = sums[sheet.type == Commands::Type::Launch ? &kernels_[sheet.name] : &builds_];
        sum.count += sheet[Commands::Count];
        sum.milliseconds += 1e-6 * static_cast<double>(sheet[Commands::Nanoseconds]);
      }
      for (auto [row, sum] : sums) {
        row->timings.resize(platforms_.size());
        std::optional<Timing>& best = row->timings[platform];
        if (!best || sum.milliseconds < best->milliseconds) best = sum;
      }
      if (end.status == 0) continue;
      std::string log = readFile(folder.path() + "/log").value_or("");
      std::fprintf(stderr, "On %s the command %s, so its times may be of a part. Its output ends:\n%s\n",
                   platforms_[platform].c_str(), end.failure.c_str(),
                   log.substr(log.size() - std::min(log.size(), shownLogBytes)).c_str());
      return false;
    }
    return true;
  }

  enum class Replay : uint8_t { Agrees, Differs, Fails };

  /// In a process of its own, since a platform may crash.
  Replay replay(const fs::path& capture, const std::string& platform) const {
    std::vector<std::string> words{ownProgram(), "replay",      "--runs=0",          "--platform",
                                   platform,     "--tolerance", settings_.tolerance, capture};
    if (settings_.deviceType) words.push_back("--device=" + settings_.deviceName);
    std::string log = capture.string() + ".log";
    int status = runQuietly(words, {}, log).status;
    if (status == 0) return Replay::Agrees;
    return status == 1 && readFile(log).value_or("").find("FAILED: ") == std::string::npos ? Replay::Differs
                                                                                           : Replay::Fails;
  }

  void judge(const fs::path& capture, Row& row) const {
    for (const std::string& platform : std::span(platforms_).subspan(1)) {
      Replay outcome = replay(capture, platform);
      if (outcome == Replay::Agrees) continue;
      // Such as one whose results follow the order of atomics.
      bool varies = outcome == Replay::Differs && replay(capture, weftPlatform()) == Replay::Differs;
      row.disagrees |= outcome == Replay::Differs && !varies;
      std::string verdict =
          varies ? "varies from run to run"
                 : (outcome == Replay::Differs ? "DIFFERS from " : "cannot be replayed on ") + platform;
      if (row.verdict.find(verdict) == std::string::npos)
        row.verdict += (row.verdict.empty() ? "" : "; ") + verdict;
    }
  }

  /// Returns those that are kept.
  std::vector<fs::path> checkCaptures() {
    std::fprintf(stderr, "Comparing results\n");
    ScratchFolder folder;
    runOn(weftPlatform(), folder, {{"WEFT_CAPTURE", folder.path()}, {"WEFT_CAPTURE_LAUNCHES", "1"}});
    std::set<fs::path> files(fs::directory_iterator(folder.path()), {});
    std::vector<fs::path> kept;
    std::set<Row*> checked;
    for (const fs::path& file : files) {
      std::string reason;
      std::optional<image::Capture> capture = file.extension() == ".weftcap"
                                                  ? image::readCapture(readFile(file).value_or(""), reason)
                                                  : std::nullopt;
      if (!capture || !kernels_.contains(capture->kernel)) continue;
      // Kernels of several programs may share a name.
      Row& row = kernels_[capture->kernel];
      bool disagreed = std::exchange(row.disagrees, false);
      judge(file, row);
      if (bool isFirst = checked.insert(&row).second; row.disagrees || (isFirst && row.isBehind())) {
        create_directories(settings_.captures);
        copy_file(file, kept.emplace_back(settings_.captures / file.filename()),
                  fs::copy_options::overwrite_existing);
      }
      row.disagrees |= disagreed;
    }
    for (auto& [name, row] : kernels_)
      if (row.verdict.empty()) row.verdict = checked.contains(&row) ? "agree" : "not captured";
    return kept;
  }

  const Settings& settings_;
  std::vector<std::string> platforms_;
  fs::path layer_;
  std::map<std::string, Row> kernels_;
  Row builds_;
};

} // namespace

int compare(std::span<const std::string> arguments) {
  Settings settings = parse(arguments);
  if (settings.wantsHelp) {
    std::fputs(help, stdout);
    return 0;
  }
  return Comparer(settings).run();
}

} // namespace weft::tool
