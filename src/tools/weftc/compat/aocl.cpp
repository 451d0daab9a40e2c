#include "tools/weftc/compat/aocl.h"

#include "image/serialise.h"
#include "tools/weftc/compat/fpga_build.h"
#include "tools/weftc/tool.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace weft {
namespace {

constexpr const char* aoclHelp = R"(Usage: aocl COMMAND

The utility of Intel's FPGA SDK, for Weft's emulator.

  compile-config                          Print the flags that compile a host program
  link-config, ldflags, ldlibs            Print the flags that link one, or their -L or -l part
  program [DEVICE] FILE.aocx              Check that the emulator can load FILE.aocx
  library hdl-comp-pkg FILE.xml -o OBJECT Compile the C models that FILE.xml names
  library create -o LIBRARY OBJECT...     Make a library for 'aoc -l'; '-name NAME' writes NAME.aoclib
  version, help
)";

std::string sdkFolder() {
  std::string weftc = sys::fs::getMainExecutable("aocl", reinterpret_cast<void*>(&sdkFolder));
  return (sys::path::parent_path(sys::path::parent_path(weftc)) + "/compat").str();
}

/// Some build files search no other folder. It cannot be the system's, since they also take the `-linux-gnu`
/// in that one's name for a library.
std::string libraryFolderFlag() { return "-L" + sdkFolder() + "/host/linux64/lib "; }

Error checkProgram(ArrayRef<StringRef> arguments) {
  if (arguments.empty()) return createStringError("'program' needs an .aocx file");
  Expected<std::string> bytes = readInput(arguments.back());
  if (!bytes) return bytes.takeError();
  if (std::string reason; !image::deserialise(*bytes, &reason))
    return createStringError("cannot load '" + arguments.back() + "': " + reason +
                             ". Weft programs no board; build the source with 'aoc -march=emulator'");
  outs() << "aocl: nothing to program; the emulator loads '" << arguments.back() << "' when the host does\n";
  return Error::success();
}

/// The files in the `C_MODEL` elements of a library's description, which stand in for its RTL.
Expected<std::vector<std::string>> findModels(StringRef description) {
  Expected<std::string> text = readInput(description);
  if (!text) return text.takeError();
  for (size_t start = 0; (start = text->find("<!--", start)) != std::string::npos;)
    text->erase(start, text->find("-->", start) - start);

  Regex file(R"(<FILE[[:space:]]+name[[:space:]]*=[[:space:]]*["']([^"']+))");
  std::vector<std::string> models;
  for (StringRef rest = *text; !(rest = rest.split("<C_MODEL").second).empty();) {
    SmallVector<StringRef> match;
    for (StringRef element = rest.split("</C_MODEL").first; file.match(element, &match);) {
      SmallString<128> path(sys::path::is_absolute(match[1]) ? "" : sys::path::parent_path(description));
      sys::path::append(path, match[1]);
      if (!is_contained(models, path)) models.push_back(path.str().str());
      element = element.drop_front(match[0].end() - element.begin());
    }
  }
  if (models.empty())
    return createStringError("'" + description + "' names no C_MODEL file, and Weft cannot run RTL");
  return models;
}

Error makeLibrary(ArrayRef<StringRef> arguments) {
  StringRef action = arguments.empty() ? "" : arguments.consume_front();
  bool isPackage = action == "hdl-comp-pkg";
  if (!isPackage && action != "create")
    return createStringError("'library' needs 'hdl-comp-pkg' or 'create'");
  FpgaBuild build{{}, {}, {"-create-library"}};
  std::string output;
  while (!arguments.empty()) {
    StringRef word = arguments.consume_front();
    if (!word.starts_with("-")) {
      build.inputs.push_back(word.str());
    } else if (!is_contained({"-o", "-name", "-vendor", "-version"}, word)) {
      return createStringError("'" + word + "' is not known; see 'aocl help'");
    } else if (arguments.empty()) {
      return createStringError("'" + word + "' needs a value");
    } else if (StringRef value = arguments.consume_front(); word == "-o") {
      output = value;
    } else if (word == "-name" && output.empty()) {
      output = (value + ".aoclib").str();
    }
  }
  if (build.inputs.empty() || (isPackage && build.inputs.size() > 1))
    return createStringError("'" + action + "' needs " + (isPackage ? "one XML file" : "objects"));
  if (isPackage) {
    std::string description = build.inputs.front();
    if (output.empty()) output = (sys::path::stem(description) + ".aoco").str();
    if (Error error = findModels(description).moveInto(build.inputs)) return error;
  }
  if (output.empty()) return createStringError("'create' needs '-o' or '-name'");
  Expected<std::string> library = build.link(compiler::Output::Image);
  return library ? writeNewFile(output, *library) : library.takeError();
}

Error run(StringRef command, ArrayRef<StringRef> arguments) {
  if (command == "program") return checkProgram(arguments);
  if (command == "library") return makeLibrary(arguments);
  // Some build files end a flag only at a space.
  if (command == "compile-config" || command == "cflags")
    outs() << "-I" << sdkFolder() << "/include \n";
  else if (command == "link-config" || command == "linkflags")
    outs() << libraryFolderFlag() << "-lOpenCL\n";
  else if (command == "ldflags")
    outs() << libraryFolderFlag() << '\n';
  else if (command == "ldlibs")
    outs() << "-lOpenCL\n";
  else if (command == "version")
    printSdkVersion("aocl");
  else if (command == "help")
    outs() << aoclHelp;
  else
    return createStringError("'" + command +
                             "' is not a command of Weft's, which drives no board; see 'aocl help'");
  return Error::success();
}

} // namespace

int runAocl(ArrayRef<StringRef> arguments) {
  StringRef command = arguments.empty() ? "help" : arguments.consume_front().ltrim('-');
  Error error = run(command, arguments);
  return error ? failAs("aocl", BuildFailed, std::move(error)) : Succeeded;
}

} // namespace weft
