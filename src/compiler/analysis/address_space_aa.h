// Alias analysis from OpenCL's address spaces.
#pragma once

#include "compiler/analysis/item_function.h"

#include <llvm/Analysis/AliasAnalysis.h>

namespace weft::compiler {

/// Named address spaces are disjoint, and nothing writes to constant memory.
class AddressSpaceAA : public llvm::AnalysisInfoMixin<AddressSpaceAA> {
public:
  struct Result : llvm::AAResultBase {
    Result() = default;

    static llvm::AliasResult alias(const llvm::MemoryLocation& first, const llvm::MemoryLocation& second,
                                   llvm::AAQueryInfo&, const llvm::Instruction*) {
      unsigned left = first.Ptr->getType()->getPointerAddressSpace();
      unsigned right = second.Ptr->getType()->getPointerAddressSpace();
      return left != right && left != GenericSpace && right != GenericSpace ? llvm::AliasResult::NoAlias
                                                                            : llvm::AliasResult::MayAlias;
    }

    static llvm::ModRefInfo getModRefInfoMask(const llvm::MemoryLocation& location, llvm::AAQueryInfo&,
                                              bool) {
      return location.Ptr->getType()->getPointerAddressSpace() == ConstantSpace ? llvm::ModRefInfo::NoModRef
                                                                                : llvm::ModRefInfo::ModRef;
    }

    static bool invalidate(llvm::Function&, const llvm::PreservedAnalyses&,
                           llvm::FunctionAnalysisManager::Invalidator&) {
      return false;
    }
  };

  static Result run(llvm::Function&, llvm::FunctionAnalysisManager&) { return Result(); }

  static inline llvm::AnalysisKey Key; // NOLINT(readability-identifier-naming): LLVM looks for this name.
};

} // namespace weft::compiler
