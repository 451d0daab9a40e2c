#include "compiler/passes/prepare/answer_fma.h"

#include "compiler/common/primitives.h"

using namespace llvm;

namespace weft::compiler {

Error answerFmaQuery(Lowering& lowering) {
  if (Function* query = lowering.module.getFunction(primitive::hasFma))
    for (User* call : query->users())
      call->replaceAllUsesWith(ConstantInt::getBool(call->getType(), lowering.unit.hasFma));
  return Error::success();
}

} // namespace weft::compiler
