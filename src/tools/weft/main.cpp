#include "image/build_id.h"
#include "tools/weft/commands.h"

#include <cstdio>
#include <map>
#include <vector>

namespace {

constexpr const char* usage = R"(Usage: weft COMMAND ...

  profile  Run a program, and say where its OpenCL time went and what would help
  compare  Run a program on each OpenCL platform, and set its kernels side by side
  replay   Run a captured launch on any OpenCL platform, and compare times and results

'weft COMMAND --help' says more. The compiler is weftc.
)";
constexpr int badUsage = 2;

} // namespace

int main(int argc, char** argv) try {
  using namespace weft::tool;
  const std::map<std::string, int (*)(std::span<const std::string>)> commands{
      {"profile", profile}, {"compare", compare}, {"replay", replay}};
  std::vector<std::string> words(argv + 1, argv + argc);
  std::string command = words.empty() ? "" : words.front();
  if (commands.contains(command)) return commands.at(command)(std::span(words).subspan(1));
  if (command == "--version") {
    std::puts(("weft " + std::string(weft::image::releaseVersion())).c_str());
    return 0;
  }
  bool wantsHelp = command == "--help" || command == "-h";
  if (!wantsHelp && !command.empty())
    std::fprintf(stderr, "weft: error: unknown command '%s'\n", command.c_str());
  std::fputs(usage, wantsHelp ? stdout : stderr);
  return wantsHelp ? 0 : badUsage;
} catch (const std::exception& error) {
  std::fflush(stdout);
  std::fprintf(stderr, "weft: error: %s\n", error.what());
  return badUsage;
}
