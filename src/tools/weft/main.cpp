#include "image/build_id.h"
#include "tools/weft/replay.h"

#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  constexpr const char* usage = R"(Usage: weft COMMAND ...

  replay   Run a captured launch on any OpenCL platform, and compare times and results

'weft COMMAND --help' says more. The compiler is weftc.
)";
  std::vector<std::string> words(argv + 1, argv + argc);
  std::string command = words.empty() ? "" : words.front();
  if (command == "replay") return weft::tool::replay(std::span(words).subspan(1));
  if (command == "--version") {
    std::puts(("weft " + std::string(weft::image::releaseVersion())).c_str());
    return 0;
  }
  bool wantsHelp = command == "--help" || command == "-h";
  if (!wantsHelp && !command.empty())
    std::fprintf(stderr, "weft: error: unknown command '%s'\n", command.c_str());
  std::fputs(usage, wantsHelp ? stdout : stderr);
  return wantsHelp ? 0 : 2;
}
