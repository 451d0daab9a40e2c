#include "compiler/passes/finish/split_masked_accesses.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned neonBits = 128;

/// The operands of `llvm.masked.load` or `llvm.masked.store`.
struct MaskedAccess {
  /// What is stored, or what idle lanes yield.
  Value* data;
  Value* address;
  Value* mask;
  Align alignment;
};

MaskedAccess operandsOf(const IntrinsicInst& call) {
  bool isStore = call.getIntrinsicID() == Intrinsic::masked_store;
  unsigned address = isStore ? 1 : 0;
  return {call.getArgOperand(isStore ? 0 : 2), call.getArgOperand(address), call.getArgOperand(address + 1),
          call.getParamAlign(address).valueOrOne()};
}

/// `lanes` elements from `first` on, with zeros past the end.
Value* slice(IRBuilder<>& builder, Value* whole, unsigned first, unsigned lanes) {
  unsigned total = cast<FixedVectorType>(whole->getType())->getNumElements();
  auto picks = to_vector(map_range(seq(first, first + lanes),
                                   [&](unsigned lane) { return static_cast<int>(std::min(lane, total)); }));
  return builder.CreateShuffleVector(whole, Constant::getNullValue(whole->getType()), picks);
}

void split(IntrinsicInst& call) {
  auto [data, address, mask, alignment] = operandsOf(call);
  auto* type = cast<FixedVectorType>(data->getType());
  unsigned bits = type->getScalarSizeInBits();
  if (!is_contained({8U, 16U, 32U, 64U}, bits) || type->getPrimitiveSizeInBits() == neonBits) return;
  IRBuilder<> builder(&call);
  // As wide as the data, the mask's parts are whole registers too.
  Value* wideMask = builder.CreateSExt(mask, VectorType::getInteger(type));
  unsigned lanes = neonBits / bits;
  SmallVector<Value*> loaded;
  for (unsigned first = 0; first < type->getNumElements(); first += lanes) {
    Value* part = slice(builder, data, first, lanes);
    Value* active = builder.CreateIsNeg(slice(builder, wideMask, first, lanes));
    Value* start = builder.CreateConstGEP1_32(type->getElementType(), address, first);
    Align known = commonAlignment(alignment, first * bits / 8);
    if (call.getType()->isVoidTy())
      builder.CreateMaskedStore(part, start, known, active);
    else
      loaded.push_back(builder.CreateMaskedLoad(part->getType(), start, known, active, part));
  }
  if (!loaded.empty())
    call.replaceAllUsesWith(slice(builder,
                                  loaded.size() > 1 ? concatenateVectors(builder, loaded) : loaded[0], 0,
                                  type->getNumElements()));
  call.eraseFromParent();
}

} // namespace

void splitMaskedAccesses(Function& function, Lowering& lowering) {
  if (!lowering.unit.isSve || lowering.unit.registerBits != neonBits) return;
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call && is_contained({Intrinsic::masked_load, Intrinsic::masked_store}, call->getIntrinsicID()))
      split(*call);
}

} // namespace weft::compiler
