#include "base/os/command.h"
#include "base/os/files.h"
#include "base/os/process.h"
#include "base/os/sync.h"
#include "tools/weft/commands.h"
#include "tools/weft/machine_limits.h"
#include "tools/weft/options.h"
#include "tools/weft/scratch_folder.h"

#include <algorithm>

namespace weft::tool {
namespace {

namespace fs = std::filesystem;
namespace records = image::profile;

constexpr const char* help = R"(Usage: weft profile [options] -- COMMAND [ARGUMENT...]

Runs an unchanged program that uses Weft. Then says, on standard error, where its time went and what would help.

  -o FILE      Also write the whole profile, as .html, .json or .txt. It holds the kernels' source. Repeat it
               for several.
  --times      Only time builds, copies and kernels. No code is sampled or counted, and no signal is used.
  --count-all  Count kernels with relaxed maths too. Their results may then round otherwise.

The exit status is the command's. If that is 0, it is 1 when there is no profile, and 2 for a wrong option.
)";

struct Settings {
  std::vector<std::string> command;
  std::vector<std::string> outputs;
  std::string depth = "lines";
  bool wantsHelp = false;
};

/// Before the run, which may be long.
void checkOutput(const fs::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  if (extension != ".html" && extension != ".json" && extension != ".txt")
    throw std::runtime_error("'" + path.string() + "' must end in .html, .json or .txt");
  if (is_directory(path)) throw std::runtime_error("'" + path.string() + "' is a folder");
  try {
    ScratchFolder trial(absolute(path).parent_path());
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write '" + path.string() + "'");
  }
}

Settings parse(std::span<const std::string> words) {
  Settings settings;
  auto askForHelp = [&] { settings.wantsHelp = true; };
  auto addOutput = [&](const std::string& path) { checkOutput(settings.outputs.emplace_back(path)); };
  Options options{{{"--help", askForHelp},
                   {"-h", askForHelp},
                   {"--times", [&] { settings.depth = "times"; }},
                   {"--count-all", [&] { settings.depth = "all"; }}},
                  {{"-o", addOutput}},
                  /*endAtOperand=*/true};
  settings.command = options.parse(words, "profile");
  if (settings.command.empty() && !settings.wantsHelp)
    throw std::runtime_error("no command is named; see 'weft profile --help'");
  return settings;
}

} // namespace

int profile(std::span<const std::string> arguments) {
  Settings settings = parse(arguments);
  if (settings.wantsHelp) {
    std::fputs(help, stdout);
    return 0;
  }
  ScratchFolder folder;
  std::map<std::string, std::string> variables{{records::folderVariable, folder.path()},
                                               {records::depthVariable, settings.depth}};
  // A binary from PyOpenCL's cache comes without its source.
  if (settings.depth != "times") variables["PYOPENCL_NO_CACHE"] = "1";
  records::Run run;
  run.command = settings.command;
  uint64_t start = monotonicTime();
  CommandEnd end = runCommand(settings.command, variables);
  run.nanoseconds = monotonicTime() - start;
  run.failure = end.failure;
  int failed = end.status != 0 ? end.status : 1;

  auto processes = records::read<records::Process>(folder.path());
  if (processes.empty()) {
    std::fprintf(
        stderr,
        "weft: error: there is no profile, since the command%s built no program and made no queue on Weft\n"
        "  If it has chosen another platform, set OCL_ICD_VENDORS to a folder with only weft.icd.\n",
        end.failure.empty() ? "" : (' ' + end.failure + ", having").c_str());
    return failed;
  }
  try {
    measureLimits(processes.front().runtime, folder.path(), run);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "weft: warning: there is no roofline: %s\n", error.what());
  }
  write(folder.path(), run);
  // That of the profiled installation, which has made the code. One that runs stored images may have none.
  std::string compiler = processes.front().compiler;
  if (!isExecutable(compiler)) compiler = fs::path(ownProgram()).replace_filename("weftc");
  if (!isExecutable(compiler))
    throw std::runtime_error("the report needs weftc, which is not at '" + compiler + "'");
  std::vector<std::string> report{compiler, "--profile-report", folder.path()};
  report.insert(report.end(), settings.outputs.begin(), settings.outputs.end());
  if (runCommand(report).status == 0) return end.status;
  folder.keep();
  std::fprintf(stderr, "weft: error: the report has failed; 'weftc --profile-report %s [FILE]' tries again\n",
               folder.path().c_str());
  return failed;
}

} // namespace weft::tool
