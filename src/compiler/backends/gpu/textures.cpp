#include "compiler/backends/gpu/textures.h"

#include "abi/image_descriptor.h"
#include "compiler/analysis/routines.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace weft::compiler {
namespace {

enum Operand : uint8_t { Image, Sampler, Shape, X, Y, Z };

const Value* withoutCasts(const Value* value) {
  while (isa<CastInst>(value)) value = cast<CastInst>(value)->getOperand(0);
  return value;
}

void noteFilter(Kernel& kernel, const CallInst& call) {
  image::GpuCode& code = kernel.code.gpu;
  auto isArgument = [&](const Value* value) {
    return isa<Argument>(value) && cast<Argument>(value)->getParent() == kernel.function;
  };
  const Value* image = withoutCasts(call.getArgOperand(Image));
  for (auto [index, argument] : enumerate(kernel.info.arguments))
    if (argument.kind == image::ArgumentKind::Image && argument.access == image::AccessQualifier::ReadOnly &&
        (!isArgument(image) || image == kernel.argument(index)) && !is_contained(code.filteredImages, index))
      code.filteredImages.push_back(index);
  const Value* sampler = withoutCasts(call.getArgOperand(Sampler));
  if (const auto* known = dyn_cast<ConstantInt>(sampler))
    code.samplerModes |= 1U << (known->getZExtValue() & abi::SamplerModeMask);
  else if (!isArgument(sampler))
    code.samplerModes = maskTrailingOnes<uint32_t>(abi::TextureCount);
}

/// LLVM's own intrinsics take no texture that comes from memory.
void lowerFilter(CallInst& call) {
  IRBuilder<> builder(&call);
  Value* table =
      builder.CreatePtrAdd(call.getArgOperand(Image), builder.getInt64(sizeof(abi::ImageDescriptor)));
  Value* mode = builder.CreateZExt(builder.CreateAnd(call.getArgOperand(Sampler), abi::SamplerModeMask),
                                   builder.getInt64Ty());
  LoadInst* texture =
      builder.CreateLoad(builder.getInt64Ty(), builder.CreateGEP(builder.getInt64Ty(), table, mode));
  texture->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(call.getContext(), {}));

  constexpr std::array<StringLiteral, 3> instructions{
      "tex.2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}];",
      "tex.a2d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$7, $5, $6, $6}];",
      "tex.3d.v4.f32.f32 {$0, $1, $2, $3}, [$4, {$5, $6, $7, $7}];"};
  Type* number = builder.getFloatTy();
  auto* type = FunctionType::get(StructType::get(number, number, number, number),
                                 {texture->getType(), number, number, number}, false);
  StringRef text = instructions.at(cast<ConstantInt>(call.getArgOperand(Shape))->getZExtValue());
  CallInst* channels =
      builder.CreateCall(InlineAsm::get(type, text, "=f,=f,=f,=f,l,f,f,f", false),
                         {texture, call.getArgOperand(X), call.getArgOperand(Y), call.getArgOperand(Z)});
  channels->setDoesNotAccessMemory();
  channels->setDoesNotThrow();
  channels->addFnAttr(Attribute::WillReturn);
  Value* colour = PoisonValue::get(call.getType());
  for (unsigned i = 0; i < 4; ++i)
    colour = builder.CreateInsertElement(colour, builder.CreateExtractValue(channels, i), i);
  call.replaceAllUsesWith(colour);
  call.eraseFromParent();
}

} // namespace

Error lowerTextures(Lowering& lowering) {
  Function* filter = lowering.module.getFunction(primitive::filterTexture);
  if (!filter) return Error::success();
  for (Kernel& kernel : lowering.kernels) {
    SmallVector<Function*> functions = routinesOf(kernel.function);
    functions.push_back(kernel.function);
    for (const User* call : filter->users())
      if (is_contained(functions, cast<CallInst>(call)->getFunction()))
        noteFilter(kernel, *cast<CallInst>(call));
  }
  for (User* call : make_early_inc_range(filter->users())) lowerFilter(*cast<CallInst>(call));
  return Error::success();
}

} // namespace weft::compiler
