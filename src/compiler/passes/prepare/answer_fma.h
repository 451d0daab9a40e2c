#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Replaces `primitive::hasFma` by its answer.
llvm::Error answerFmaQuery(Lowering& lowering);

} // namespace weft::compiler
