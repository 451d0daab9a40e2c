#pragma once

#include <llvm/Transforms/InstCombine/InstCombine.h>

namespace weft::compiler {

/// LLVM's InstCombine, in linear time on private arrays that are used in very many places. InstCombine walks
/// all of a variable's uses whenever it changes one of them, so it is not shown that those are variables.
class CombinePass : public llvm::PassInfoMixin<CombinePass> {
public:
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

private:
  llvm::InstCombinePass combiner;
};

} // namespace weft::compiler
