#pragma once

#include <llvm/IR/DerivedTypes.h>

namespace weft::compiler {

/// A scalar has one.
inline unsigned componentCount(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

} // namespace weft::compiler
