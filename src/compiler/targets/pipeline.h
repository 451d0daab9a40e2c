// What the pipelines of all targets share.
#pragma once

#include "image/image.h"

#include <llvm/IR/Module.h>

namespace weft::compiler {

struct CodeOptions {
  /// The number of work-items in a vector: 0 lets the compiler choose, and 1 keeps all code scalar.
  unsigned width = 0;
  bool optimise = true;
  image::Variant variant;
};

/// The passes that tidy each function once its calls are inlined.
constexpr llvm::StringLiteral afterInlining = "lower-expect,sroa<modify-cfg>,early-cse,simplifycfg";

/// Replaces the primitive `__weft_has_fma`.
void answerFmaQuery(llvm::Module& module, bool hasFma);

/// Whether passes whose time grows faster than the code should leave an entry point alone.
inline bool isHuge(const llvm::Function& entry) { return entry.getInstructionCount() > 8000; }

} // namespace weft::compiler
