#include "compiler/frontend/opencl_c.h"

#include "compiler/common/module_flags.h"
#include "compiler/frontend/constructors.h"
#include "compiler/frontend/fpga/attributes.h"
#include "compiler/frontend/fpga/tokens.h"
#include "compiler/frontend/recording_file_system.h"
#include "compiler/frontend/source_limits.h"
#include "image/features.h"
#include "image/limits.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr const char* baseHeaderPath = "/<weft>/opencl-c-base.h";
constexpr const char* baseHeader =
#include "opencl_c_base.inc"
    // Clang's own definition becomes a cast that is not valid IR.
    "\n#if defined(CLK_NULL_RESERVE_ID) && defined(__opencl_c_pipes)\n"
    "reserve_id_t __attribute__((overloadable)) __null_reserve_id(void);\n"
    "#undef CLK_NULL_RESERVE_ID\n"
    "#define CLK_NULL_RESERVE_ID __null_reserve_id()\n"
    "#endif\n";

constexpr const char* fpgaPreludePath = "/<weft>/fpga-dialect.h";
constexpr const char* fpgaPrelude =
#include "prelude.cl.inc"
    ;

/// The text of `ihc_apint.h`.
std::string sizedIntegersHeader() {
  std::string text = "#pragma once\n#pragma clang system_header\n";
  for (unsigned bits = 1; bits <= 64; ++bits) {
    // Clang has no signed integer of one bit.
    if (bits > 1) text += formatv("typedef signed _BitInt({0}) int{0}_t;\n", bits);
    text += formatv("typedef unsigned _BitInt({0}) uint{0}_t;\n", bits);
  }
  return text;
}

class ClockWatcher : public clang::PPCallbacks {
public:
  explicit ClockWatcher(bool& cacheable) : cacheable(cacheable) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (definition.getMacroInfo()->isBuiltinMacro() &&
        is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"}, name.getIdentifierInfo()->getName()))
      cacheable = false;
  }

private:
  bool& cacheable;
};

class EmitModuleAction : public clang::EmitLLVMOnlyAction {
public:
  EmitModuleAction(LLVMContext& context, bool isForFpga, fpga::Declarations& declarations, bool& cacheable)
      : EmitLLVMOnlyAction(&context), isForFpga(isForFpga), declarations(declarations), cacheable(cacheable) {
  }

protected:
  bool BeginSourceFileAction(clang::CompilerInstance& instance) override {
    instance.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(cacheable));
    fpga::watchTokens(instance, isForFpga, declarations);
    return EmitLLVMOnlyAction::BeginSourceFileAction(instance);
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        StringRef file) override {
    return reportSilentErrors(instance, EmitLLVMOnlyAction::CreateASTConsumer(instance, file));
  }

  void ExecuteAction() override {
    fpga::AttributeReader attributes(isForFpga, declarations);
    EmitLLVMOnlyAction::ExecuteAction();
    attributes.finish();
  }

private:
  bool isForFpga;
  fpga::Declarations& declarations;
  bool& cacheable;
};

std::string extensionsArgument(const BuildOptions& options) {
  std::string argument = "-cl-ext=-all";
  for (const image::Feature& feature :
       concat<const image::Feature>(image::extensions, image::languageFeatures))
    if (!options.isForGpus || image::isOnGpus(feature)) argument.append(",+").append(feature.name);
  return argument;
}

/// Where debuggers look for files with relative names. Without `-g` an image does not depend on its folder.
std::string debugDirectory(const image::Request& request, const BuildOptions& options) {
  std::string directory = options.debugDirectory;
  if (directory.empty() && options.debugInfo) directory = request.workingDirectory;
  if (directory.empty()) return ".";
  // Clang cuts from a file's name what it shares with this path, but reports need names as they were given.
  return directory.starts_with('/') ? "/." + directory : directory;
}

std::vector<std::string> clangArguments(const image::Request& request, const BuildOptions& options) {
  bool isCpp = StringRef(options.standard).starts_with("CLC++");
  // clang-format off
  std::vector<std::string> arguments = {
      "-triple", "spir64-unknown-unknown",
      "-x", isCpp ? "clcpp" : "cl", "-cl-std=" + options.standard, extensionsArgument(options),
      "-nostdsysteminc", "-nobuiltininc", "-fdeclare-opencl-builtins", "-include", baseHeaderPath,
      "-include", fpgaPreludePath,
      "-D__OPENCL_VERSION__=300", "-Dcl_intel_required_subgroup_size=1",
      // IR that is meant to be optimised, but by the target's pipeline.
      "-O2", "-disable-llvm-passes", "-disable-llvm-verifier",
      // Real kernels read memory through pointers of other types.
      "-relaxed-aliasing",
      "-cl-kernel-arg-info",
      "-debug-info-kind=line-tables-only", "-dwarf-version=5",
      "-fdebug-compilation-dir=" + debugDirectory(request, options),
      "-ferror-limit", "50"};
  // clang-format on
  // Under C99's rule a bare `inline` function has no definition to call.
  if (!isCpp) arguments.emplace_back("-fgnu89-inline");
  if (isCpp) arguments.emplace_back("-fc++-static-destructors=none");
  // Before 3.0, Clang declares the basic sub-group functions only for cl_khr_subgroups, which promises more.
  if (is_contained({"CL2.0", "CLC++", "CLC++1.0"}, options.standard))
    arguments.emplace_back("-D__opencl_c_subgroups=1");
  // Embedded headers lie over the working directory, and come before the user's directories.
  if (!request.headers.empty()) arguments.emplace_back("-I.");
  if (options.isForFpga)
    append_range(arguments, ArrayRef<const char*>{"-D__WEFT_FPGA__", "-idirafter", "/<weft>"});
  if (options.isForGpus) arguments.emplace_back("-U__IMAGE_SUPPORT__");
  append_range(arguments, nestingArguments());
  append_range(arguments, options.clangArguments);
  return arguments;
}

uint64_t sourceBytes(const image::Request& request) {
  uint64_t bytes = request.source.size();
  for (const image::Header& header : request.headers) bytes += header.source.size();
  return bytes;
}

IntrusiveRefCntPtr<vfs::FileSystem> makeFileSystem(const image::Request& request, StringRef name,
                                                   bool isForFpga, image::Response& record) {
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      makeIntrusiveRefCnt<RecordingFileSystem>(request.workingDirectory, sourceBytes(request), record));
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);
  memory->addFile(baseHeaderPath, 0, MemoryBuffer::getMemBuffer(baseHeader));
  memory->addFile(fpgaPreludePath, 0, MemoryBuffer::getMemBuffer(fpgaPrelude));
  if (isForFpga)
    memory->addFile("/<weft>/ihc_apint.h", 0, MemoryBuffer::getMemBufferCopy(sizedIntegersHeader()));
  memory->addFile(name, 0, MemoryBuffer::getMemBuffer(request.source));
  // Of two headers with one name the first stays, as the specification asks.
  for (const image::Header& header : request.headers)
    if (!header.name.empty()) memory->addFile(header.name, 0, MemoryBuffer::getMemBuffer(header.source));
  return files;
}

/// Gives every kind of `inline` function a body that stays, and that other objects may repeat.
void keepInlineFunctions(Module& module) {
  for (Function& function : module) {
    bool isBareInline = function.hasExternalLinkage() && function.hasFnAttribute(Attribute::InlineHint);
    if (!function.isDeclaration() && (isBareInline || function.hasAvailableExternallyLinkage()))
      function.setLinkage(GlobalValue::WeakODRLinkage);
  }
}

std::unique_ptr<Module> runClang(const image::Request& request, StringRef name, const BuildOptions& options,
                                 LLVMContext& context, raw_ostream& log, image::Response& record,
                                 fpga::Declarations& declarations) {
  IntrusiveRefCntPtr<vfs::FileSystem> files = makeFileSystem(request, name, options.isForFpga, record);

  std::vector<std::string> arguments = clangArguments(request, options);
  std::vector<const char*> argumentPointers;
  argumentPointers.reserve(arguments.size());
  for (const std::string& argument : arguments) argumentPointers.push_back(argument.c_str());

  clang::DiagnosticOptions printerOptions;
  printerOptions.ShowColors = log.colors_enabled();
  printerOptions.ShowPresumedLoc = true;
  clang::TextDiagnosticPrinter printer(log, printerOptions);
  clang::DiagnosticsEngine argumentDiagnostics(clang::DiagnosticIDs::create(), printerOptions, &printer,
                                               /*ShouldOwnClient=*/false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, argumentPointers, argumentDiagnostics))
    return nullptr;
  invocation->getCodeGenOpts().MainFileName = sys::path::filename(name);
  auto& inputs = invocation->getFrontendOpts().Inputs;
  inputs = {clang::FrontendInputFile(name, inputs.front().getKind())};

  clang::CompilerInstance instance(std::move(invocation));
  instance.setVirtualFileSystem(files);
  instance.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  instance.setVerboseOutputStream(nulls());

  EmitModuleAction action(context, options.isForFpga, declarations, record.cacheable);
  if (!instance.ExecuteAction(action)) return nullptr;
  return action.takeModule();
}

} // namespace

std::unique_ptr<Module> compileOpenClC(const image::Request& request, StringRef name,
                                       const BuildOptions& options, LLVMContext& context, raw_ostream& log,
                                       image::Response& record) {
  if (sourceBytes(request) > image::limits::source.value()) {
    log << "error: the source exceeds " << image::limits::source.describe() << '\n';
    return nullptr;
  }
  fpga::Declarations declarations;
  std::string messages;
  raw_string_ostream clangLog(messages);
  clangLog.enable_colors(log.colors_enabled());
  std::unique_ptr<Module> module = runClang(request, name, options, context, clangLog, record, declarations);
  if (!module && options.isForFpga && declarations.needsPipes) {
    // Intel's compiler has pipes in every version of the language, and Clang only from this one.
    BuildOptions withPipes = options;
    withPipes.standard = "CL2.0";
    declarations = {};
    messages.clear();
    module = runClang(request, name, withPipes, context, clangLog, record, declarations);
  }
  nameNestingVariable(messages);
  log << messages;
  if (!module) return nullptr;
  fpga::markModule(*module, declarations);
  if (is_contained(options.clangArguments, "-cl-fp32-correctly-rounded-divide-sqrt"))
    module->addModuleFlag(Module::Max, exactRootsFlag, 1);
  keepInlineFunctions(*module);
  hideConstructors(*module);
  return module;
}

} // namespace weft::compiler
