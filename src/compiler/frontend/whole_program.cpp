#include "compiler/frontend/whole_program.h"

#include "compiler/common/fpga_dialect.h"
#include "compiler/common/primitives.h"
#include "compiler/common/source_names.h"
#include "compiler/frontend/builtin_library.h"
#include "compiler/frontend/lower_printf.h"
#include "compiler/frontend/program_limits.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/IPO/Internalize.h>

using namespace llvm;

namespace weft::compiler {
namespace {

void dropHardwareHints(Module& module) {
  for (StringRef name : primitive::hardwareHints)
    if (Function* hint = module.getFunction(name))
      for (User* call : make_early_inc_range(hint->users())) cast<Instruction>(call)->eraseFromParent();
}

/// OpenCL C does not reserve names such as `memcpy` and `floorf`, but LLVM takes them to mean the C
/// library's.
void renameLibraryNamesakes(Module& module) {
  static const TargetLibraryInfoImpl library(Triple("x86_64-unknown-linux-gnu"));
  LibFunc known{};
  for (GlobalValue& value : module.global_values())
    if (value.hasLocalLinkage() && library.getLibFunc(value.getName(), known))
      value.setName(value.getName() + ".0");
}

std::string placeOfUse(const GlobalValue& value) {
  for (const User* user : value.users())
    if (auto* instruction = dyn_cast<Instruction>(user))
      if (const DILocation* where = instruction->getDebugLoc())
        return (", used at " + where->getFilename() + ":" + Twine(where->getLine())).str();
  return "";
}

Error checkDefined(const Module& module) {
  Error errors = Error::success();
  for (const GlobalValue& value : module.global_values()) {
    if (!value.isDeclaration() || value.use_empty()) continue;
    auto* function = dyn_cast<Function>(&value);
    if (function && (function->getIntrinsicID() || function->getName().starts_with(primitive::prefix)))
      continue;
    errors = joinErrors(std::move(errors),
                        createStringError(Twine("undefined ") + (function ? "function" : "variable") + " '" +
                                          sourceNameOf(value) + "'" + placeOfUse(value)));
  }
  return errors;
}

} // namespace

void keepOnly(Module& module, ArrayRef<image::KernelInfo> kernels) {
  StringSet<> names;
  for (const image::KernelInfo& kernel : kernels) names.insert(kernel.name);
  internalizeModule(module, [&](const GlobalValue& value) { return names.contains(value.getName()); });
  for (const image::KernelInfo& kernel : kernels)
    module.getFunction(kernel.name)->setLinkage(GlobalValue::ExternalLinkage);
  ModuleAnalysisManager analyses;
  GlobalDCEPass().run(module, analyses);
}

Error makeWholeProgram(Module& module, ArrayRef<image::KernelInfo> kernels, StringRef overlay,
                       bool keepsHardwareHints) {
  if (!keepsHardwareHints) dropHardwareHints(module);
  keepOnly(module, kernels);
  renameLibraryNamesakes(module);
  lowerPrintf(module);
  if (Error error = linkBuiltins(module, overlay)) return error;
  // The overlay also replaces primitives, which only now are declared.
  if (!overlay.empty())
    if (Error error = linkBuiltins(module, overlay)) return error;
  return joinErrors(checkDefined(module), checkVariableSizes(module));
}

} // namespace weft::compiler
