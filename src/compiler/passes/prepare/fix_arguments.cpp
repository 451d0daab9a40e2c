#include "compiler/passes/prepare/fix_arguments.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace weft::compiler {

Error fixArguments(Kernel& kernel, Lowering& lowering) {
  const image::Variant& variant = lowering.options.variant;
  auto refuse = [&](uint32_t index, const char* what) {
    return createStringError("argument " + Twine(index) + " of kernel '" + kernel.info.name + "' is not " +
                             what);
  };
  for (auto [index, value] : variant.integers) {
    Type* type = kernel.argument(index) ? kernel.argument(index)->getType() : nullptr;
    if (!type || !type->isIntegerTy() || !isUIntN(type->getIntegerBitWidth(), value))
      return refuse(index, "an integer that holds the variant's value");
    kernel.argument(index)->replaceAllUsesWith(ConstantInt::get(type, value));
  }
  for (auto [index, earlier] : variant.sameBuffers) {
    auto isGlobal = [&](uint64_t argument) {
      return kernel.info.arguments[argument].kind == image::ArgumentKind::Global;
    };
    if (!kernel.argument(index) || earlier >= index || !isGlobal(index) || !isGlobal(earlier))
      return refuse(index, "a global pointer that can equal an earlier one");
    kernel.argument(index)->replaceAllUsesWith(kernel.argument(earlier));
  }
  return Error::success();
}

} // namespace weft::compiler
