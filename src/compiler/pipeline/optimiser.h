// Runs LLVM's own passes, named as `opt -passes` names them, and keeps the results of analyses.
#pragma once

#include "compiler/analysis/shape_analysis.h"

#include <llvm/IR/PassManager.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

/// A result lasts until `run` or `forget` names its function. The pipeline forgets what a pass does not
/// preserve, so a pass need only forget a function that it changes and then analyses again.
class Optimiser {
public:
  /// A GPU's pipeline numbers address spaces as its back end does; all others keep SPIR's.
  explicit Optimiser(llvm::TargetMachine& machine);
  ~Optimiser();

  void run(llvm::Function& function, llvm::StringRef passes);
  void run(llvm::Module& module, llvm::StringRef passes);

  llvm::FunctionAnalysisManager& analyses();
  /// Requires what `ShapeAnalysis` does.
  const ShapeAnalysis& shapes(llvm::Function& function, const Scope& scope);
  /// The scope in which a vector runs the routine that `call` names. Each routine has only a few, so the
  /// shapes of its parameters may say less than those of the arguments.
  Scope scopeOfCall(const llvm::CallInst& call, const ShapeAnalysis& caller);

  void forget(llvm::Function& function);
  void forgetAll();
  /// Another function may get the same address, so one that has been analysed is erased by this.
  void erase(llvm::Function& function);

private:
  struct Managers;
  std::unique_ptr<Managers> managers;
};

} // namespace weft::compiler
