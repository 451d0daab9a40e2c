#include "compiler/backends/cpu/shared_object.h"

#include "base/os/files.h"
#include "compiler/common/memory_file.h"
#include "compiler/common/primitives.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Object/ObjectFile.h>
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

/// Returns the library that LLD makes from the contents of some files.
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

/// An empty library called `name`. Linking to it makes the loader bring in the real one.
Expected<std::string> placeholderFor(const char* emulation, StringRef name) {
  static StringMap<std::string> placeholders;
  std::string& placeholder = placeholders[(Twine(emulation) + " " + name).str()];
  if (placeholder.empty()) {
    std::string emptyScript = "\n";
    if (Error error =
            runLinker(emulation, emptyScript, {"-soname", name.str().c_str()}).moveInto(placeholder))
      return error;
  }
  return placeholder;
}

/// The back end calls the C library for large copies, libm for arithmetic that the CPU lacks, and the
/// compiler's run-time library for conversions of `half` and for 128-bit integers.
StringRef libraryOf(StringRef function) {
  if (function.starts_with("mem") || function == "bcmp") return "libc.so.6";
  return function.starts_with("__") ? "libgcc_s.so.1" : "libm.so.6";
}

Expected<SetVector<StringRef>> librariesNeededBy(ArrayRef<std::string> objects) {
  SetVector<StringRef> undefined;
  DenseSet<StringRef> defined{"_GLOBAL_OFFSET_TABLE_"};
  for (const std::string& object : objects) {
    auto file = object::ObjectFile::createObjectFile(MemoryBufferRef(object, "kernels"));
    if (!file) return file.takeError();
    for (const object::SymbolRef& symbol : (*file)->symbols()) {
      if (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined)
        undefined.insert(cantFail(symbol.getName()));
      else
        defined.insert(cantFail(symbol.getName()));
    }
  }
  SetVector<StringRef> libraries;
  for (StringRef name : undefined) {
    if (defined.contains(name)) continue;
    if (name.starts_with(primitive::prefix)) return createStringError("undefined function '" + name + "'");
    libraries.insert(libraryOf(name));
  }
  return libraries;
}

} // namespace

Expected<std::string> linkSharedObject(ArrayRef<std::string> objects, bool keepDebugInfo) {
  Expected<SetVector<StringRef>> libraries = librariesNeededBy(objects);
  if (!libraries) return libraries.takeError();
  bool isAArch64 = cantFail(object::ObjectFile::createObjectFile(MemoryBufferRef(objects.front(), "kernels")))
                       ->getArch() == Triple::aarch64;
  const char* emulation = isAArch64 ? "aarch64linux" : "elf_x86_64";
  std::vector<std::string> inputs = objects;
  for (StringRef library : *libraries)
    if (Error error = placeholderFor(emulation, library).moveInto(inputs.emplace_back())) return error;

  // Two segments and no lazy binding: each mapping adds to the time that `dlopen` takes.
  std::vector<const char*> options = {"-Bsymbolic", "--no-rosegment",   "-znorelro",
                                      "-znow",      "--hash-style=gnu", "--eh-frame-hdr"};
  if (!keepDebugInfo) options.push_back("--strip-all");
  // An AArch64 system's pages may have 4, 16 or 64 KiB.
  if (isAArch64) options.insert(options.end(), {"-zmax-page-size=65536", "--fix-cortex-a53-843419"});
  return runLinker(emulation, inputs, options);
}

} // namespace weft::compiler
