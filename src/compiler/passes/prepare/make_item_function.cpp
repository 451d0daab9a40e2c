#include "compiler/passes/prepare/make_item_function.h"

#include "abi/cpu.h"
#include "compiler/analysis/item_function.h"
#include "compiler/analysis/routines.h"
#include "compiler/common/primitives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace weft::compiler {
namespace {

struct Query {
  Param param;
  StringRef name;
  bool isSize;
  bool isLocal;
};

constexpr std::array<Query, 8> queries{{
    {Param::LocalId, primitive::localId, false, true},
    {Param::GlobalId, primitive::globalId, false, false},
    {Param::GroupId, primitive::groupId, false, false},
    {Param::GlobalOffset, primitive::globalOffset, false, false},
    {Param::GlobalSize, primitive::globalSize, true, false},
    {Param::LocalSize, primitive::localSize, true, true},
    {Param::EnqueuedLocalSize, primitive::enqueuedLocalSize, true, true},
    {Param::GroupCount, primitive::groupCount, true, false},
}};

SetVector<GlobalVariable*> localVariablesOf(Function& kernel) {
  SmallVector<Constant*> all;
  for (GlobalVariable& variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == LocalSpace) all.push_back(&variable);
  convertUsersOfConstantsToInstructions(all, &kernel);
  SetVector<GlobalVariable*> used;
  for (Instruction& instruction : instructions(kernel))
    for (Value* operand : instruction.operands())
      if (auto* variable = dyn_cast<GlobalVariable>(operand);
          variable && variable->getAddressSpace() == LocalSpace)
        used.insert(variable);
  return used;
}

uint64_t idLimitOf(const image::Variant& variant) {
  return variant.wideIds ? ~uint64_t{0} : abi::narrowIdLimit;
}

void describeIds(const Kernel& kernel, bool hasNoOffset) {
  Function& function = *kernel.function;
  auto describe = [&](Argument* parameter, const Twine& name, uint64_t least, uint64_t limit) {
    parameter->setName(name);
    parameter->addAttr(Attribute::NoUndef);
    ConstantRange range = ConstantRange::getNonEmpty(APInt(64, least), APInt(64, limit));
    if (!range.isFullSet())
      parameter->addAttr(Attribute::get(function.getContext(), Attribute::Range, range));
  };
  for (const Query& query : queries) {
    for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) {
      uint64_t localLimit = kernel.localSize[dimension] ? kernel.localSize[dimension] : abi::maxWorkGroupSize;
      uint64_t limit = query.isLocal ? localLimit : kernel.idLimit;
      if (uint64_t size = kernel.globalSize[dimension]; size && query.param != Param::GlobalOffset &&
                                                        (query.param != Param::GlobalId || hasNoOffset) &&
                                                        query.param != Param::EnqueuedLocalSize)
        limit = std::min(limit, size);
      describe(paramOf(function, query.param, dimension),
               query.name.substr(primitive::prefix.size()) + Twine(dimension), query.isSize,
               limit + query.isSize);
    }
  }
  describe(paramOf(function, Param::WorkDim), "work_dim", 1, dimensionCount + 1);
  describe(paramOf(function, Param::Item), "item", 0, abi::maxWorkGroupSize);
  describe(paramOf(function, Param::Lane), "lane", 0, maxLanes);
  describe(paramOf(function, Param::LaneCount), "lanes", 1, maxLanes + 1);
}

/// What is known at build time.
std::optional<uint64_t> knownAnswer(const Kernel& kernel, bool hasNoOffset, Param param, unsigned dimension) {
  uint64_t local = kernel.localSize[dimension];
  uint64_t global = kernel.globalSize[dimension];
  auto when = [](bool isKnown, uint64_t value) { return isKnown ? std::optional(value) : std::nullopt; };
  switch (param) {
  case Param::EnqueuedLocalSize: return when(local != 0, local);
  case Param::LocalId: return when(local == 1 || global == 1, 0);
  case Param::GroupId: return when(global != 0 && global <= std::max<uint64_t>(local, 1), 0);
  case Param::GlobalId: return when(global == 1 && hasNoOffset, 0);
  case Param::GlobalOffset: return when(hasNoOffset, 0);
  case Param::GlobalSize: return when(global != 0, global);
  case Param::GroupCount: return local && global ? std::optional(divideCeil(global, local)) : std::nullopt;
  default: return std::nullopt;
  }
}

Value* answerFor(const Kernel& kernel, bool hasNoOffset, Param param, unsigned dimension) {
  if (param == Param::LocalSize && kernel.hasUniformGroups) param = Param::EnqueuedLocalSize;
  Argument* parameter = paramOf(*kernel.function, param, dimension);
  std::optional<uint64_t> known = knownAnswer(kernel, hasNoOffset, param, dimension);
  return known ? ConstantInt::get(parameter->getType(), *known) : static_cast<Value*>(parameter);
}

void lowerQueries(const Kernel& kernel, bool hasNoOffset) {
  Function& function = *kernel.function;
  auto answer = [&](Param param, unsigned dimension) {
    return answerFor(kernel, hasNoOffset, param, dimension);
  };
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (Function* routine = calledRoutine(instruction)) {
      for (unsigned index = 0; index < indexOf(Param::FirstArgument); ++index) {
        unsigned dimension = index < indexOf(Param::WorkDim) ? index % dimensionCount : 0;
        if (!routine->getArg(index)->use_empty())
          instruction.setOperand(index, answer(static_cast<Param>(index - dimension), dimension));
      }
    }
    auto* call = dyn_cast<CallInst>(&instruction);
    StringRef name = calleeName(instruction);
    if (!name.starts_with(primitive::prefix)) continue;
    IRBuilder<> builder(call);
    Value* result = nullptr;
    if (const auto* query = find_if(queries, [&](const Query& known) { return known.name == name; });
        query != queries.end()) {
      result = builder.getInt64(query->isSize);
      for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) {
        Value* isAsked = builder.CreateICmpEQ(call->getArgOperand(0), builder.getInt32(dimension));
        if (isAsked != builder.getFalse())
          result = builder.CreateSelect(isAsked, answer(query->param, dimension), result);
      }
    } else if (name == primitive::host) {
      result = builder.CreatePointerBitCastOrAddrSpaceCast(paramOf(function, Param::Host), call->getType());
    } else if (name == primitive::workDim) {
      result = builder.CreateTrunc(paramOf(function, Param::WorkDim), call->getType());
    } else {
      continue;
    }
    call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
}

void moveArguments(Function& source, Kernel& kernel, bool areDistinct) {
  Function& function = *kernel.function;
  IRBuilder<> builder(&*function.getEntryBlock().begin());
  const DataLayout& layout = function.getDataLayout();
  for (Argument& argument : source.args()) {
    Argument* parameter = paramOf(function, Param::FirstArgument, argument.getArgNo());
    parameter->takeName(&argument);
    parameter->addAttr(Attribute::NoUndef);
    Value* replacement = parameter;
    if (Type* type = argument.getParamByValType()) {
      // Each work-item may change its own copy. Where none does, the copy is optimised away.
      Align alignment = argument.getParamAlign().valueOrOne();
      AttrBuilder attributes(function.getContext());
      attributes.addAttribute(Attribute::NoAlias)
          .addAttribute(Attribute::ReadOnly)
          .addAlignmentAttr(alignment);
      parameter->addAttrs(attributes.addDereferenceableAttr(layout.getTypeAllocSize(type)));
      AllocaInst* copy = builder.CreateAlloca(type);
      copy->setAlignment(alignment);
      builder.CreateMemCpy(copy, alignment, parameter, alignment, layout.getTypeAllocSize(type));
      replacement = builder.CreateAddrSpaceCast(copy, argument.getType());
    } else if (argument.getType()->isPointerTy() &&
               (areDistinct || argument.hasNoAliasAttr() ||
                argument.getType()->getPointerAddressSpace() == LocalSpace)) {
      kernel.restricted.push_back(parameter->getArgNo());
    }
    argument.replaceAllUsesWith(replacement);
  }
}

void moveLocalVariables(ArrayRef<GlobalVariable*> locals, Kernel& kernel) {
  Function& function = *kernel.function;
  for (auto [variable, parameter] :
       zip(locals, drop_begin(function.args(), function.arg_size() - locals.size()))) {
    Align alignment = std::max(variable->getAlign().valueOrOne(), Align(64));
    uint64_t size = function.getDataLayout().getTypeAllocSize(variable->getValueType());
    kernel.localOffsets.push_back(alignTo(kernel.code.localBytes, alignment));
    kernel.code.localBytes = kernel.localOffsets.back() + size;
    parameter.setName(variable->getName());
    parameter.addAttr(
        Attribute::getWithAlignment(function.getContext(), std::min(alignment, Align(abi::maxAlignment))));
    if (size) parameter.addAttr(Attribute::getWithDereferenceableOrNullBytes(function.getContext(), size));
    kernel.restricted.push_back(parameter.getArgNo());
    variable->replaceUsesWithIf(&parameter, [&](Use& use) {
      auto* user = dyn_cast<Instruction>(use.getUser());
      return user && user->getFunction() == &function;
    });
  }
}

void makeItemFunctionFor(const image::Variant& variant, Kernel& kernel, Lowering& lowering) {
  Function& source = *kernel.function;
  SetVector<GlobalVariable*> locals = localVariablesOf(source);
  kernel.function = declareItemFunction(source, locals.size());
  kernel.subprogram = source.getSubprogram();
  kernel.localSize = variant.localSize[0] ? variant.localSize : kernel.info.requiredLocalSize;
  kernel.globalSize = variant.globalSize;
  kernel.hasUniformGroups =
      variant.localSize[0] || source.getFnAttribute("uniform-work-group-size").getValueAsString() == "true";
  kernel.idLimit = idLimitOf(variant);
  if (const MDNode* hint = source.getMetadata("vec_type_hint"))
    kernel.hintedVectorBits = cast<ValueAsMetadata>(hint->getOperand(0))->getType()->getPrimitiveSizeInBits();
  Function& function = *kernel.function;
  function.splice(function.begin(), &source);
  source.setSubprogram(nullptr);
  for (Instruction& instruction : instructions(function)) instruction.dropDbgRecords();
  describeIds(kernel, variant.hasNoOffset);
  lowerQueries(kernel, variant.hasNoOffset);
  moveArguments(source, kernel, variant.distinctBuffers);
  moveLocalVariables(locals.getArrayRef(), kernel);
  // Across a barrier other work-items write through the same pointers, which `noalias` would rule out.
  if (!hasBarriers(function))
    for (unsigned parameter : kernel.restricted) function.addParamAttr(parameter, Attribute::NoAlias);
  if (source.use_empty()) lowering.optimiser.erase(source);
}

} // namespace

Function* declareItemFunction(Function& source, size_t localVariables) {
  LLVMContext& context = source.getContext();
  SmallVector<Type*> types(indexOf(Param::Host), Type::getInt64Ty(context));
  types.resize(indexOf(Param::FirstArgument), PointerType::getUnqual(context));
  append_range(types, source.getFunctionType()->params());
  types.append(localVariables, PointerType::get(context, LocalSpace));
  Function* function =
      Function::Create(FunctionType::get(source.getReturnType(), types, false), GlobalValue::InternalLinkage,
                       source.getName() + ".item", source.getParent());
  function->addFnAttrs(AttrBuilder(context, source.getAttributes().getFnAttrs()));
  return function;
}

void lowerRoutineQueries(Function& routine, const image::Variant& variant) {
  // Its callers hand on what their kernels know.
  Kernel any;
  any.function = &routine;
  any.idLimit = idLimitOf(variant);
  describeIds(any, false);
  for (Argument& parameter : routine.args()) parameter.removeAttr(Attribute::NoUndef);
  lowerQueries(any, false);
}

void makeItemFunction(Kernel& kernel, Lowering& lowering) {
  makeItemFunctionFor(lowering.options.variant, kernel, lowering);
}

void makeGeneralItemFunction(Kernel& kernel, Lowering& lowering) {
  makeItemFunctionFor({.wideIds = lowering.options.variant.wideIds}, kernel, lowering);
}

void fixSizes(Kernel& kernel, Lowering& lowering) {
  const image::Variant& variant = lowering.options.variant;
  if (variant.localSize[0]) kernel.localSize = variant.localSize;
  kernel.globalSize = variant.globalSize;
  kernel.hasUniformGroups |= variant.localSize[0] != 0;
  describeIds(kernel, variant.hasNoOffset);
  for (const Query& query : queries)
    for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) {
      Argument* parameter = paramOf(*kernel.function, query.param, dimension);
      if (Value* known = answerFor(kernel, variant.hasNoOffset, query.param, dimension); known != parameter)
        parameter->replaceAllUsesWith(known);
    }
}

} // namespace weft::compiler
