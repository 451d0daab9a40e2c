#include "compiler/frontend/inline_assembly.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Whether `text` has only white space, separators and comments.
bool hasNoInstruction(StringRef text) {
  for (;;) {
    text = text.ltrim(" \t\r\n;");
    if (text.starts_with("#") || text.starts_with("//"))
      text = text.split('\n').second;
    else if (text.consume_front("/*"))
      text = text.split("*/").second;
    else
      return text.empty();
  }
}

/// The bits of `value` as a `type`, as a register would hand them on.
Value* reinterpret(IRBuilder<>& builder, Value* value, Type* type, const DataLayout& layout) {
  if (value->getType() == type) return value;
  if (!type->isSingleValueType() || !value->getType()->isSingleValueType())
    return Constant::getNullValue(type);
  auto bitsOf = [&](Type* of) { return builder.getIntNTy(layout.getTypeSizeInBits(of)); };
  Value* bits = builder.CreateBitOrPointerCast(value, bitsOf(value->getType()));
  return builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(bits, bitsOf(type)), type);
}

/// Replaces `call` by what it would do with no instructions: an output that is tied to an input gets its
/// value, and the compiler moves no access past a statement that may touch memory.
void replaceAsEmpty(CallBase& call) {
  IRBuilder<> builder(&call);
  InlineAsm::ConstraintInfoVector constraints = cast<InlineAsm>(call.getCalledOperand())->ParseConstraints();
  SmallVector<Value*> arguments;
  unsigned next = 0;
  for (const InlineAsm::ConstraintInfo& constraint : constraints)
    arguments.push_back(constraint.hasArg() ? call.getArgOperand(next++) : nullptr);

  Type* type = call.getType();
  Value* result = type->isVoidTy() ? nullptr : Constant::getNullValue(type);
  unsigned output = 0;
  bool touchesMemory = false;
  for (const InlineAsm::ConstraintInfo& constraint : constraints) {
    touchesMemory |= constraint.isIndirect || is_contained(constraint.Codes, "{memory}");
    if (constraint.Type != InlineAsm::isOutput || constraint.isIndirect) continue;
    unsigned index = output++;
    if (!constraint.hasMatchingInput()) continue;
    Value* input = arguments[constraint.MatchingInput];
    if (type->isStructTy() && input->getType() != type)
      result = builder.CreateInsertValue(
          result, reinterpret(builder, input, type->getStructElementType(index), call.getDataLayout()),
          index);
    else
      result = reinterpret(builder, input, type, call.getDataLayout());
  }
  if (touchesMemory) builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  if (auto* jump = dyn_cast<CallBrInst>(&call)) {
    for (BasicBlock* label : jump->getIndirectDests()) label->removePredecessor(jump->getParent());
    builder.CreateBr(jump->getDefaultDest());
  }
  if (result) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

/// Those of `statements` that are left once a copy of their module is optimised. Only kernels are called from
/// outside, unless `keepsExports`.
SmallPtrSet<CallBase*, 4> findLive(const Module& module, ArrayRef<CallBase*> statements, bool keepsExports) {
  ValueToValueMapTy copies;
  std::unique_ptr<Module> copy = CloneModule(module, copies);
  // A function of its own stands for each, so that no two are merged.
  std::vector<WeakVH> markers;
  for (CallBase* statement : statements) {
    auto* call = cast<CallBase>(copies[statement]);
    Function* marker =
        Function::Create(call->getFunctionType(), GlobalValue::ExternalLinkage, "assembly.", *copy);
    CallInst* mark = CallInst::Create(marker, to_vector_of<Value*>(call->args()), "", call->getIterator());
    if (call->doesNotAccessMemory() && !cast<InlineAsm>(call->getCalledOperand())->hasSideEffects()) {
      marker->setDoesNotAccessMemory();
      marker->setDoesNotThrow();
      marker->setWillReturn();
    }
    call->replaceAllUsesWith(mark);
    // Whether it runs may depend on an argument.
    call->getFunction()->removeFnAttr(Attribute::NoInline);
    call->getFunction()->addFnAttr(Attribute::AlwaysInline);
    if (!call->isTerminator()) call->eraseFromParent();
    markers.emplace_back(marker);
  }
  if (!keepsExports)
    internalizeModule(*copy, [](const GlobalValue& value) {
      const auto* function = dyn_cast<Function>(&value);
      return !function || function->getCallingConv() == CallingConv::SPIR_KERNEL;
    });
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  cantFail(unwrap(LLVMRunPasses(wrap(copy.get()), "default<O1>", nullptr, options)));
  LLVMDisposePassBuilderOptions(options);

  SmallPtrSet<CallBase*, 4> live;
  for (auto [statement, marker] : zip(statements, markers))
    if (marker && !marker->use_empty()) live.insert(statement);
  return live;
}

Error refuse(const CallBase& statement) {
  const DILocation* where = statement.getDebugLoc();
  std::string place = where ? (" at " + where->getFilename() + ":" + Twine(where->getLine())).str() : "";
  return createStringError("a kernel can reach the inline assembly" + place +
                           ", which only NVIDIA's GPUs take; write it in OpenCL C, or leave it out with #if");
}

} // namespace

Error removeInlineAssembly(Module& module, bool isWholeProgram, bool keepsPtx) {
  // Code could reach this only through a function that the module does not define.
  module.setModuleInlineAsm("");
  SmallVector<CallBase*> empty, real;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm())
        (hasNoInstruction(cast<InlineAsm>(call->getCalledOperand())->getAsmString()) ? empty : real)
            .push_back(call);
  for (CallBase* statement : empty) replaceAsEmpty(*statement);
  if (keepsPtx) erase_if(real, IsaPred<CallInst>);
  if (real.empty()) return Error::success();

  SmallPtrSet<CallBase*, 4> reached = findLive(module, real, /*keepsExports=*/false);
  Error errors = Error::success();
  for (CallBase* statement : real)
    if (reached.contains(statement)) errors = joinErrors(std::move(errors), refuse(*statement));
  if (errors) return errors;
  if (!isWholeProgram) reached = findLive(module, real, /*keepsExports=*/true);
  for (CallBase* statement : real)
    if (!reached.contains(statement)) replaceAsEmpty(*statement);
  return Error::success();
}

} // namespace weft::compiler
