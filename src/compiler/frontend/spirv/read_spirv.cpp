#include "compiler/frontend/spirv/read_spirv.h"

#include "base/os/process.h"
#include "compiler/common/memory_file.h"
#include "compiler/frontend/spirv/adapt_translation.h"
#include "image/spirv.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace weft::compiler {
namespace {

Expected<std::string> translate(StringRef translator, StringRef spirv) {
  MemoryFile input;
  MemoryFile output;
  MemoryFile messages;
  if (Error error = input.write(spirv)) return error;
  keepStatusOfChildren();
  std::string failure;
  int status = sys::ExecuteAndWait(
      translator, {translator, "-r", "--spirv-target-env=CL2.0", input.path, "-o", output.path}, {},
      {StringRef(), StringRef(), messages.path}, 0, 0, &failure);
  if (status == 0) return output.read();
  std::string said = expectedToOptional(messages.read()).value_or("");
  // What follows a crash is a request to report it to LLVM, and a list of addresses.
  said = StringRef(said).split("PLEASE submit").first.take_front(4096).trim().str();
  if (status > 0) return createStringError("the SPIR-V is not valid, says " + translator + ":\n" + said);
  return createStringError(translator + " failed (" + failure +
                           "): the SPIR-V is not valid, or needs a newer translator\n" + said);
}

} // namespace

Expected<std::unique_ptr<Module>> readSpirv(const image::Request& request, const BuildOptions& options,
                                            LLVMContext& context) {
  PrettyStackTraceString stage("Reading SPIR-V");
  std::optional<image::SpirvModule> spirv = image::SpirvModule::parse(request.source);
  if (std::string fault = spirv ? spirv->fault() : "it is cut short"; !fault.empty())
    return createStringError("the SPIR-V is not valid: " + fault);
  Expected<std::string> bitcode = translate(request.translator, spirv->forTranslator());
  if (!bitcode) return bitcode.takeError();
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile(MemoryBufferRef(*bitcode, "<spirv>"), context);
  if (!module)
    return createStringError("cannot read what " + request.translator +
                             " wrote: " + toString(module.takeError()));

  if (Error error = adaptTranslation(**module, options)) return error;
  std::string faults;
  raw_string_ostream out(faults);
  if (verifyModule(**module, &out)) return createStringError("the SPIR-V is not valid:\n" + faults);
  return module;
}

} // namespace weft::compiler
