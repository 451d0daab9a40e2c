#include "compiler/backends/rtl/build/float_operators.h"

#include "compiler/backends/rtl/logic/floats.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

using Inputs = ArrayRef<Wire>;

class FloatBuilder {
public:
  FloatBuilder(const Instruction& instruction, Inputs in, Operators& operators)
      : instruction(instruction), in(in), operators(operators),
        width(instruction.getType()->getScalarSizeInBits()) {}

  Wire run() {
    if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) return intrinsic(call->getIntrinsicID());
    switch (instruction.getOpcode()) {
    case Instruction::FNeg: return negate(in[0]);
    case Instruction::FAdd: return add(in[0], in[1]);
    case Instruction::FSub: return add(in[0], negate(in[1]));
    case Instruction::FMul: return basic("fmul", in, [](Inputs x) { return multiplyFloats(x[0], x[1]); });
    case Instruction::FDiv: return basic("fdiv", in, [](Inputs x) { return divideFloats(x[0], x[1]); });
    case Instruction::FCmp:
      return anyOf(compareFloats(in[0], in[1]), cast<FCmpInst>(instruction).getPredicate());
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return convert("fresize", in[0], [&](Inputs x) { return resizeFloat(x[0], width); });
    case Instruction::SIToFP: return fromInteger(true);
    case Instruction::UIToFP: return fromInteger(false);
    case Instruction::FPToSI: return toInteger(true);
    case Instruction::FPToUI: return toInteger(false);
    default: return {};
    }
  }

private:
  using Logic = function_ref<Wire(Inputs)>;

  static Wire negate(Wire value) { return withSign(value, ~value.sign()); }
  static Wire anyOf(Wire bits, unsigned mask) { return any(bits & bits.like(mask)); }

  /// `weft_models.v` has a function for each of these.
  Wire basic(StringRef name, Inputs operands, Logic logic) {
    std::string model =
        formatv("weft_{0}{1}({2})", name, width, StringRef("a, b, c").take_front(3 * operands.size() - 2));
    return operators.call(name, operands, logic, width == 16 ? "" : model);
  }

  Wire add(Wire left, Wire right) {
    return basic("fadd", {left, right}, [](Inputs x) { return addFloats(x[0], x[1]); });
  }

  Wire convert(StringRef name, Wire value, Logic logic) {
    return operators.call(formatv("{0}{1}_of", name, width).str(), value, logic);
  }

  Wire fromInteger(bool isSigned) {
    isSigned &= !in[0].sign().isZero();
    unsigned bits = std::min<unsigned>(
        alignTo(std::max(isSigned ? in[0].signedBits() : in[0].activeBits(), 1U), 8), in[0].width());
    return convert(isSigned ? "sitof" : "uitof", in[0].low(bits),
                   [&](Inputs x) { return floatOfInteger(x[0], isSigned, width); });
  }

  Wire toInteger(bool isSigned) {
    return convert(isSigned ? "ftosi" : "ftoui", in[0],
                   [&](Inputs x) { return integerOfFloat(x[0], isSigned, width); });
  }

  Wire round(StringRef name, Rounding rounding) {
    return operators.call(name, in, [&](Inputs x) { return roundFloat(x[0], rounding); });
  }

  Wire intrinsic(Intrinsic::ID id) {
    switch (id) {
    case Intrinsic::fma:
    case Intrinsic::fmuladd:
      return basic("fma", in, [](Inputs x) { return fuseMultiplyAdd(x[0], x[1], x[2]); });
    case Intrinsic::sqrt: return basic("fsqrt", in, [](Inputs x) { return rootOfFloat(x[0]); });
    case Intrinsic::fabs: return withSign(in[0], in[0].number(1, 0));
    case Intrinsic::copysign: return withSign(in[0], in[1].sign());
    case Intrinsic::minnum:
    case Intrinsic::minimumnum: return extremeOfFloats(in[0], in[1], false);
    case Intrinsic::maxnum:
    case Intrinsic::maximumnum: return extremeOfFloats(in[0], in[1], true);
    case Intrinsic::floor: return round("floor", Rounding::Down);
    case Intrinsic::ceil: return round("ceil", Rounding::Up);
    case Intrinsic::trunc: return round("trunc", Rounding::ToZero);
    case Intrinsic::round: return round("round", Rounding::AwayAtTies);
    case Intrinsic::rint:
    case Intrinsic::nearbyint:
    case Intrinsic::roundeven: return round("rint", Rounding::ToEven);
    case Intrinsic::fptosi_sat: return toInteger(true);
    case Intrinsic::fptoui_sat: return toInteger(false);
    case Intrinsic::is_fpclass: return anyOf(classifyFloat(in[0]), in[1].constant()->getZExtValue());
    default: return {};
    }
  }

  const Instruction& instruction;
  Inputs in;
  Operators& operators;
  unsigned width;
};

} // namespace

Wire computeFloat(const Instruction& instruction, ArrayRef<Wire> operands, Operators& operators) {
  return FloatBuilder(instruction, operands, operators).run();
}

} // namespace weft::compiler::rtl
