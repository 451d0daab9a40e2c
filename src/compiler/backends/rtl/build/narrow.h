#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace weft::compiler::rtl {

/// The bits of a scalar, or of a vector's element, in hardware. Pointers are narrower than in memory.
unsigned widthOf(const llvm::Type* type);

/// How many low bits of each integer matter: to its users, or for a counter by its range.
class Narrowing {
public:
  Narrowing(llvm::Function& kernel, const llvm::LoopInfo& loops, llvm::ScalarEvolution& evolution);

  unsigned bitsOf(const llvm::Value& value) const;

private:
  llvm::DenseMap<const llvm::Value*, unsigned> demanded;
};

} // namespace weft::compiler::rtl
