#include "compiler/frontend/run_clang.h"

#include "compiler/frontend/diagnose.h"
#include "compiler/frontend/extensions.h"
#include "compiler/frontend/fpga/attributes.h"
#include "compiler/frontend/fpga/tokens.h"
#include "compiler/frontend/null_queues.h"
#include "compiler/frontend/recording_file_system.h"
#include "compiler/frontend/source_limits.h"
#include "compiler/frontend/watched_instance.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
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
    "#endif\n"
    // Clang crashes on this one.
    "#if defined(CLK_NULL_EVENT) && defined(__opencl_c_device_enqueue)\n"
    "clk_event_t __attribute__((overloadable)) __null_event(void);\n"
    "#undef CLK_NULL_EVENT\n"
    "#define CLK_NULL_EVENT __null_event()\n"
    "#endif\n"
    // As with double, these need no pragma.
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#pragma OPENCL EXTENSION __cl_clang_bitfields : enable\n"
    "#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable\n"
    "#ifdef __WEFT_CLAIMED_VERSION__\n"
    "#undef __OPENCL_C_VERSION__\n"
    "#define __OPENCL_C_VERSION__ __WEFT_CLAIMED_VERSION__\n"
    "#endif\n";

constexpr const char* intelFunctionsPath = "/<weft>/intel-functions.h";
constexpr const char* intelFunctions =
#include "intel_functions.cl.inc"
    ;

constexpr const char* fpgaPreludePath = "/<weft>/fpga-dialect.h";
constexpr const char* fpgaPrelude =
#include "prelude.cl.inc"
    ;

/// Errors that were warnings in the Clang or GCC that much code was written for.
constexpr unsigned formerWarnings[] = {
    clang::diag::ext_typecheck_convert_incompatible_pointer,
    clang::diag::ext_typecheck_convert_incompatible_function_pointer,
    clang::diag::ext_typecheck_convert_int_pointer,
    clang::diag::ext_typecheck_convert_pointer_int,
    clang::diag::ext_missing_type_specifier,
    clang::diag::ext_param_not_declared,
    clang::diag::ext_return_has_expr,
    clang::diag::ext_return_missing_expr,
    clang::diag::warn_return_missing_expr,
    clang::diag::warn_consecutive_comparison,
    clang::diag::warn_comparison_in_fold_expression,
    clang::diag::ext_register_storage_class,
    clang::diag::ext_constexpr_function_never_constant_expr,
    clang::diag::ext_template_spec_extra_headers,
    clang::diag::missing_template_arg_list_after_template_kw,
};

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

/// Prints diagnostics, and notes the errors.
class FaultRecorder : public clang::TextDiagnosticPrinter {
public:
  FaultRecorder(raw_ostream& log, clang::DiagnosticOptions& options, Parse& parse)
      : TextDiagnosticPrinter(log, options), parse(parse) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    if (level < clang::DiagnosticsEngine::Error ||
        diagnostic.getDiags()->getDiagnosticIDs()->isWarningOrExtension(diagnostic.getID()))
      return;
    parse.faults.push_back({diagnostic.getID(), diagnostic.getLocation()});
    if (!parse.firstFault.empty() || diagnostic.getLocation().isInvalid()) return;
    clang::PresumedLoc where = diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
    SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    if (where.isValid())
      parse.firstFault = formatv("{0}:{1}: {2}", where.getFilename(), where.getLine(), message);
  }

private:
  Parse& parse;
};

/// Whether a typedef or a packed structure that is in use lowers a type's alignment.
bool hasLooseTypes(const clang::ASTContext& tree) {
  // A copy, since asking for an alignment may add types.
  return any_of(to_vector(tree.getTypes()), [&](const clang::Type* type) {
    if (type->isDependentType() || type->isIncompleteType()) return false;
    if (const auto* name = dyn_cast<clang::TypedefType>(type))
      return name->getDecl()->hasAttr<clang::AlignedAttr>() &&
             tree.getTypeAlign(type) < tree.getTypeAlign(name->desugar());
    return isa<clang::RecordType>(type) &&
           any_of(type->getAsRecordDecl()->fields(), [&](const clang::FieldDecl* field) {
             return tree.getDeclAlign(field) < tree.getTypeAlignInChars(field->getType());
           });
  });
}

class EmitModuleAction : public clang::EmitLLVMOnlyAction {
public:
  EmitModuleAction(WatchedInstance& instance, LLVMContext& context, Dialect& dialect, Parse& parse,
                   bool& cacheable)
      : EmitLLVMOnlyAction(&context), dialect(dialect), parse(parse), cacheable(cacheable),
        repairer(instance, dialect.repairs) {
    instance.watcher = [this](clang::Token& token) {
      noteLibraryCall(token);
      repairer.see(token);
    };
  }

protected:
  bool BeginSourceFileAction(clang::CompilerInstance& instance) override {
    instance.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(cacheable));
    acceptExtensionPragmas(instance, dialect.options);
    if (dialect.hasBlocks) instance.getLangOpts().Blocks = true;
    fpga::watchTokens(instance, dialect.options.isForFpga, parse.declarations);
    return EmitLLVMOnlyAction::BeginSourceFileAction(instance);
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        StringRef file) override {
    std::unique_ptr<clang::ASTConsumer> generator = EmitLLVMOnlyAction::CreateASTConsumer(instance, file);
    if (!generator) return nullptr;
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(makeSilentErrorReporter(instance));
    consumers.push_back(makeNullQueueMender());
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    fpga::AttributeReader attributes(dialect.options.isForFpga, parse.declarations);
    EmitLLVMOnlyAction::ExecuteAction();
    attributes.finish();
    clang::CompilerInstance& instance = getCompilerInstance();
    parse.hasLooseTypes = parse.faults.empty() && hasLooseTypes(instance.getASTContext());
    if (!parse.faults.empty()) {
      repairer.learn(parse.faults);
      parse.namesLaterExtension = namesLaterExtension(instance);
      parse.namesIntelFunction = namesIntelFunction(instance);
    } else if (clang::DiagnosticsEngine& diagnostics = instance.getDiagnostics();
               !dialect.warning.empty() && !diagnostics.getIgnoreAllWarnings()) {
      // Clang applies no option to a diagnostic that is not its own.
      diagnose(diagnostics, {}, dialect.warning,
               diagnostics.getWarningsAsErrors() ? clang::DiagnosticsEngine::Error
                                                 : clang::DiagnosticsEngine::Warning);
      parse.faults.clear();
    }
  }

private:
  void noteLibraryCall(const clang::Token& token) {
    if (!token.is(clang::tok::identifier) || !token.getIdentifierInfo()->getBuiltinID()) return;
    StringRef name = token.getIdentifierInfo()->getName();
    if (name.consume_front("__builtin_")) parse.libraryCalls.insert(name.str());
  }

  Dialect& dialect;
  Parse& parse;
  bool& cacheable;
  Repairer repairer;
};

/// Where debuggers look for files with relative names. Without `-g` an image does not depend on its folder.
std::string debugDirectory(const image::Request& request, const BuildOptions& options) {
  std::string directory = options.debugDirectory;
  if (directory.empty() && options.debugInfo) directory = request.workingDirectory;
  if (directory.empty()) return ".";
  // Clang cuts from a file's name what it shares with this path, but reports need names as they were given.
  return directory.starts_with('/') ? "/." + directory : directory;
}

std::vector<std::string> clangArguments(const image::Request& request, const Dialect& dialect) {
  const BuildOptions& options = dialect.options;
  bool isCpp = StringRef(options.standard).starts_with("CLC++");
  // clang-format off
  std::vector<std::string> arguments = {
      "-triple", "spir64-unknown-unknown",
      "-x", isCpp ? "clcpp" : "cl", "-cl-std=" + options.standard,
      "-nostdsysteminc", "-nobuiltininc", "-fdeclare-opencl-builtins", "-include", baseHeaderPath,
      "-include", fpgaPreludePath,
      "-idirafter", "/<weft>", "-DCL_VERSION_3_1=310",
      "-D__OPENCL_VERSION__=" + std::to_string(300 + 10 * request.openClMinor),
      // IR that is meant to be optimised, but by the target's pipeline.
      "-O2", "-disable-llvm-passes", "-disable-llvm-verifier",
      // Real kernels read memory through pointers of other types.
      "-relaxed-aliasing",
      "-cl-kernel-arg-info",
      "-debug-info-kind=line-tables-only", "-dwarf-version=5",
      "-fdebug-compilation-dir=" + debugDirectory(request, options),
      // Names are repaired one fault at a time, so a further parse must find them all.
      "-ferror-limit", dialect.repairs.ownNames.empty() ? "50" : "0"};
  // clang-format on
  // Under C99's rule a bare `inline` function has no definition to call.
  if (!isCpp) arguments.emplace_back("-fgnu89-inline");
  if (isCpp) arguments.emplace_back("-fc++-static-destructors=none");
  append_range(arguments, extensionArguments(options));
  if (dialect.hasIntelFunctions)
    append_range(arguments, ArrayRef<std::string>{"-include", intelFunctionsPath});
  if (dialect.claimedVersion)
    arguments.push_back("-D__WEFT_CLAIMED_VERSION__=" + std::to_string(dialect.claimedVersion));
  // Embedded headers lie over the working directory, and come before the user's directories.
  if (!request.headers.empty()) arguments.emplace_back("-I.");
  if (options.isForFpga) arguments.emplace_back("-D__WEFT_FPGA__");
  append_range(arguments, nestingArguments());
  append_range(arguments, options.clangArguments);
  return arguments;
}

IntrusiveRefCntPtr<vfs::FileSystem> makeFileSystem(const image::Request& request, StringRef name,
                                                   bool isForFpga, image::Response& record) {
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      makeIntrusiveRefCnt<RecordingFileSystem>(request.workingDirectory, sourceBytes(request), record));
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);
  memory->addFile(baseHeaderPath, 0, MemoryBuffer::getMemBuffer(baseHeader));
  // Its functions are declared as they are needed.
  memory->addFile("/<weft>/opencl-c.h", 0, MemoryBuffer::getMemBuffer(""));
  memory->addFile(intelFunctionsPath, 0, MemoryBuffer::getMemBuffer(intelFunctions));
  memory->addFile(fpgaPreludePath, 0, MemoryBuffer::getMemBuffer(fpgaPrelude));
  if (isForFpga)
    memory->addFile("/<weft>/ihc_apint.h", 0, MemoryBuffer::getMemBufferCopy(sizedIntegersHeader()));
  // On a last line that has no end, Clang takes quadratic time to find columns.
  memory->addFile(name, 0,
                  request.source.ends_with('\n') ? MemoryBuffer::getMemBuffer(request.source)
                                                 : MemoryBuffer::getMemBufferCopy(request.source + '\n'));
  // Of two headers with one name the first stays, as the specification asks.
  for (const image::Header& header : request.headers)
    if (!header.name.empty()) memory->addFile(header.name, 0, MemoryBuffer::getMemBuffer(header.source));
  return files;
}

/// Sets the warnings' defaults, and then applies the options, so that `-w` and `-Werror` hold for them all.
void createDiagnostics(clang::CompilerInstance& instance, clang::DiagnosticConsumer& printer) {
  auto diagnostics = makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
      clang::DiagnosticIDs::create(), instance.getDiagnosticOpts(), &printer, /*ShouldOwnClient=*/false);
  for (unsigned id : formerWarnings) {
    // Clang does not make a warning of an error in one step.
    diagnostics->setSeverity(id, clang::diag::Severity::Ignored, {});
    diagnostics->setSeverity(id, clang::diag::Severity::Warning, {});
  }
  clang::ProcessWarningOptions(*diagnostics, instance.getDiagnosticOpts(), instance.getVirtualFileSystem());
  instance.setDiagnostics(diagnostics);
}

} // namespace

uint64_t sourceBytes(const image::Request& request) {
  uint64_t bytes = request.source.size();
  for (const image::Header& header : request.headers) bytes += header.source.size();
  return bytes;
}

ClangRunner::ClangRunner(const image::Request& request, StringRef name, bool isForFpga, bool hasColours,
                         LLVMContext& context, image::Response& record)
    : request(request), name(name), hasColours(hasColours), context(context), record(record),
      files(makeFileSystem(request, name, isForFpga, record)) {}

Parse ClangRunner::run(Dialect& dialect) {
  std::vector<std::string> arguments = clangArguments(request, dialect);
  std::vector<const char*> argumentPointers;
  argumentPointers.reserve(arguments.size());
  for (const std::string& argument : arguments) argumentPointers.push_back(argument.c_str());

  Parse parse;
  raw_string_ostream log(parse.log);
  log.enable_colors(hasColours);
  clang::DiagnosticOptions printerOptions;
  printerOptions.ShowColors = hasColours;
  printerOptions.ShowPresumedLoc = true;
  FaultRecorder printer(log, printerOptions, parse);
  clang::DiagnosticsEngine argumentDiagnostics(clang::DiagnosticIDs::create(), printerOptions, &printer,
                                               /*ShouldOwnClient=*/false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, argumentPointers, argumentDiagnostics))
    return parse;
  invocation->getCodeGenOpts().MainFileName = sys::path::filename(name);
  auto& inputs = invocation->getFrontendOpts().Inputs;
  inputs = {clang::FrontendInputFile(name, inputs.front().getKind())};

  WatchedInstance instance(std::move(invocation));
  instance.setVirtualFileSystem(files);
  createDiagnostics(instance, printer);
  instance.setVerboseOutputStream(nulls());

  EmitModuleAction action(instance, context, dialect, parse, record.cacheable);
  if (instance.ExecuteAction(action)) parse.module = action.takeModule();
  nameNestingVariable(parse.log);
  return parse;
}

} // namespace weft::compiler
