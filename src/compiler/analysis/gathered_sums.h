#pragma once

#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {

/// Whether a multiply-add has the form `sum += a * x[index[k]]`, as in a sparse matrix. The IR must be the
/// front end's, with each variable in memory, so that no fact of a variant changes the answer.
bool sumsGatheredProducts(const llvm::IntrinsicInst& multiplyAdd);

} // namespace weft::compiler
