#include "compiler/frontend/spirv/dot_instructions.h"

#include "builtins/library_file.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

struct Form {
  StringRef instruction;
  StringRef function;
  bool isSigned;
};

constexpr Form forms[] = {{"__spirv_SDot", "_Z20dot_4x8packed_ss_intjj", true},
                          {"__spirv_SUDot", "_Z20dot_4x8packed_su_intjj", true},
                          {"__spirv_UDot", "_Z21dot_4x8packed_uu_uintjj", false}};

bool takesFourBytes(const CallInst& call, bool accumulates) {
  auto isWord = [&](unsigned index) {
    Type* type = call.getArgOperand(index)->getType();
    return type->getPrimitiveSizeInBits() == 32 && (type->isIntegerTy() || type->isIntOrIntVectorTy(8));
  };
  return call.arg_size() >= (accumulates ? 3 : 2) && call.getType()->isIntegerTy() && isWord(0) &&
         isWord(1) && (!accumulates || call.getArgOperand(2)->getType() == call.getType());
}

void bind(CallInst& call, const Form& form, bool accumulates) {
  IRBuilder<> builder(&call);
  Type* word = builder.getInt32Ty();
  FunctionCallee callee = call.getModule()->getOrInsertFunction(form.function, word, word, word);
  cast<Function>(callee.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst* product = builder.CreateCall(callee, {builder.CreateBitCast(call.getArgOperand(0), word),
                                                  builder.CreateBitCast(call.getArgOperand(1), word)});
  product->setCallingConv(CallingConv::SPIR_FUNC);
  Value* result = builder.CreateIntCast(product, call.getType(), form.isSigned);
  if (accumulates)
    result = builder.CreateBinaryIntrinsic(form.isSigned ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, result,
                                           call.getArgOperand(2));
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace

void bindDotInstructions(Module& module) {
  for (Function* declaration : to_vector(make_pointer_range(module))) {
    StringRef name = builtins::splitMangledName(declaration->getName()).first;
    const Form* form = find_if(forms, [&](const Form& each) { return name.starts_with(each.instruction); });
    if (!declaration->isDeclaration() || form == std::end(forms)) continue;
    bool accumulates = name.contains("AccSat");
    for (User* user : make_early_inc_range(declaration->users()))
      if (auto* call = dyn_cast<CallInst>(user); call && takesFourBytes(*call, accumulates))
        bind(*call, *form, accumulates);
  }
}

} // namespace weft::compiler
