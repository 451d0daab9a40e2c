#pragma once

#include "compiler/pipeline/optimiser.h"

namespace weft::compiler {

/// Brings an item function to the form that shape analysis needs.
/// Ensures: it is reducible, in loop-simplify and LCSSA form, and every block is reachable. No `unreachable`
/// remains, nor any hint that would be wrong or useless once work-items share a vector.
void normalise(llvm::Function& function, Optimiser& optimiser);

/// A normalised copy to analyse, for as long as this lives. The original keeps its form, and so its code.
class NormalCopy {
public:
  NormalCopy(llvm::Function& original, Optimiser& optimiser);
  NormalCopy(const NormalCopy&) = delete;
  ~NormalCopy() { optimiser.erase(*function); }

  llvm::Function* function;

private:
  Optimiser& optimiser;
};

/// A normalised copy in which short vectors are taken apart into their components.
llvm::Function* copyWithoutVectors(llvm::Function& original, Optimiser& optimiser);

/// Gives every loop a single way in.
void makeReducible(llvm::Function& function, Optimiser& optimiser);

} // namespace weft::compiler
