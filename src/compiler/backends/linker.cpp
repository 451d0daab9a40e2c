#include "compiler/backends/linker.h"

#include "base/os/files.h"
#include "compiler/common/memory_file.h"

#include <lld/Common/Driver.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/raw_ostream.h>

#include <list>

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace weft::compiler {
namespace {

/// LLD writes a named file by way of another in the same directory, which a file in memory does not have.
/// So it writes to standard output, which leads to `output` meanwhile.
lld::Result runLinkerInto(const MemoryFile& output, ArrayRef<const char*> arguments, raw_ostream& messages) {
  outs().flush();
  RedirectedOutput redirected(output.descriptor.get());
  if (!redirected) reportFatalUsageError("cannot capture the linker's output: " + Twine(sys::StrError()));
  lld::Result result = lld::lldMain(arguments, messages, messages, {{lld::Gnu, &lld::elf::link}});
  outs().flush();
  return result;
}

} // namespace

Expected<std::string> runLinker(const char* emulation, ArrayRef<std::string> inputs,
                                ArrayRef<const char*> options) {
  std::vector<const char*> arguments = {"ld.lld", "-shared", "-m", emulation, "--threads=1", "-o", "-"};
  append_range(arguments, options);
  std::list<MemoryFile> files;
  for (const std::string& input : inputs) {
    if (Error error = files.emplace_back().write(input)) return error;
    arguments.push_back(files.back().path.c_str());
  }

  MemoryFile output;
  std::string messages;
  raw_string_ostream messageStream(messages);
  lld::Result result = runLinkerInto(output, arguments, messageStream);
  if (!result.canRunAgain) reportFatalInternalError("the linker crashed: " + Twine(messages));
  if (result.retCode != 0) return createStringError("linking failed: " + messages);

  return output.read();
}

} // namespace weft::compiler
