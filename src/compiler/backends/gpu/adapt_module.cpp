#include "compiler/backends/gpu/adapt_module.h"

#include "compiler/analysis/routines.h"
#include "compiler/backends/gpu/gpu_pipeline.h"
#include "compiler/common/address_space.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/retype.h"
#include "compiler/passes/prepare/inline_calls.h"

using namespace llvm;

namespace weft::compiler {

Error renumberAddressSpaces(Lowering& lowering) {
  if (any_of(lowering.module.globals(), fpga::channelOf))
    return createStringError("a GPU has no channels; use the FPGA device");
  replaceTypes(lowering.module, [](Type* type) -> Type* {
    if (!type->isPointerTy()) return nullptr;
    unsigned space = type->getPointerAddressSpace();
    return PointerType::get(type->getContext(), space == ConstantSpace  ? GlobalSpace
                                                : space == GenericSpace ? 0
                                                                        : space);
  });
  return Error::success();
}

void setGpuAttributes(Function& function, Lowering& lowering) {
  for (auto kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::AlwaysInline, Attribute::Memory})
    function.removeFnAttr(kind);
  function.addFnAttr("target-cpu", lowering.machine.getTargetCPU());
  function.addFnAttr(Attribute::NoUnwind);
  if (isRoutine(function)) {
    function.addFnAttr(Attribute::NoInline);
  } else if (function.hasFnAttribute(Attribute::Cold) && function.getName().starts_with(gpuOverlay) &&
             !function.getSubprogram()) {
    function.addFnAttr(outOfLineTag);
    function.addFnAttr(Attribute::NoInline);
  } else {
    function.addFnAttr(Attribute::Convergent);
  }
}

void moveVariablesToStackSpace(Function& function, Lowering&) {
  unsigned space = function.getDataLayout().getAllocaAddrSpace();
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (isa<LifetimeIntrinsic>(instruction) && space != 0) instruction.eraseFromParent();
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* old = dyn_cast<AllocaInst>(&instruction);
    if (!old || old->getAddressSpace() == space) continue;
    IRBuilder<> builder(old);
    AllocaInst* variable = builder.CreateAlloca(old->getAllocatedType(), old->getArraySize());
    variable->setAlignment(old->getAlign());
    old->replaceAllUsesWith(builder.CreateAddrSpaceCast(variable, old->getType()));
    old->eraseFromParent();
  }
}

Error renameVariables(Lowering& lowering) {
  for (GlobalValue& value : lowering.module.global_values())
    if (value.hasLocalLinkage() && isa<GlobalVariable>(value) && value.getAddressSpace() != LocalSpace &&
        value.getName() != abi::variableTable)
      value.setName("variable." + value.getName().str());
  return Error::success();
}

} // namespace weft::compiler
