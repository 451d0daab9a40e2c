#include "compiler/frontend/blocks.h"

#include "compiler/common/address_space.h"
#include "compiler/common/primitives.h"
#include "compiler/common/retype.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The operands that name each block.
MapVector<Function*, SmallVector<Use*>> findBlocks(Module& module) {
  MapVector<Function*, SmallVector<Use*>> blocks;
  for (Function& function : module) {
    if (!function.isDeclaration() || !primitive::takesBlock(function.getName())) continue;
    for (User* call : function.users())
      for (Use& operand : call->operands())
        if (auto* block = dyn_cast<Function>(operand->stripPointerCasts());
            block && !block->isDeclaration() && !block->arg_empty() &&
            block->getArg(0)->getType()->isPointerTy())
          blocks[block].push_back(&operand);
  }
  return blocks;
}

bool isEnqueueType(const Type* type) {
  return type->isTargetExtTy() &&
         is_contained({"spirv.Queue", "spirv.DeviceEvent"}, type->getTargetExtName());
}

/// A kernel that calls `block`, and takes its name.
Function& makeKernel(Function& block, bool hasUniformGroups) {
  IRBuilder<> builder(block.getContext());
  auto parameters = to_vector(block.getFunctionType()->params());
  parameters[0] = builder.getPtrTy(GlobalSpace);
  Function& kernel = *Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                                       GlobalValue::ExternalLinkage, "", block.getParent());
  kernel.takeName(&block);
  block.setName(kernel.getName() + ".body");
  kernel.setCallingConv(CallingConv::SPIR_KERNEL);
  kernel.setConvergent();
  kernel.addFnAttr(blockAttribute);
  kernel.addFnAttr("uniform-work-group-size", hasUniformGroups ? "true" : "false");
  kernel.addParamAttr(0, Attribute::NoAlias);
  builder.SetInsertPoint(BasicBlock::Create(block.getContext(), "", &kernel));
  auto arguments = to_vector_of<Value*>(make_pointer_range(kernel.args()));
  arguments[0] = builder.CreateAddrSpaceCast(arguments[0], block.getArg(0)->getType());
  CallInst* call = builder.CreateCall(&block, arguments);
  call->setCallingConv(CallingConv::SPIR_FUNC);
  builder.CreateRetVoid();
  return kernel;
}

} // namespace

void hideBlocks(Module& module) {
  for (const auto& [block, operands] : findBlocks(module)) {
    block->setLinkage(GlobalValue::InternalLinkage);
    block->setCallingConv(CallingConv::SPIR_FUNC);
  }
  if (any_of(module, [](const Function& function) {
        return any_of(function.getFunctionType()->subtypes(), isEnqueueType);
      }))
    replaceTypes(module, [](Type* type) -> Type* {
      return isEnqueueType(type) ? PointerType::get(type->getContext(), GlobalSpace) : nullptr;
    });
}

bool makeBlockKernels(Module& module) {
  auto blocks = findBlocks(module);
  if (blocks.empty()) return false;
  bool hasUniformGroups = none_of(module, [](const Function& function) {
    return function.getCallingConv() == CallingConv::SPIR_KERNEL &&
           function.getFnAttribute("uniform-work-group-size").getValueAsString() != "true";
  });
  for (auto& [block, operands] : blocks) {
    Constant* name = IRBuilder<>(module.getContext())
                         .CreateGlobalString(makeKernel(*block, hasUniformGroups).getName(), "block.name",
                                             ConstantSpace, &module);
    for (Use* operand : operands)
      operand->set(ConstantExpr::getPointerBitCastOrAddrSpaceCast(name, operand->get()->getType()));
  }
  // A literal holds its function's address, though every call names the function itself.
  for (Function& function : module)
    if (function.hasLocalLinkage() && function.getName().contains("_block_invoke"))
      function.replaceUsesWithIf(Constant::getNullValue(function.getType()),
                                 [](const Use& use) { return !isa<CallBase>(use.getUser()); });
  return true;
}

} // namespace weft::compiler
