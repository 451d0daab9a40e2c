#include "compiler/passes/check/copies.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/components.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/check/provenance.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Type-based alias information is what pieces inherit. With only one type, it claims nothing.
MDNode* copyTag(LLVMContext& context) {
  MDBuilder builder(context);
  MDNode* type = builder.createTBAAScalarTypeNode("copy", builder.createTBAARoot("weft.check"));
  return builder.createTBAAStructTagNode(type, type, 0);
}

Type* withoutArrays(Type* type) {
  while (type->isArrayTy()) type = type->getArrayElementType();
  return type;
}

} // namespace

bool isPartOfCopy(const Instruction& access) {
  const MDNode* tag = access.getMetadata(LLVMContext::MD_tbaa);
  return tag && tag == copyTag(access.getContext());
}

bool isProbe(const Instruction& instruction) { return calleeName(instruction).starts_with(primitive::probe); }

void markCopies(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    auto* copy = dyn_cast<MemTransferInst>(&instruction);
    if (!copy || isPartOfCopy(*copy)) continue;
    copy->setMetadata(LLVMContext::MD_tbaa, copyTag(function.getContext()));
    copy->setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
    IRBuilder<> builder(copy);
    Value* source = copy->getRawSource();
    FunctionCallee probe = function.getParent()->getOrInsertFunction(
        (primitive::probe + "." + Twine(copy->getSourceAddressSpace())).str(), builder.getVoidTy(),
        source->getType(), builder.getInt64Ty());
    builder.CreateCall(probe, {source, builder.CreateZExt(copy->getLength(), builder.getInt64Ty())})
        ->setOnlyAccessesInaccessibleMemory();
  }
  dropNeedlessProbes(function);
}

void dropNeedlessProbes(Function& function) {
  DenseSet<std::pair<const BasicBlock*, const DILocation*>> places;
  for (const Instruction& access : instructions(function))
    if (access.mayReadFromMemory() && isPartOfCopy(access))
      places.insert({access.getParent(), access.getDebugLoc()});
  for (Instruction& probe : make_early_inc_range(instructions(function)))
    if (isProbe(probe) &&
        (!mayBeLocal(probe.getOperand(0)) || !places.contains({probe.getParent(), probe.getDebugLoc()})))
      probe.eraseFromParent();
}

PaddedObjects::PaddedObjects(const Function& function) : layout(function.getDataLayout()) {
  auto note = [&](const Value* pointer, Type* type) {
    if (!mayHavePadding(type)) return;
    SmallVector<const Value*> roots = rootsOf(pointer);
    objects.insert_range(roots);
    if (withoutArrays(type)->isStructTy()) structures.insert_range(roots);
  };
  for (const GlobalVariable& variable : function.getParent()->globals())
    note(&variable, variable.getValueType());
  for (const Instruction& instruction : instructions(function)) {
    if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction))
      note(step, step->getSourceElementType());
    if (isa<StoreInst>(instruction))
      note(getLoadStorePointerOperand(&instruction), getLoadStoreType(&instruction));
  }
}

bool PaddedObjects::mayHavePadding(Type* type) {
  type = withoutArrays(type);
  auto* structure = dyn_cast<StructType>(type);
  if (!structure || !structure->isSized()) return componentCount(type) == 3;
  if (auto known = types.find(type); known != types.end()) return known->second;
  bool hasPadding = structure->hasName() && structure->getName().starts_with("union.");
  uint64_t bytes = 0;
  for (Type* member : structure->elements()) {
    // Clang spells some padding as members that are bytes.
    hasPadding |= mayHavePadding(member) || withoutArrays(member)->isIntegerTy(8);
    bytes += layout.getTypeAllocSize(member);
  }
  return types[type] = hasPadding || bytes != layout.getTypeAllocSize(type);
}

bool PaddedObjects::isCopiedBy(const LoadInst& load) const {
  auto isStored = [](const Use& use) { return isa<StoreInst>(use.getUser()) && use.getOperandNo() == 0; };
  return !objects.empty() && all_of(load.uses(), isStored) &&
         any_of(rootsOf(load.getPointerOperand()), [&](const Value* root) { return objects.contains(root); });
}

bool PaddedObjects::mayReadOnlyPadding(const LoadInst& load) const {
  const Value* address = load.getPointerOperand();
  const auto* step = dyn_cast<GetElementPtrInst>(address);
  if (isa<GlobalVariable, Argument>(address) || (step && step->getSourceElementType()->isAggregateType()))
    return false;
  return !load.getType()->isVectorTy() ||
         any_of(rootsOf(address), [&](const Value* root) { return structures.contains(root); });
}

} // namespace weft::compiler
