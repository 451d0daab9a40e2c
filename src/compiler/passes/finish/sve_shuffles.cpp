#include "compiler/passes/finish/sve_shuffles.h"

#include "compiler/common/components.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAArch64.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// SVE's types count their elements in units of this.
constexpr unsigned granuleBits = 128;

/// An instruction with two sources, and which of their joined elements it puts in a lane.
struct Permutation {
  Intrinsic::ID instruction;
  unsigned (*source)(unsigned lane, unsigned lanes);
};

constexpr Permutation permutations[] = {
    {Intrinsic::aarch64_sve_zip1, [](unsigned i, unsigned n) { return i / 2 + i % 2 * n; }},
    {Intrinsic::aarch64_sve_zip2, [](unsigned i, unsigned n) { return (n + i) / 2 + i % 2 * n; }},
    {Intrinsic::aarch64_sve_uzp1, [](unsigned i, unsigned) { return 2 * i; }},
    {Intrinsic::aarch64_sve_uzp2, [](unsigned i, unsigned) { return 2 * i + 1; }},
    {Intrinsic::aarch64_sve_trn1, [](unsigned i, unsigned n) { return i - i % 2 + i % 2 * n; }},
    {Intrinsic::aarch64_sve_trn2, [](unsigned i, unsigned n) { return (i | 1) + i % 2 * n; }},
};

/// Broadcasts, joins and aligned parts cost LLVM little.
bool isPlain(const ShuffleVectorInst& shuffle) {
  int first = 0;
  return all_of(shuffle.getShuffleMask(), [](int pick) { return pick <= 0; }) || shuffle.isConcat() ||
         shuffle.isIdentityWithPadding() ||
         (shuffle.isExtractSubvectorMask(first) && first % componentCount(shuffle.getType()) == 0);
}

/// The registers of a shuffle's two operands, as integers, and the results that are made of them.
class RegisterShuffle {
public:
  RegisterShuffle(IRBuilder<>& builder, ArrayRef<Value*> operands, unsigned registerBits)
      : builder(builder), operands(operands), length(componentCount(operands[0]->getType())),
        element(operands[0]->getType()->getScalarType()), lanes(registerBits / element->getIntegerBitWidth()),
        perOperand(divideCeil(length, lanes)),
        scalable(ScalableVectorType::get(element, granuleBits / element->getIntegerBitWidth())) {}

  Value* make(ArrayRef<int> mask) {
    unsigned step = std::min<unsigned>(bit_ceil(mask.size()), lanes);
    SmallVector<Value*> results;
    for (unsigned first = 0; first < mask.size(); first += step)
      results.push_back(builder.CreateExtractVector(FixedVectorType::get(element, step),
                                                    makeRegister(mask.drop_front(first).take_front(step)),
                                                    uint64_t{0}));
    return builder.CreateShuffleVector(results.size() > 1 ? concatenateVectors(builder, results) : results[0],
                                       createSequentialMask(0, mask.size(), 0));
  }

private:
  unsigned registerOf(unsigned pick) const { return pick / length * perOperand + pick % length / lanes; }
  unsigned laneOf(unsigned pick) const { return pick % length % lanes; }

  Value* asRegister(Value* fixed) {
    return builder.CreateInsertVector(scalable, PoisonValue::get(scalable), fixed, uint64_t{0});
  }

  Value* source(unsigned index) {
    Value*& known = sources[index];
    if (known) return known;
    unsigned first = index % perOperand * lanes;
    unsigned count = std::min(length - first, lanes);
    return known = asRegister(builder.CreateShuffleVector(
               operands[index / perOperand], createSequentialMask(first, count, bit_ceil(count) - count)));
  }

  /// Whether `picks` are the elements that `place` names in the registers `low` and `high`.
  bool follows(ArrayRef<int> picks, unsigned low, unsigned high,
               unsigned (*place)(unsigned, unsigned)) const {
    return all_of(seq(picks.size()), [&](size_t lane) {
      unsigned wanted = place(lane, lanes);
      return picks[lane] < 0 || (registerOf(picks[lane]) == (wanted < lanes ? low : high) &&
                                 laneOf(picks[lane]) == wanted % lanes);
    });
  }

  Value* makeRegister(ArrayRef<int> picks) {
    SmallSetVector<unsigned, 4> used;
    for (int pick : picks)
      if (pick >= 0) used.insert(registerOf(pick));
    if (used.empty()) return PoisonValue::get(scalable);
    unsigned low = used.front();
    unsigned high = used.back();
    if (follows(picks, low, low, [](unsigned lane, unsigned) { return lane; })) return source(low);
    for (auto [instruction, place] : permutations)
      if (follows(picks, low, high, place))
        return builder.CreateIntrinsic(instruction, scalable, {source(low), source(high)});
    Value* result = nullptr;
    for (unsigned index : used) {
      Value* part = builder.CreateIntrinsic(Intrinsic::aarch64_sve_tbl, scalable,
                                            {source(index), asRegister(indicesInto(index, picks))});
      result = result ? builder.CreateOr(result, part) : part;
    }
    return result;
  }

  /// A look-up gives zero for an index past the register's end.
  Constant* indicesInto(unsigned index, ArrayRef<int> picks) const {
    SmallVector<Constant*> indices(lanes, ConstantInt::get(element, lanes));
    for (auto [lane, pick] : enumerate(picks))
      if (pick >= 0 && registerOf(pick) == index) indices[lane] = ConstantInt::get(element, laneOf(pick));
    return ConstantVector::get(indices);
  }

  IRBuilder<>& builder;
  ArrayRef<Value*> operands;
  unsigned length;
  Type* element;
  unsigned lanes;
  unsigned perOperand;
  ScalableVectorType* scalable;
  DenseMap<unsigned, Value*> sources;
};

void lowerShuffle(ShuffleVectorInst& shuffle, unsigned registerBits) {
  VectorType* type = shuffle.getType();
  bool isMask = type->isIntOrIntVectorTy(1);
  unsigned bits = isMask ? 8 : shuffle.getDataLayout().getTypeSizeInBits(type->getElementType());
  unsigned length = componentCount(shuffle.getOperand(0)->getType());
  if (!is_contained({8U, 16U, 32U, 64U}, bits) ||
      std::max(length, componentCount(type)) * bits <= granuleBits)
    return;
  IRBuilder<> builder(&shuffle);
  Type* integers = FixedVectorType::get(builder.getIntNTy(bits), length);
  auto operands = to_vector(map_range(shuffle.operand_values(), [&](Value* operand) {
    return isMask ? builder.CreateSExt(operand, integers) : builder.CreateBitOrPointerCast(operand, integers);
  }));
  Value* result = RegisterShuffle(builder, operands, registerBits).make(shuffle.getShuffleMask());
  shuffle.replaceAllUsesWith(isMask ? builder.CreateIsNeg(result)
                                    : builder.CreateBitOrPointerCast(result, type));
  shuffle.eraseFromParent();
}

} // namespace

void lowerSveShuffles(Function& function, Lowering& lowering) {
  if (!lowering.unit.isSve || lowering.unit.registerBits == granuleBits) return;
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction); shuffle && !isPlain(*shuffle))
      lowerShuffle(*shuffle, lowering.unit.registerBits);
}

} // namespace weft::compiler
