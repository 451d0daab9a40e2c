// weft_pack_builtins OUTPUT LIBCLC BITCODE...
#include "builtins/pack/pack.h"
#include "compiler/common/opaque_types.h"
#include "compiler/common/primitives.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace weft::builtins {
namespace {

Expected<std::unique_ptr<Module>> load(const char* path, LLVMContext& context) {
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer) return createFileError(path, buffer.getError());
  return getOwningLazyBitcodeModule(std::move(*buffer), context);
}

/// A float that is out of an integer's range converts to some value in OpenCL C, but to poison in LLVM.
void freezeConversions(Module& library) {
  for (Function& function : library)
    for (Instruction& conversion : instructions(function)) {
      if (!isa<FPToSIInst, FPToUIInst>(conversion)) continue;
      auto* frozen = new FreezeInst(&conversion, "", std::next(conversion.getIterator()));
      conversion.replaceUsesWithIf(frozen, [&](Use& use) { return use.getUser() != frozen; });
    }
}

/// Only tidies: the real optimisation happens once a function is inlined into a kernel.
Error simplify(Module& library) {
  const char* passes = "always-inline,globaldce,"
                       "function(lower-expect,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>)";
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  Error error = unwrap(LLVMRunPasses(wrap(&library), passes, nullptr, options));
  LLVMDisposePassBuilderOptions(options);
  return error;
}

/// Drops what ties a function to the target and the options that it was compiled for.
void makeNeutral(Function& function) {
  for (Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute()) function.removeFnAttr(attribute.getKindAsString());
  function.removeFnAttr(Attribute::NoInline);
  function.clearMetadata();
  for (Instruction& instruction : instructions(function))
    instruction.dropUnknownNonDebugMetadata({LLVMContext::MD_prof});
}

Error checkComplete(const Module& library) {
  for (const Function& function : library)
    if (function.isDeclaration() && !function.isIntrinsic() &&
        !function.getName().starts_with(compiler::primitive::prefix))
      return createStringError(function.getName() + " is used but not defined");
  return verifyModule(library, &errs()) ? createStringError("the library is not valid IR") : Error::success();
}

void pack(const char* output, const char* libclc, ArrayRef<char*> inputs) {
  ExitOnError check("weft_pack_builtins: ");
  LLVMContext context;
  context.setDiscardValueNames(true);
  Module library("builtins", context);
  Linker linker(library);
  for (const char* input : inputs)
    if (linker.linkInModule(check(load(input, context)))) check(createStringError("cannot link %s", input));

  compiler::lowerOpaqueTypes(library);
  freezeConversions(library);
  check(importLibclc(library, check(load(libclc, context))));
  for (Function& function : library) makeNeutral(function);
  check(simplify(library));
  check(checkComplete(library));
  check(writeToOutput(output, [&](raw_ostream& out) {
    writeLibrary(library, out);
    return Error::success();
  }));
}

} // namespace
} // namespace weft::builtins

int main(int argc, char** argv) {
  if (argc < 4) {
    errs() << "usage: weft_pack_builtins OUTPUT LIBCLC BITCODE...\n";
    return 2;
  }
  weft::builtins::pack(argv[1], argv[2], ArrayRef(argv + 3, argv + argc));
  return 0;
}
