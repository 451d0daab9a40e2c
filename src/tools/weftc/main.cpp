#include "base/os/process.h"
#include "compiler/frontend/clang_stack.h"
#include "tools/weftc/command_line.h"
#include "tools/weftc/compat/aoc.h"
#include "tools/weftc/compat/aocl.h"
#include "tools/weftc/compat/ioc.h"
#include "tools/weftc/profile_report.h"
#include "tools/weftc/worker.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <cstdio>

namespace {

int runTool(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> arguments) {
  // An input may be endless. Only builds are timed, since the user's pipes may be slow.
  weft::Watch watch(weft::Watch::Untimed);
  // Under the name of another vendor's tool, this takes that tool's flags.
  if (name == "aoc") return weft::runAoc(arguments);
  if (name == "aocl") return weft::runAocl(arguments);
  if (name == "ioc64") return weft::runIoc(arguments);
  if (!arguments.empty() && arguments.front() == "--profile-report")
    return weft::reportProfile(arguments.drop_front());
  return weft::runCommandLine(arguments);
}

void refuse(const std::string& reason) {
  std::fprintf(stderr, "error: %s\n", reason.c_str());
  std::_Exit(EXIT_FAILURE);
}

void reportFaultsToUser() {
  llvm::EnablePrettyStackTrace();
  weft::ignoreFileSizeSignal();
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) {
    std::fputs("error: the compiler ran out of memory\n", stderr);
    std::_Exit(EXIT_FAILURE);
  });
}

} // namespace

int main(int argc, char** argv) {
  llvm::setBugReportMsg("This is a fault in Weft. Please report it with the program's source and options.\n");
  llvm::install_out_of_memory_new_handler();
  std::vector<llvm::StringRef> arguments(argv + 1, argv + argc);
  // The compiler finds its own files, gives the linker its input and measures its memory through /proc.
  if (!weft::hasProcFileSystem()) {
    std::fputs("weftc: error: the compiler needs /proc, which is not mounted\n", stderr);
    return EXIT_FAILURE;
  }
  if (arguments.size() == 1 && arguments.front() == "--worker") return weft::runWorker();
  return weft::compiler::superviseCompiler(
      reportFaultsToUser, [&] { return runTool(llvm::sys::path::filename(argv[0]), arguments); }, refuse);
}
