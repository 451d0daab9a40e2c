#include "compiler/passes/check/keep_faults.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/loose_types.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/check/copies.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral ownVariableTag = "weft.own";

void foldConstants(Function& function) {
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    for (Instruction& instruction : *block)
      if (!instruction.mayReadOrWriteMemory())
        if (Value* simpler = simplifyInstruction(&instruction, function.getDataLayout()))
          instruction.replaceAllUsesWith(simpler);
}

void hideIfFaulty(Use& address, LocationSize length, Align alignment) {
  auto* access = cast<Instruction>(address.getUser());
  const DataLayout& layout = access->getDataLayout();
  APInt offset(64, 0);
  const Value* object = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  uint64_t size = 0;
  if (!isa<ConstantPointerNull>(object)) {
    if (!isa<AllocaInst, GlobalVariable>(object) || !length.hasValue() ||
        !getObjectSize(object, size, layout, nullptr))
      return;
    if (offset.ule(size) && length.getValue() <= size - offset.getZExtValue() &&
        isAligned(alignment, offset.getZExtValue()))
      return;
  }
  IRBuilder<> builder(access);
  CallInst* zero = builder.CreateCall(
      access->getModule()->getOrInsertFunction(primitive::hiddenZero, builder.getInt64Ty()));
  zero->setDoesNotAccessMemory();
  address = builder.CreatePtrAdd(address, zero);
}

void hideFaults(Function& function) {
  for (Instruction& access : instructions(function)) {
    if (isa<LoadInst, StoreInst>(access))
      hideIfFaulty(access.getOperandUse(isa<StoreInst>(access)), MemoryLocation::get(&access).Size,
                   getLoadStoreAlignment(&access));
    if (auto* bulk = dyn_cast<MemIntrinsic>(&access))
      for (unsigned operand = 0; operand <= unsigned{isa<MemTransferInst>(bulk)}; ++operand)
        hideIfFaulty(bulk->getArgOperandUse(operand), MemoryLocation::getForDest(bulk).Size, Align(1));
  }
}

bool isInStructure(const Value* address) {
  for (const auto* step = dyn_cast<GEPOperator>(address); step;
       step = dyn_cast<GEPOperator>(step->getPointerOperand()))
    if (step->getSourceElementType()->isStructTy()) return true;
  return false;
}

/// Where an array's address is cast, Clang gives the access only the alignment that it can prove.
void restoreAlignment(Instruction& access) {
  Value* object = getUnderlyingObject(getLoadStorePointerOperand(&access));
  auto* own = dyn_cast<AllocaInst>(object);
  auto* shared = dyn_cast<GlobalVariable>(object);
  Type* element = own ? own->getAllocatedType() : shared ? shared->getValueType() : nullptr;
  while (element && element->isArrayTy()) element = element->getArrayElementType();
  Align natural = access.getDataLayout().getABITypeAlign(getLoadStoreType(&access));
  // A structure may be packed.
  if (!element || element->isStructTy() || getLoadStoreAlignment(&access) >= natural ||
      isInStructure(getLoadStorePointerOperand(&access)))
    return;
  setLoadStoreAlignment(&access, natural);
  if (own) own->setAlignment(std::max(own->getAlign(), natural));
  if (shared) shared->setAlignment(std::max(shared->getAlign().valueOrOne(), natural));
}

} // namespace

void prepareForChecks(Module& module) {
  for (GlobalVariable& variable : module.globals())
    variable.setMetadata(ownVariableTag, MDNode::get(module.getContext(), {}));
  if (module.getModuleFlag(looseTypesFlag)) return;
  for (Function& function : module)
    for (Instruction& access : instructions(function))
      if (isa<LoadInst, StoreInst>(access)) restoreAlignment(access);
}

bool isOwnVariable(const GlobalVariable& variable) { return variable.hasMetadata(ownVariableTag); }

void simplifyKeepingFaults(Function& function, Optimiser& optimiser) {
  // This keeps loads under their conditions.
  function.addFnAttr(Attribute::SanitizeThread);
  optimiser.run(function, "lower-expect,mem2reg");
  markCopies(function);
  foldConstants(function);
  hideFaults(function);
  optimiser.run(function, "sroa<preserve-cfg>");
  foldConstants(function);
  hideFaults(function);
  optimiser.run(function, "early-cse,simplifycfg<no-speculate-blocks>");
  function.removeFnAttr(Attribute::SanitizeThread);
}

void revealFaults(Function& function) {
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    if (calleeName(call) != primitive::hiddenZero) continue;
    call.replaceAllUsesWith(ConstantInt::get(call.getType(), 0));
    call.eraseFromParent();
  }
}

} // namespace weft::compiler
