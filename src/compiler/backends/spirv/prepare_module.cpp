#include "compiler/backends/spirv/prepare_module.h"

#include "compiler/backends/spirv/declarations.h"
#include "compiler/backends/spirv/lower_builtins.h"
#include "compiler/backends/spirv/lower_integers.h"
#include "compiler/backends/spirv/lower_intrinsics.h"
#include "compiler/common/components.h"
#include "compiler/common/source_names.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

/// A longer initial value is written in parts, since one instruction must list all its elements.
constexpr unsigned longestArray = 1 << 15;

void makeInitialiser(Module& module) {
  GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (!list) return;
  LLVMContext& context = module.getContext();
  Function* kernel = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                      GlobalValue::ExternalLinkage, "__initialise_variables", module);
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  kernel->addFnAttr(initialiserAttribute);
  IRBuilder<> builder(BasicBlock::Create(context, "", kernel));
  // Each entry is a priority and a function.
  std::multimap<uint64_t, Function*> constructors;
  for (Constant* entry : map_range(list->getInitializer()->operand_values(), CastTo<Constant>))
    constructors.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(),
                         cast<Function>(entry->getAggregateElement(1U)));
  for (Function* constructor : make_second_range(constructors)) builder.CreateCall(constructor);
  builder.CreateRetVoid();
}

void simplifyLinkage(Module& module) {
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage()) variable.eraseFromParent();
  for (Function& function : module) {
    // Each module has its own copy of an inline function, which spares readers an extension.
    if (function.hasWeakODRLinkage() || function.hasLinkOnceODRLinkage())
      if (function.getCallingConv() != CallingConv::SPIR_KERNEL)
        function.setLinkage(GlobalValue::InternalLinkage);
    if (function.getName().starts_with(kernelBodyPrefix) && !function.isDeclaration()) {
      function.removeFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::AlwaysInline);
    }
    // A block holds the address of its code, but is always called by name.
    if (function.getName().contains("_block_invoke"))
      for (User* user : to_vector(function.users()))
        if (isa<ConstantExpr>(user)) user->replaceAllUsesWith(Constant::getNullValue(user->getType()));
  }
}

void dropUnused(Module& module) {
  ModuleAnalysisManager analyses;
  GlobalDCEPass().run(module, analyses);
}

/// The same bytes, with no array that is too long.
Constant* inParts(Constant* value) {
  Type* type = value->getType();
  if (!type->isAggregateType() || value->isNullValue() || isa<UndefValue>(value)) return value;
  const auto* numbers = dyn_cast<ConstantDataArray>(value);
  if (numbers && numbers->getNumElements() <= longestArray) return value;
  SmallVector<Constant*> elements;
  bool hasChanged = false;
  while (Constant* element = value->getAggregateElement(elements.size()))
    hasChanged |= elements.emplace_back(inParts(element)) != element;
  if (hasChanged)
    return ConstantStruct::getAnon(elements, type->isStructTy() && cast<StructType>(type)->isPacked());
  if (type->isStructTy() || elements.size() <= longestArray) return value;
  SmallVector<Constant*> parts;
  for (ArrayRef<Constant*> rest = elements; !rest.empty();) {
    ArrayRef<Constant*> part = rest.take_front(longestArray);
    parts.push_back(ConstantArray::get(ArrayType::get(type->getArrayElementType(), part.size()), part));
    rest = rest.drop_front(part.size());
  }
  return ConstantStruct::getAnon(parts);
}

void promoteVariables(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && isAllocaPromotable(variable))
      variables.push_back(variable);
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

/// Clang leaves some, such as `as_uchar4(1)`, in types that SPIR-V lacks.
void foldConstantExpressions(Module& module) {
  for (GlobalVariable& variable : module.globals())
    if (variable.hasInitializer())
      variable.setInitializer(ConstantFoldConstant(variable.getInitializer(), module.getDataLayout()));
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      for (Use& operand : instruction.operands())
        if (auto* computed = dyn_cast<ConstantExpr>(operand); computed && !computed->getType()->isPointerTy())
          operand = ConstantFoldConstant(computed, module.getDataLayout());
}

void expandConstantExpressions(Module& module) {
  SetVector<Constant*> expressions;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      for (Value* operand : instruction.operand_values())
        if (auto* computed = dyn_cast<ConstantExpr>(operand)) expressions.insert(computed);
  convertUsersOfConstantsToInstructions(expressions.getArrayRef(), nullptr, false, /*IncludeSelf=*/true);
}

/// What takes the place of an instruction that SPIR-V has only for other types; null if it may stay.
Value* restate(Instruction& instruction, IRBuilder<>& builder) {
  auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  auto address = [&](unsigned index) { return builder.CreatePtrToInt(operand(index), builder.getInt64Ty()); };
  Type* type = instruction.getType();
  if (auto* comparison = dyn_cast<ICmpInst>(&instruction); comparison && operand(0)->getType()->isPointerTy())
    return builder.CreateICmp(comparison->getPredicate(), address(0), address(1));
  if (isa<AddrSpaceCastInst>(instruction) && !spaceCastOpcode(operand(0)->getType(), type))
    return builder.CreateIntToPtr(address(0), type);
  if (isa<BitCastInst>(instruction) && operand(0)->getType() == type) return operand(0);
  if (auto* step = dyn_cast<GetElementPtrInst>(&instruction);
      step && (hasEmptyArray(step->getSourceElementType()) || !hasNativeWidth(step->getSourceElementType())))
    return builder.CreatePtrAdd(operand(0), emitGEPOffset(&builder, step->getDataLayout(), step));
  bool isWide = type->isIntegerTy() && type->getIntegerBitWidth() > 64;
  if (isa<SelectInst>(instruction) && (type->isVectorTy() || isWide) && !operand(0)->getType()->isVectorTy())
    instruction.setOperand(0, builder.CreateVectorSplat(isWide ? 2 : componentCount(type), operand(0)));
  if (isa<TruncInst>(instruction) && type->isIntOrIntVectorTy(1))
    return builder.CreateIsNotNull(builder.CreateAnd(operand(0), 1));
  if (!isa<ZExtInst, SExtInst, UIToFPInst, SIToFPInst>(instruction) ||
      !operand(0)->getType()->isIntOrIntVectorTy(1))
    return nullptr;
  Value* one = builder.CreateCast(cast<CastInst>(instruction).getOpcode(),
                                  ConstantInt::getTrue(operand(0)->getType()), type);
  return builder.CreateSelect(operand(0), one, Constant::getNullValue(type));
}

void restateInstructions(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    IRBuilder<> builder(&instruction);
    if (Value* other = restate(instruction, builder)) {
      instruction.replaceAllUsesWith(other);
      instruction.eraseFromParent();
    }
  }
}

/// A phi of SPIR-V names each block once, and readers do not restore the other edges.
void splitRepeatedEdges(Function& function) {
  for (BasicBlock* block : to_vector(make_pointer_range(function))) {
    SmallPtrSet<BasicBlock*, 8> seen;
    Instruction* end = block->getTerminator();
    for (unsigned index = 0; index < end->getNumSuccessors(); ++index)
      if (BasicBlock* next = end->getSuccessor(index);
          !seen.insert(next).second && isa<PHINode>(next->front()))
        SplitKnownCriticalEdge(end, index);
  }
}

void putVariablesFirst(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  BasicBlock::iterator first = entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction& instruction : make_early_inc_range(make_range(first, entry.end())))
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(first);
}

void dropDeadInstructions(Function& function) {
  SmallVector<WeakTrackingVH> all(make_pointer_range(instructions(function)));
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(all);
}

} // namespace

void prepareModule(Module& module, Binary& binary) {
  makeInitialiser(module);
  simplifyLinkage(module);
  auto isDefined = [](const Function& function) { return !function.isDeclaration(); };
  for (Function& function : make_filter_range(module, isDefined)) {
    removeUnreachableBlocks(function);
    promoteVariables(function);
  }
  dropUnused(module);
  foldConstantExpressions(module);
  lowerBuiltins(module, binary);
  for (Function& function : make_filter_range(module, isDefined)) lowerIntrinsics(function, binary);
  expandConstantExpressions(module);
  for (Function& function : make_filter_range(module, isDefined)) {
    lowerOddIntegers(function, binary);
    restateInstructions(function);
    dropDeadInstructions(function);
    splitRepeatedEdges(function);
    putVariablesFirst(function);
  }
  dropUnused(module);
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.hasInitializer()) continue;
    variable.setAlignment(module.getDataLayout().getPreferredAlign(&variable));
    variable.replaceInitializer(inParts(variable.getInitializer()));
  }
}

} // namespace weft::compiler::spirv
