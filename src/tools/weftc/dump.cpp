#include "tools/weftc/dump.h"

#include "compiler/compile.h"
#include "image/serialise.h"
#include "image/variant.h"
#include "tools/weftc/tool.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace weft {
namespace {

using compiler::Output;

constexpr size_t longestName = 64;

/// The first kernel's name, and a hash that tells programs, options and targets apart.
std::string stemOf(image::Request request, const std::optional<image::Image>& program) {
  std::string name = request.kernel;
  if (name.empty()) name = program && !program->kernels.empty() ? program->kernels.front().name : "program";
  // SPIR-V and `asm` labels allow any name.
  std::ranges::replace_if(name, [](char character) { return !isAlnum(character); }, '_');
  std::string variant = request.variant == image::Variant() ? "" : '.' + image::describe(request.variant);
  // One that names many arguments could make the file's name too long.
  if (variant.size() > longestName)
    variant =
        formatv("{0}-{1:x-8}", variant.substr(0, longestName), static_cast<uint32_t>(xxh3_64bits(variant)));
  request.variant = {};
  request.workingDirectory = request.dumpDirectory = request.sourceFolder = {};
  auto hash = static_cast<uint32_t>(xxh3_64bits(image::encode(request) + (program ? program->bitcode : "")));
  return formatv("{0}-{1:x-8}{2}", name.substr(0, longestName), hash, variant);
}

Error writeAll(const image::Request& request, const image::Response& response) {
  SmallString<128> directory(request.dumpDirectory);
  sys::path::make_absolute(request.workingDirectory, directory);
  if (std::error_code failure = sys::fs::create_directories(directory))
    return createFileError(directory, failure);
  std::optional<image::Image> program = image::deserialise(response.image);
  std::string stem = (directory + "/" + stemOf(request, program)).str();
  auto write = [&](StringRef extension, StringRef content) {
    return content.empty() ? Error::success() : writeFile(stem + extension.str(), content);
  };
  if (Error error = joinErrors(write(".cl", request.source), write(".log", response.log))) return error;
  std::string options = (request.isForFpga ? "--fpga " : "") + request.options;
  if (Error error = write(".options", options.empty() ? "" : options + '\n')) return error;
  if (!program) return Error::success();
  // The compiler is deterministic, so each of these is the code that runs.
  for (auto [output, extension] : {std::pair{Output::LlvmIr, ".ll"},
                                   {Output::Assembly, ".s"},
                                   {Output::TextReport, ".txt"},
                                   {Output::JsonReport, ".json"},
                                   {Output::HtmlReport, ".html"}}) {
    compiler::Settings settings;
    settings.output = output;
    if (Error error = write(extension, compiler::compile(request, settings).text)) return error;
  }
  return Error::success();
}

} // namespace

void dump(const image::Request& request, image::Response& response) {
  // The runtime sends an empty source to have options checked.
  if (request.source.empty() && request.images.empty()) return;
  if (Error error = writeAll(request, response))
    response.log += "warning: WEFT_DUMP: " + toString(std::move(error)) + '\n';
  response.cacheable = false;
}

} // namespace weft
