#include "compiler/passes/prepare/flatten_rows.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {

void flattenRows(Kernel& kernel, Lowering&) {
  if (kernel.order != ItemOrder::Flat) return;
  Function& function = *kernel.function;
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto narrow = [&](Value* value) {
    return builder.CreateTrunc(value, builder.getInt32Ty(), "", true, true);
  };
  Value* rest = narrow(paramOf(function, Param::Item));
  for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) {
    uint32_t known = kernel.hasUniformGroups ? kernel.localSize[dimension] : 0;
    auto sizeOr = [&](Param param) -> Value* {
      return known ? static_cast<Value*>(builder.getInt64(known)) : paramOf(function, param, dimension);
    };
    Value* size = narrow(sizeOr(Param::LocalSize));
    Value* local = builder.CreateZExt(builder.CreateURem(rest, size), builder.getInt64Ty());
    rest = builder.CreateUDiv(rest, size);
    Value* before =
        builder.CreateNUWMul(paramOf(function, Param::GroupId, dimension), sizeOr(Param::EnqueuedLocalSize));
    Value* origin = builder.CreateNUWAdd(paramOf(function, Param::GlobalOffset, dimension), before);
    paramOf(function, Param::LocalId, dimension)->replaceAllUsesWith(local);
    paramOf(function, Param::GlobalId, dimension)->replaceAllUsesWith(builder.CreateNUWAdd(origin, local));
  }
}

} // namespace weft::compiler
