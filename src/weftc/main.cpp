#include "weftc/aoc.h"
#include "weftc/aocl.h"
#include "weftc/command_line.h"
#include "weftc/ioc.h"
#include "weftc/worker.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>

int main(int argc, char** argv) {
  llvm::setBugReportMsg("This is a fault in Weft. Please report it with the program's source and options.\n");
  llvm::install_out_of_memory_new_handler();
  std::vector<llvm::StringRef> arguments(argv + 1, argv + argc);
  if (arguments.size() == 1 && arguments.front() == "--worker") return weft::runWorker();
  llvm::EnablePrettyStackTrace();
  // Under the name of another vendor's tool, this takes that tool's flags.
  llvm::StringRef name = llvm::sys::path::filename(argv[0]);
  if (name == "aoc") return weft::runAoc(arguments);
  if (name == "aocl") return weft::runAocl(arguments);
  if (name == "ioc64") return weft::runIoc(arguments);
  return weft::runCommandLine(arguments);
}
