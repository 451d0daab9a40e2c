// A pipeline is a list of named passes.
#pragma once

#include "compiler/pipeline/lowering.h"

#include <variant>

namespace weft::compiler {

using PassOnModule = llvm::Error (*)(Lowering&);
/// Runs on each function that has a body, and needs no kernel.
using PassOnFunctions = void (*)(llvm::Function&, Lowering&);
using PassOnKernels = void (*)(Kernel&, Lowering&);
/// Runs on each kernel's function, and before that on the routines that no earlier kernel has reached.
struct OnItems {
  PassOnFunctions run;
};
/// An error is a fault in the user's program, in words for the build log.
using CheckOnKernels = llvm::Error (*)(Kernel&, Lowering&);

enum class When : uint8_t { Always, Optimising, Vectorising, Checking, Counting, Fibre };

/// A pass that only chooses or measures preserves all analyses. Any other preserves none.
enum class Preserves : uint8_t { Nothing, Everything };

struct NamedPass {
  llvm::StringLiteral name;
  std::variant<PassOnModule, PassOnFunctions, PassOnKernels, OnItems, CheckOnKernels> run;
  When when = When::Always;
  Preserves preserves = Preserves::Nothing;
  /// The stage to which it brings kernels. Later passes need that.
  std::optional<Stage> reaches = std::nullopt;
};

constexpr NamedPass analysis(NamedPass pass) {
  pass.preserves = Preserves::Everything;
  return pass;
}

constexpr NamedPass reaching(Stage stage, NamedPass pass) {
  pass.reaches = stage;
  return pass;
}

/// How a developer may steer a pipeline.
struct PassOptions {
  /// If set, only these run, in this order and whatever their conditions. Before each, so do those of the
  /// pipeline that bring kernels to the stage that it needs.
  std::optional<std::vector<std::string>> only;
  /// After these, or after `all`, the IR goes to standard error, in a form that `only` can go on from.
  std::vector<std::string> printAfter;
};

/// Fails for a name that no pass of the pipeline has.
llvm::Error checkPassNames(llvm::ArrayRef<NamedPass> pipeline, const PassOptions& options);

/// Fills in `lowering.kernels`, at the first stage.
void enterKernels(Lowering& lowering, llvm::ArrayRef<image::KernelInfo> kernels);

llvm::Error runPipeline(llvm::ArrayRef<NamedPass> pipeline, Lowering& lowering, const PassOptions& options);

} // namespace weft::compiler
