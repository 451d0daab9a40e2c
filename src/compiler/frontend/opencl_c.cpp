#include "compiler/frontend/opencl_c.h"

#include "base/limits.h"
#include "compiler/common/loose_types.h"
#include "compiler/common/module_flags.h"
#include "compiler/frontend/blocks.h"
#include "compiler/frontend/builtin_library.h"
#include "compiler/frontend/constructors.h"
#include "compiler/frontend/inline_assembly.h"
#include "compiler/frontend/run_clang.h"

#include <clang/Basic/DiagnosticSema.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr const char* complexArithmetic =
#include "complex.cl.inc"
    ;

bool hasFault(const Parse& parse, unsigned id) {
  return any_of(parse.faults, [&](const Fault& fault) { return fault.id == id; });
}

/// Whether the program has itself said that it cannot be built so, or Clang could not read it.
bool isFinal(const Fault& fault) {
  return fault.id == clang::diag::err_static_assert_failed ||
         fault.id == clang::diag::err_static_assert_requirement_failed ||
         (fault.id >= clang::diag::DIAG_START_LEX && fault.id < clang::diag::DIAG_START_PARSE);
}

/// Moves `dialect` to a later OpenCL C, if another implementation would have accepted the source in that.
bool raiseVersion(Dialect& dialect, const Parse& failed) {
  BuildOptions& options = dialect.options;
  if (!options.standard.starts_with("CL1.") || any_of(failed.faults, isFinal)) return false;
  std::string version = options.standard.substr(2), later = "3.0";
  if (options.isForFpga && failed.declarations.needsPipes) {
    // Intel's compiler has pipes in every version of the language, and Clang only from this one.
    options.standard = "CL2.0";
    return true;
  }
  if (!failed.namesLaterExtension) {
    // PoCL's default is 3.0, and Intel's runtime has 1.2's functions in the versions before it.
    if (options.namesStandard) {
      if (version == "1.2" || !hasFault(failed, clang::diag::err_undeclared_var_use)) return false;
      later = "1.2";
    }
    dialect.warning = "built as with -cl-std=CL" + later + ", since this is not OpenCL C " + version + " (" +
                      failed.firstFault + ")";
  }
  if (options.namesStandard && !dialect.claimedVersion)
    dialect.claimedVersion = 100 + 10 * (version.back() - '0');
  options.standard = "CL" + later;
  options.clangArguments.emplace_back("-cl-uniform-work-group-size");
  return true;
}

/// Changes the options of `dialect` in the next way that may cure `failed`, if one is left.
bool changeOptions(Dialect& dialect, const Parse& failed) {
  std::vector<std::string>& arguments = dialect.options.clangArguments;
  if (hasFault(failed, clang::diag::err_blocks_disable) && dialect.options.standard == "CL3.0" &&
      !std::exchange(dialect.hasBlocks, true))
    return true;
  // Other implementations leave single quotes in place.
  std::vector<std::string> macros = std::exchange(dialect.options.characterMacros, {});
  for (const std::string& macro : macros)
    append_range(arguments,
                 ArrayRef<std::string>{"-U", StringRef(macro).split('=').first.str(), "-D", macro});
  return !macros.empty() || raiseVersion(dialect, failed);
}

/// Parses the source as the options say and, for as long as that fails, with what may cure it. The result is
/// the first parse that succeeds, or else the first with the fewest errors.
Parse parseLeniently(ClangRunner& clang, const BuildOptions& options) {
  Dialect dialect{options};
  // Clang does not know the version yet. It only makes extensions part of the language.
  if (options.standard == "CL3.1") {
    dialect.options.standard = "CL3.0";
    dialect.claimedVersion = 310;
  }
  std::optional<Parse> best;
  for (;;) {
    size_t repairs = dialect.repairs.size();
    Parse parse = clang.run(dialect);
    // With no faults and no module, all that is left are warnings that count as errors.
    if (parse.faults.empty()) return parse;
    if (parse.namesIntelFunction && !std::exchange(dialect.hasIntelFunctions, true)) {
      dialect.repairs = {};
      continue;
    }
    bool canGoOn = dialect.repairs.size() > repairs;
    if (!canGoOn && changeOptions(dialect, parse)) {
      dialect.repairs = {};
      canGoOn = true;
    }
    if (!best || parse.faults.size() < best->faults.size()) best = std::move(parse);
    if (!canGoOn) return std::move(*best);
  }
}

/// Defines the functions that Clang calls for the rare cases of complex products and quotients.
void linkComplexArithmetic(Module& module) {
  SmallVector<StringRef> needed;
  for (StringRef name : {"__mulsc3", "__muldc3", "__divsc3", "__divdc3"})
    if (Function* function = module.getFunction(name); function && function->isDeclaration())
      needed.push_back(name);
  if (needed.empty()) return;
  image::Request request;
  request.source = complexArithmetic;
  image::Response record;
  Dialect dialect;
  Parse parse =
      ClangRunner(request, "/<weft>/complex.cl", false, false, module.getContext(), record).run(dialect);
  StripDebugInfo(*parse.module);
  while (!parse.module->named_metadata_empty()) parse.module->named_metadata_begin()->eraseFromParent();
  Linker::linkModules(module, std::move(parse.module), Linker::LinkOnlyNeeded);
  for (StringRef name : needed) module.getFunction(name)->setLinkage(GlobalValue::InternalLinkage);
}

/// Makes a call of the C library's maths function `name`, such as `cbrtf`, one of OpenCL's.
Error redirectLibraryCall(Module& module, StringRef name) {
  Function* function = module.getFunction(name);
  if (!function || !function->isDeclaration()) return Error::success();
  Type* real = function->getReturnType();
  if (!(real->isFloatTy() ? name.consume_back("f") : real->isDoubleTy())) return Error::success();
  std::string mangled = ("_Z" + Twine(name.size()) + name).str();
  for (Type* type : function->getFunctionType()->params())
    mangled += type->isIntegerTy() ? 'i' : type->isFloatTy() ? 'f' : 'd';
  Expected<std::unique_ptr<Module>> overloads = loadOverloads(name, module.getContext());
  if (!overloads) return overloads.takeError();
  Function* overload = *overloads ? (*overloads)->getFunction(mangled) : nullptr;
  if (!overload || overload->getFunctionType() != function->getFunctionType()) return Error::success();
  if (Function* declared = module.getFunction(mangled))
    function->replaceAllUsesWith(declared);
  else
    function->setName(mangled);
  return Error::success();
}

/// Gives every kind of `inline` function a body that stays, and that other objects may repeat.
void keepInlineFunctions(Module& module) {
  for (Function& function : module) {
    bool isBareInline = function.hasExternalLinkage() && function.hasFnAttribute(Attribute::InlineHint);
    if (!function.isDeclaration() && (isBareInline || function.hasAvailableExternallyLinkage()))
      function.setLinkage(GlobalValue::WeakODRLinkage);
  }
}

Error makePortable(Parse& parse, const BuildOptions& options, bool isWholeProgram) {
  Module& module = *parse.module;
  fpga::markModule(module, parse.declarations);
  if (is_contained(options.clangArguments, "-cl-fp32-correctly-rounded-divide-sqrt"))
    module.addModuleFlag(Module::Max, exactRootsFlag, 1);
  if (parse.hasLooseTypes) module.addModuleFlag(Module::Max, looseTypesFlag, 1);
  keepInlineFunctions(module);
  linkComplexArithmetic(module);
  for (const std::string& name : parse.libraryCalls)
    if (Error error = redirectLibraryCall(module, name)) return error;
  if (Error error = removeInlineAssembly(module, isWholeProgram, options.isForNvidia)) return error;
  hideBlocks(module);
  hideConstructors(module);
  return Error::success();
}

} // namespace

std::unique_ptr<Module> compileOpenClC(const image::Request& request, StringRef name,
                                       const BuildOptions& options, LLVMContext& context, raw_ostream& log,
                                       image::Response& record) {
  if (sourceBytes(request) > limits::source.value()) {
    log << "error: the source exceeds " << limits::source.describe() << '\n';
    return nullptr;
  }
  ClangRunner clang(request, name, options.isForFpga, log.colors_enabled(), context, record);
  Parse parse = parseLeniently(clang, options);
  log << parse.log;
  if (!parse.module) return nullptr;
  if (Error error = makePortable(parse, options, request.action == image::Action::Build)) {
    handleAllErrors(std::move(error),
                    [&](const ErrorInfoBase& info) { log << "error: " << info.message() << '\n'; });
    return nullptr;
  }
  return std::move(parse.module);
}

} // namespace weft::compiler
