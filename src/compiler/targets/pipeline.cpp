#include "compiler/targets/pipeline.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace weft::compiler {

void answerFmaQuery(Module& module, bool hasFma) {
  if (Function* query = module.getFunction("__weft_has_fma"))
    for (User* call : query->users()) call->replaceAllUsesWith(ConstantInt::getBool(call->getType(), hasFma));
}

} // namespace weft::compiler
