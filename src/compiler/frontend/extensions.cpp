#include "compiler/frontend/extensions.h"

#include "abi/features.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace weft::compiler {
namespace {

bool isOffered(const abi::Feature& feature, const BuildOptions& options) {
  return feature.isAmong(options.isForGpus   ? abi::partsOnGpus
                         : options.isForFpga ? abi::partsOnFpgas
                                             : abi::partsOnCpus);
}

std::vector<std::string_view> advertisedNames(const BuildOptions& options) {
  std::vector<std::string_view> names;
  for (const abi::Feature& extension :
       llvm::concat<const abi::Feature>(abi::extensions, abi::runtimeExtensions, abi::spirvExtensions))
    if (isOffered(extension, options)) names.push_back(extension.name);
  if (options.isForNvidia)
    for (const abi::Feature& extension : abi::nvidiaExtensions) names.push_back(extension.name);
  return names;
}

class PragmaWatcher : public PPCallbacks {
public:
  PragmaWatcher(DiagnosticsEngine& diagnostics, const BuildOptions& options)
      : diagnostics(diagnostics), names(advertisedNames(options)) {}

  void PragmaOpenCLExtension(SourceLocation namePlace, const IdentifierInfo* name, SourceLocation statePlace,
                             unsigned) override {
    if (!llvm::is_contained(names, std::string_view(name->getName()))) return;
    // The parser warns later, but at the place of the name.
    diagnostics.pushMappings(namePlace);
    for (unsigned id : {diag::warn_pragma_unknown_extension, diag::warn_pragma_unsupported_extension})
      diagnostics.setSeverity(id, diag::Severity::Ignored, namePlace);
    diagnostics.popMappings(statePlace);
  }

private:
  DiagnosticsEngine& diagnostics;
  std::vector<std::string_view> names;
};

} // namespace

std::vector<std::string> extensionArguments(const BuildOptions& options) {
  std::string supported = "-cl-ext=-all,+__cl_clang_bitfields,+cl_clang_storage_class_specifiers";
  for (const abi::Feature& feature : llvm::concat<const abi::Feature>(abi::extensions, abi::languageFeatures))
    if (isOffered(feature, options)) supported.append(",+").append(feature.name);
  std::vector<std::string> arguments = {supported};
  // Clang defines a macro only from the version that the extension was written against, if at all.
  for (std::string_view name : advertisedNames(options)) arguments.push_back("-D" + std::string(name));
  for (const abi::Feature& feature : abi::languageFeatures)
    if (llvm::any_of(ArrayRef<std::string_view>{"__opencl_c_ext_", "__opencl_c_integer_dot_",
                                                "__opencl_c_kernel_clock_"},
                     [&](std::string_view family) { return feature.name.starts_with(family); }))
      arguments.push_back("-D" + std::string(feature.name));
  if (llvm::is_contained({"CL2.0", "CLC++", "CLC++1.0"}, options.standard))
    arguments.emplace_back("-D__opencl_c_subgroups");
  arguments.emplace_back("-D__opencl_subgroup_builtins");
  return arguments;
}

void acceptExtensionPragmas(CompilerInstance& instance, const BuildOptions& options) {
  instance.getPreprocessor().addPPCallbacks(
      std::make_unique<PragmaWatcher>(instance.getDiagnostics(), options));
}

bool namesLaterExtension(CompilerInstance& instance) {
  const IdentifierTable& seen = instance.getPreprocessor().getIdentifierTable();
  return llvm::any_of(
      ArrayRef<StringRef>{"atomic_half", "atomic_float", "atomic_double", "get_enqueued_num_sub_groups"},
      [&](StringRef name) { return seen.find(name) != seen.end(); });
}

bool namesIntelFunction(CompilerInstance& instance) {
  return llvm::any_of(instance.getPreprocessor().getIdentifierTable(), [](const auto& entry) {
    StringRef name = entry.getKey();
    return (name.starts_with("intel_sub_group_") && !name.contains("_avc_")) ||
           name.starts_with("intel_convert_");
  });
}

} // namespace weft::compiler
