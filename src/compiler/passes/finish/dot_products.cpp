#include "compiler/passes/finish/dot_products.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/components.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/finish/by_registers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Words of four bytes each.
struct Bytes {
  Value* words;
  bool areSigned;
};

/// Returns `sum` plus the dot products.
using Method = Value* (*)(IRBuilder<>&, Value* sum, Bytes, Bytes);

/// Extends the byte that starts at bit `first` of each element.
Value* byteOf(IRBuilder<>& builder, Value* elements, unsigned first, bool isSigned) {
  unsigned top = elements->getType()->getScalarSizeInBits() - 8;
  Value* raised = builder.CreateShl(elements, top - first);
  return isSigned ? builder.CreateAShr(raised, top) : builder.CreateLShr(raised, top);
}

Value* byArithmetic(IRBuilder<>& builder, Value* sum, Bytes a, Bytes b) {
  for (unsigned first : {0, 8, 16, 24}) {
    Value* left = byteOf(builder, a.words, first, a.areSigned);
    sum = builder.CreateAdd(builder.CreateMul(left, byteOf(builder, b.words, first, b.areSigned)), sum);
  }
  return sum;
}

/// The same bits in narrower elements.
Value* recut(IRBuilder<>& builder, Value* words, unsigned bits) {
  return builder.CreateBitCast(
      words, FixedVectorType::get(builder.getIntNTy(bits), componentCount(words->getType()) * 32 / bits));
}

/// Of the forms for 128, 256 and 512 bits.
Intrinsic::ID formFor(const Value& words, const std::array<Intrinsic::ID, 3>& forms) {
  return forms[Log2_32(componentCount(words.getType()) / 4)];
}

/// Every x86 CPU adds the products of pairs of 16-bit numbers.
Value* byPairs(IRBuilder<>& builder, Value* sum, Bytes a, Bytes b) {
  using namespace Intrinsic;
  ID id = formFor(*sum, {x86_sse2_pmadd_wd, x86_avx2_pmadd_wd, x86_avx512_pmaddw_d_512});
  for (unsigned first : {0, 8}) {
    auto halves = [&](Bytes bytes) {
      return byteOf(builder, recut(builder, bytes.words, 16), first, bytes.areSigned);
    };
    sum = builder.CreateAdd(sum, builder.CreateIntrinsic(id, {halves(a), halves(b)}));
  }
  return sum;
}

/// For an instruction that reads one operand with the other sign. To it, a byte with its top bit flipped is
/// the true value plus that of the bit alone.
Value* withOtherSign(IRBuilder<>& builder, Value* sum, Value* words,
                     function_ref<Value*(Value*, Value*)> add) {
  Constant* tops = ConstantInt::get(words->getType(), 0x80808080U);
  Value* excess = add(Constant::getNullValue(sum->getType()), tops);
  return add(builder.CreateSub(sum, excess), builder.CreateXor(words, tops));
}

/// The instruction takes unsigned bytes first and signed ones second.
Value* byVnni(IRBuilder<>& builder, Value* sum, Bytes a, Bytes b) {
  using namespace Intrinsic;
  ID id = formFor(*sum, {x86_avx512_vpdpbusd_128, x86_avx512_vpdpbusd_256, x86_avx512_vpdpbusd_512});
  auto add = [&](Value* to, Value* first, Value* second) {
    return builder.CreateIntrinsic(id, {to, recut(builder, first, 8), recut(builder, second, 8)});
  };
  if (a.areSigned)
    return withOtherSign(builder, sum, a.words, [&](Value* to, Value* own) { return add(to, own, b.words); });
  if (!b.areSigned)
    return withOtherSign(builder, sum, b.words, [&](Value* to, Value* own) { return add(to, a.words, own); });
  return add(sum, a.words, b.words);
}

/// Both operands have one sign.
Value* byNeon(IRBuilder<>& builder, Value* sum, Bytes a, Bytes b) {
  auto add = [&](Value* to, Value* first) {
    return builder.CreateIntrinsic(sum->getType(),
                                   b.areSigned ? Intrinsic::aarch64_neon_sdot : Intrinsic::aarch64_neon_udot,
                                   {to, recut(builder, first, 8), recut(builder, b.words, 8)});
  };
  return a.areSigned == b.areSigned ? add(sum, a.words) : withOtherSign(builder, sum, a.words, add);
}

Value* byPtx(IRBuilder<>& builder, Value* sum, Bytes a, Bytes b) {
  using namespace Intrinsic;
  return builder.CreateIntrinsic(a.areSigned   ? nvvm_idp4a_s_s
                                 : b.areSigned ? nvvm_idp4a_u_s
                                               : nvvm_idp4a_u_u,
                                 {a.words, b.words, sum});
}

/// With `mostLanes` zero, the method takes values as they come.
void lowerAll(Function& function, Method method, unsigned mostLanes) {
  for (Instruction* call :
       to_vector(make_pointer_range(make_filter_range(instructions(function), isDotProduct)))) {
    // The instructions all add to something.
    auto* addition = call->hasOneUse() ? dyn_cast<BinaryOperator>(call->user_back()) : nullptr;
    bool isFused =
        addition && addition->getOpcode() == Instruction::Add && addition->getParent() == call->getParent();
    Instruction* result = isFused ? addition : call;
    Value* sum = isFused ? addition->getOperand(addition->getOperand(0) == call ? 1 : 0)
                         : Constant::getNullValue(call->getType());
    StringRef signs = calleeName(*call).drop_front(primitive::dotPrefix.size());
    IRBuilder<> builder(result);
    auto apply = [&](ArrayRef<Value*> parts) {
      return method(builder, parts[0], {parts[1], signs[0] == 's'}, {parts[2], signs[1] == 's'});
    };
    std::array operands{sum, call->getOperand(0), call->getOperand(1)};
    result->replaceAllUsesWith(mostLanes ? byRegisters(builder, operands, mostLanes, apply)
                                         : apply(operands));
    if (isFused) addition->eraseFromParent();
    call->eraseFromParent();
  }
}

} // namespace

void lowerDotProducts(Function& function, Lowering& lowering) {
  if (none_of(instructions(function), isDotProduct)) return;
  const Triple& triple = lowering.machine.getTargetTriple();
  auto has = [&](StringRef features) {
    return lowering.machine.getMCSubtargetInfo()->checkFeatures(features);
  };
  if (triple.isX86()) {
    bool isWide = lowering.unit.hasMaskRegisters;
    lowerAll(function, has(isWide ? "+avx512vnni" : "+avxvnni") ? byVnni : byPairs,
             isWide         ? 16
             : has("+avx2") ? 8
                            : 4);
  } else if (triple.isAArch64() && has("+dotprod")) {
    lowerAll(function, byNeon, 4);
  } else {
    // AMD's back end finds its instructions by itself.
    lowerAll(function, triple.isNVPTX() ? byPtx : byArithmetic, 0);
  }
}

void expandDotProducts(Function& function, Lowering&) { lowerAll(function, byArithmetic, 0); }

} // namespace weft::compiler
