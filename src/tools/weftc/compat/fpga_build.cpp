#include "tools/weftc/compat/fpga_build.h"

#include "base/os/process.h"
#include "image/build_id.h"
#include "image/serialise.h"
#include "tools/weftc/tool.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft {
namespace {

using compiler::Output;
using image::Action;

image::Request makeRequest(Action action, ArrayRef<std::string> options) {
  image::Request request;
  request.action = action;
  for (const std::string& option : options) appendOption(request.options, option);
  request.workingDirectory = workingDirectory();
  return request;
}

Expected<std::string> run(const image::Request& request, StringRef name, Output output) {
  compiler::Settings settings;
  settings.sourceName = name;
  settings.targets = {"fpga"};
  settings.output = output;
  settings.colouredLog = wantsColour();
  compiler::Compilation result = compiler::compile(request, settings);
  errs() << result.response.log;
  if (result.response.status != image::Status::Success) return createStringError("the build failed");
  return output == Output::Image ? std::move(result.response.image) : std::move(result.text);
}

bool isSource(StringRef path) {
  return !is_contained({".aoco", ".aocr", ".aocx", ".aoclib"}, sys::path::extension(path));
}

Expected<std::string> compileFile(StringRef path, Action action, ArrayRef<std::string> options,
                                  Output output) {
  image::Request request = makeRequest(action, options);
  if (Error error = readInput(path).moveInto(request.source)) return error;
  return run(request, path, output);
}

} // namespace

Expected<std::string> FpgaBuild::makeObject() const {
  if (!isSource(inputs.front())) return createStringError("'" + inputs.front() + "' is not a source");
  return compileFile(inputs.front(), Action::Compile, compileOptions, Output::Image);
}

Expected<std::string> FpgaBuild::link(Output output) const {
  if (inputs.size() == 1 && isSource(inputs.front()) && !is_contained(linkOptions, "-create-library"))
    return compileFile(inputs.front(), Action::Build, compileOptions, output);
  image::Request request = makeRequest(Action::Link, linkOptions);
  for (const std::string& path : inputs) {
    Expected<std::string> part =
        isSource(path) ? compileFile(path, Action::Compile, compileOptions, Output::Image) : readInput(path);
    if (!part) return part.takeError();
    if (!image::hasImageMagic(*part))
      return createStringError("'" + path + "' was not made by Weft; build it again from its source");
    request.images.push_back(std::move(*part));
  }
  return run(request, inputs.front(), output);
}

Error writeNewFile(StringRef path, StringRef bytes) {
  if (StringRef folder = sys::path::parent_path(path); !folder.empty())
    if (std::error_code error = sys::fs::create_directories(folder)) return createFileError(folder, error);
  return writeFile(path, bytes);
}

void printSdkVersion(StringRef tool) {
  outs() << tool << " of Weft " << image::releaseVersion() << ", with the command line of Intel's FPGA SDK\n"
         << "Version " << sdkVersion << " Build " << image::buildId() << '\n';
}

} // namespace weft
