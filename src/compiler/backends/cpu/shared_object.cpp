#include "compiler/backends/cpu/shared_object.h"

#include "abi/cpu.h"
#include "compiler/backends/cpu/half_routines.h"
#include "compiler/backends/cpu/import_table.h"
#include "compiler/backends/linker.h"
#include "compiler/common/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Object/ObjectFile.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr const char* x86Emulation = "elf_x86_64";

/// An empty library called `name`. Linking to it makes the loader bring in the real one.
Expected<std::string> placeholderFor(StringRef name) {
  static StringMap<std::string> placeholders;
  std::string& placeholder = placeholders[name];
  if (placeholder.empty()) {
    std::string emptyScript = "\n";
    if (Error error =
            runLinker(x86Emulation, emptyScript, {"-soname", name.str().c_str()}).moveInto(placeholder))
      return error;
  }
  return placeholder;
}

/// The back end calls the C library for large copies, libm for arithmetic that the CPU lacks, and the
/// compiler's run-time library for 128-bit integers.
StringRef libraryOf(StringRef function) {
  if (function.starts_with("mem") || function == "bcmp") return "libc.so.6";
  return function.starts_with("__") ? "libgcc_s.so.1" : "libm.so.6";
}

Expected<SetVector<StringRef>> undefinedIn(ArrayRef<std::string> objects) {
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
  undefined.remove_if([&](StringRef name) { return defined.contains(name); });
  return undefined;
}

/// Adds to `inputs` what brings the system's `functions`.
Error supply(ArrayRef<StringRef> functions, TargetMachine& machine, std::vector<std::string>& inputs,
             image::NativeCode& code) {
  if (functions.empty()) return Error::success();
  if (machine.getTargetTriple().isAArch64()) {
    for (StringRef name : functions) code.imports.push_back((abi::systemImportPrefix + name).str());
    return makeImportStubs(functions, machine).moveInto(inputs.emplace_back());
  }
  for (StringRef library : SetVector<StringRef>(from_range, map_range(functions, libraryOf)))
    if (Error error = placeholderFor(library).moveInto(inputs.emplace_back())) return error;
  return Error::success();
}

} // namespace

Error linkSharedObject(ArrayRef<std::string> objects, TargetMachine& machine, bool keepDebugInfo,
                       image::NativeCode& code) {
  Expected<SetVector<StringRef>> undefined = undefinedIn(objects);
  if (!undefined) return undefined.takeError();
  std::vector<std::string> inputs = objects;
  if (undefined->remove_if(isHalfRoutine))
    if (Error error = makeHalfRoutines(machine).moveInto(inputs.emplace_back())) return error;
  for (StringRef name : *undefined)
    if (name.starts_with(primitive::prefix)) return createStringError("undefined function '" + name + "'");
  if (Error error = supply(undefined->getArrayRef(), machine, inputs, code)) return error;

  // Two segments and no lazy binding: each mapping adds to the time that `dlopen` takes.
  std::vector<const char*> options = {"-Bsymbolic", "--no-rosegment",   "-znorelro",
                                      "-znow",      "--hash-style=gnu", "--eh-frame-hdr"};
  if (!keepDebugInfo) options.push_back("--strip-all");
  bool isAArch64 = machine.getTargetTriple().isAArch64();
  // An AArch64 system's pages may have 4, 16 or 64 KiB.
  if (isAArch64) options.insert(options.end(), {"-zmax-page-size=65536", "--fix-cortex-a53-843419"});
  return runLinker(isAArch64 ? "aarch64linux" : x86Emulation, inputs, options).moveInto(code.library);
}

} // namespace weft::compiler
