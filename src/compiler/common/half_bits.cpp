#include "compiler/common/half_bits.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// How many more bits a float's fraction has, and how much more its exponent's bias is.
constexpr unsigned extraDigits = 13;
constexpr uint32_t extraBias = 112U << 23;
/// As floats: the least normal half, the least number that no half reaches, and infinity.
constexpr uint32_t leastNormal = 113U << 23;
constexpr uint32_t beyondHalves = 143U << 23;
constexpr uint32_t infinity = 255U << 23;

} // namespace

Value* extendHalves(IRBuilder<>& builder, Value* halves) {
  Type* words = halves->getType()->getWithNewType(builder.getInt32Ty());
  Type* floats = words->getWithNewType(builder.getFloatTy());
  auto word = [&](uint32_t value) { return ConstantInt::get(words, value); };
  Value* bits = builder.CreateZExt(builder.CreateBitCast(halves, words->getWithNewBitWidth(16)), words);
  Value* size = builder.CreateAnd(bits, 0x7fff);
  Value* shifted = builder.CreateShl(size, extraDigits);
  Value* normal =
      builder.CreateSelect(builder.CreateICmpSGT(size, word(0x7bff)), builder.CreateOr(shifted, infinity),
                           builder.CreateAdd(shifted, word(extraBias)));
  Value* tiny = builder.CreateFMul(builder.CreateSIToFP(size, floats), ConstantFP::get(floats, 0x1p-24));
  Value* result = builder.CreateSelect(builder.CreateICmpSLT(size, word(0x400)),
                                       builder.CreateBitCast(tiny, words), normal);
  return builder.CreateBitCast(builder.CreateOr(result, builder.CreateShl(builder.CreateXor(bits, size), 16)),
                               floats);
}

Value* roundToHalves(IRBuilder<>& builder, Value* floats) {
  Type* words = floats->getType()->getWithNewType(builder.getInt32Ty());
  auto word = [&](uint32_t value) { return ConstantInt::get(words, value); };
  Value* bits = builder.CreateBitCast(floats, words);
  Value* size = builder.CreateAnd(bits, 0x7fffffff);
  // Just under half a unit is added, and the rest if the unit is odd.
  Value* odd = builder.CreateAnd(builder.CreateLShr(size, extraDigits), 1);
  Value* normal = builder.CreateLShr(builder.CreateAdd(builder.CreateAdd(size, odd), word(0xfff - extraBias)),
                                     extraDigits);
  // The last digit of one half is worth the least denormal, so the addition does the rounding.
  Constant* oneHalf = ConstantFP::get(floats->getType(), 0.5);
  Value* sum = builder.CreateFAdd(builder.CreateBitCast(size, floats->getType()), oneHalf);
  Value* tiny = builder.CreateSub(builder.CreateBitCast(sum, words), builder.CreateBitCast(oneHalf, words));
  Value* huge = builder.CreateSelect(builder.CreateICmpSGT(size, word(infinity)), word(0x7e00), word(0x7c00));
  Value* result = builder.CreateSelect(
      builder.CreateICmpSLT(size, word(leastNormal)), tiny,
      builder.CreateSelect(builder.CreateICmpSLT(size, word(beyondHalves)), normal, huge));
  result = builder.CreateOr(result, builder.CreateLShr(builder.CreateXor(bits, size), 16));
  return builder.CreateBitCast(builder.CreateTrunc(result, words->getWithNewBitWidth(16)),
                               words->getWithNewType(builder.getHalfTy()));
}

} // namespace weft::compiler
