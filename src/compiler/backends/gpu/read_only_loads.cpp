#include "compiler/backends/gpu/read_only_loads.h"

#include "compiler/analysis/item_function.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {

void markReadOnlyLoads(Kernel& kernel, Lowering&) {

  Function& item = *kernel.function;
  SmallPtrSet<const Value*, 8> readOnly;
  for (unsigned parameter : kernel.restricted) readOnly.insert(item.getArg(parameter));
  for (const Instruction& write : instructions(item)) {
    if (!write.mayWriteToMemory()) continue;
    for (const Value* operand : write.operands()) {
      if (!operand->getType()->isPointerTy() || isa<Function>(operand) ||
          operand->getType()->getPointerAddressSpace() == LocalSpace)
        continue;
      SmallVector<const Value*> objects;
      getUnderlyingObjects(operand, objects, nullptr, 0);
      for (const Value* object : objects)
        isa<Argument, AllocaInst, GlobalVariable>(object) ? void(readOnly.erase(object)) : readOnly.clear();
    }
  }
  for (auto [index, argument] : enumerate(kernel.info.arguments))
    if (argument.kind == image::ArgumentKind::Constant)
      readOnly.insert(paramOf(item, Param::FirstArgument, index));
  for (Instruction& access : instructions(item))
    if (auto* load = dyn_cast<LoadInst>(&access);
        load && load->isSimple() && load->getPointerAddressSpace() == GlobalSpace &&
        readOnly.contains(getUnderlyingObject(load->getPointerOperand(), 0)))
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(item.getContext(), {}));
}

} // namespace weft::compiler
