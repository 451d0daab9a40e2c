#include "compiler/backends/gpu/relax_calls.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {

void relaxCalls(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    StringRef rest = function.getName();
    size_t length = 0;
    if (!function.isDeclaration() || !function.getReturnType()->getScalarType()->isFloatTy() ||
        !rest.consume_front("_Z") || rest.consumeInteger(10, length) ||
        !is_contained({"sin", "cos", "sincos", "tan", "exp", "exp2", "exp10", "log", "log2", "pow", "powr",
                       "sqrt", "rsqrt"},
                      rest.take_front(length)))
      continue;
    constexpr StringLiteral prefix = "gpu_native_";
    std::string name = ("_Z" + Twine(prefix.size() + length) + prefix + rest).str();
    for (User* user : make_early_inc_range(function.users()))
      if (auto* call = dyn_cast<CallInst>(user); call && call->hasApproxFunc() && call->hasAllowReassoc())
        call->setCalledFunction(
            module.getOrInsertFunction(name, function.getFunctionType(), function.getAttributes()));
  }
}

} // namespace weft::compiler
