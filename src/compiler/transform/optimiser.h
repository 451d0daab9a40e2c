// Runs LLVM's own passes, named as `opt -passes` names them.
#pragma once

#include <llvm/IR/PassManager.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

namespace weft::compiler {

class Optimiser {
public:
  /// A GPU's pipeline numbers address spaces as its back end does; all others keep SPIR's.
  explicit Optimiser(llvm::TargetMachine& machine);
  ~Optimiser();

  void run(llvm::Function& function, llvm::StringRef passes);
  void run(llvm::Module& module, llvm::StringRef passes);

  /// Starts empty, and holds results only until the next call to this object.
  llvm::FunctionAnalysisManager& analyses();

private:
  struct Managers;
  std::unique_ptr<Managers> managers;
};

} // namespace weft::compiler
