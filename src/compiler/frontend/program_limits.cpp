#include "compiler/frontend/program_limits.h"

#include "base/limits.h"
#include "compiler/common/source_names.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// One thread runs a whole group, and holds the private memory of as many work-items as need it at once.
constexpr uint64_t privateLimitsPerGroup = 256;

/// Saturates, where the data layout, which counts in bits, would wrap.
class TypeSizes {
public:
  explicit TypeSizes(const DataLayout& layout) : layout(layout) {}

  uint64_t of(Type* type) {
    if (type->isArrayTy())
      return SaturatingMultiply(type->getArrayNumElements(), of(type->getArrayElementType()));
    if (auto known = sizes.find(type); known != sizes.end()) return known->second;
    uint64_t parts = 0;
    if (type->isStructTy())
      for (Type* field : type->subtypes()) parts = SaturatingAdd(parts, of(field));
    return sizes[type] = std::max<uint64_t>(parts, type->isSized() ? layout.getTypeAllocSize(type) : 0);
  }

private:
  const DataLayout& layout;
  DenseMap<const Type*, uint64_t> sizes;
};

Error checkVariables(const Module& module, TypeSizes& sizes) {
  uint64_t total = 0;
  for (const GlobalVariable& variable : module.globals()) {
    total = SaturatingAdd(total, sizes.of(variable.getValueType()));
    if (total > limits::variables.value())
      return createStringError("with '" + sourceNameOf(variable) +
                               "', the program's constant, global and local variables exceed " +
                               limits::variables.describe());
  }
  return Error::success();
}

/// The optimiser's arithmetic on offsets is safe only for sizes that could exist.
Error checkPrivateVariables(const Function& function, uint64_t most, TypeSizes& sizes) {
  for (const Instruction& instruction : instructions(function))
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      if (sizes.of(variable->getAllocatedType()) > most)
        return createStringError("a private variable of '" + sourceNameOf(function) + "' exceeds " +
                                 limits::privateMemory.describe());
  return Error::success();
}

} // namespace

Error checkVariableSizes(const Module& module) {
  TypeSizes typeSizes(module.getDataLayout());
  if (Error error = checkVariables(module, typeSizes)) return error;
  uint64_t mostPrivate = limits::privateMemory.value();
  for (const Function& function : module)
    if (Error error = checkPrivateVariables(function, mostPrivate, typeSizes)) return error;
  return Error::success();
}

Error checkPrivateMemory(ArrayRef<image::KernelCode> kernels) {
  uint64_t most = limits::privateMemory.value();
  for (const image::KernelCode& kernel : kernels) {
    if (kernel.privateBytes > most)
      return createStringError("kernel '" + kernel.name + "' has " + Twine(kernel.privateBytes) +
                               " bytes of private memory for each work-item, which exceeds " +
                               limits::privateMemory.describe());
    if (kernel.cpu.workspaceBytes > privateLimitsPerGroup * most)
      return createStringError("kernel '" + kernel.name + "' has " + Twine(kernel.cpu.workspaceBytes) +
                               " bytes of private memory for each work-group, which exceeds " +
                               Twine(privateLimitsPerGroup) + " times " + limits::privateMemory.describe());
  }
  return Error::success();
}

} // namespace weft::compiler
