#include "compiler/backends/rtl/build/arithmetic.h"

#include "compiler/backends/rtl/build/float_operators.h"
#include "compiler/backends/rtl/build/leaves.h"
#include "compiler/backends/rtl/build/narrow.h"
#include "compiler/backends/rtl/logic/integers.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

using Inputs = ArrayRef<Wire>;

Wire compare(CmpInst::Predicate predicate, Wire left, Wire right) {
  if (ICmpInst::isEquality(predicate))
    return predicate == CmpInst::ICMP_EQ ? equal(left, right) : ~equal(left, right);
  if (ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate)) std::swap(left, right);
  Wire isLess = ICmpInst::isSigned(predicate) ? lessSigned(left, right) : less(left, right);
  return ICmpInst::isStrictPredicate(predicate) ? isLess : ~isLess;
}

Division divideUnsigned(Wire dividend, Wire divisor, Operators& operators) {
  if (divisor.constant() && !divisor.isZero()) return divideByConstant(dividend, *divisor.constant());
  // Whole bytes keep the kinds of divider few.
  auto trimmed = [](Wire value) { return value.resize(alignTo(std::max(value.activeBits(), 1U), 8)); };
  Wire a = trimmed(dividend);
  Wire b = trimmed(divisor);
  Wire both = operators.call(
      formatv("divide_by{0}", b.width()).str(), {a, b},
      [](Inputs x) {
        auto [quotient, remainder] = divideLong(x[1].like(0), x[0], x[1]);
        return join({quotient, remainder});
      },
      a.width() == b.width() ? "b == 0 ? {a, ~b} : {a % b, a / b}" : "");
  return {both.low(a.width()).resize(dividend.width()), both.from(a.width()).resize(dividend.width())};
}

Division divideSigned(Wire dividend, Wire divisor, Operators& operators) {
  auto unsignedOf = [](Wire value) { return magnitude(value.low(value.signedBits())).resize(value.width()); };
  auto [quotient, remainder] = divideUnsigned(unsignedOf(dividend), unsignedOf(divisor), operators);
  return {negateIf(dividend.sign() ^ divisor.sign(), quotient), negateIf(dividend.sign(), remainder)};
}

/// The exact result of a binary operation, and whether it fits the operands' type.
std::pair<Wire, Wire> exactly(const BinaryOpIntrinsic& call, Inputs in) {
  unsigned width = in[0].width();
  auto widen = [&](Wire value, unsigned to) {
    return call.isSigned() ? value.resizeSigned(to) : value.resize(to);
  };
  Instruction::BinaryOps op = call.getBinaryOp();
  unsigned wide = op == Instruction::Mul ? 2 * width : width + 1;
  Wire left = widen(in[0], wide);
  Wire right = widen(in[1], wide);
  Wire result = op == Instruction::Add   ? left + right
                : op == Instruction::Sub ? left - right
                                         : multiply(left, right);
  return {result, ~any(result.from(width) ^ widen(result.low(width), wide).from(width))};
}

Wire saturate(const SaturatingInst& call, Inputs in) {
  auto [result, fits] = exactly(call, in);
  unsigned width = in[0].width();
  Wire limit = call.isSigned() ? join({repeat(~result.sign(), width - 1), result.sign()})
                               : in[0].like(call.getBinaryOp() == Instruction::Add ? -1 : 0);
  return select(fits, result.low(width), limit);
}

Wire funnel(Inputs in, bool isLeft, Operators& operators) {
  unsigned width = in[0].width();
  Wire amount = divideUnsigned(in[2], in[2].like(width), operators).remainder;
  Wire both = join({in[1], in[0]});
  return isLeft ? shiftLeft(both, amount).high(width) : shiftRight(both, amount).low(width);
}

Wire computeIntrinsic(const IntrinsicInst& call, Inputs in, Operators& operators) {
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&call))
    return select(compare(extreme->getPredicate(), in[0], in[1]), in[0], in[1]);
  if (const auto* saturating = dyn_cast<SaturatingInst>(&call)) return saturate(*saturating, in);
  if (const auto* order = dyn_cast<CmpIntrinsic>(&call)) {
    Wire isLess = compare(order->getLTPredicate(), in[0], in[1]);
    return join({~equal(in[0], in[1]), isLess}).resizeSigned(widthOf(call.getType()));
  }
  switch (call.getIntrinsicID()) {
  case Intrinsic::abs: return magnitude(in[0]);
  case Intrinsic::ctlz: return leadingZeros(in[0]);
  case Intrinsic::cttz: return leadingZeros(reverseParts(in[0], 1));
  case Intrinsic::ctpop: return countOnes(in[0]);
  case Intrinsic::bswap: return reverseParts(in[0], 8);
  case Intrinsic::bitreverse: return reverseParts(in[0], 1);
  case Intrinsic::fshl: return funnel(in, true, operators);
  case Intrinsic::fshr: return funnel(in, false, operators);
  case Intrinsic::expect:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::canonicalize: return in[0];
  default: return computeFloat(call, in, operators);
  }
}

Wire addressOf(const GetElementPtrInst& address, Inputs in, const DataLayout& layout) {
  Wire sum = in[0];
  in.consume_front();
  for (auto level = gep_type_begin(address); level != gep_type_end(address); ++level) {
    Wire index = in.consume_front().resizeSigned(sum.width());
    if (StructType* record = level.getStructTypeOrNull())
      sum = sum + static_cast<int64_t>(
                      layout.getStructLayout(record)->getElementOffset(index.constant()->getZExtValue()));
    else
      sum = sum + multiply(index, sum.like(static_cast<int64_t>(level.getSequentialElementStride(layout))));
  }
  return sum;
}

/// One element, of any width.
Wire computeElement(const Instruction& instruction, Inputs in, unsigned bits, const DataLayout& layout,
                    Operators& operators) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) return computeIntrinsic(*call, in, operators);
  auto low = [&](unsigned index) { return in[index].low(bits); };
  switch (instruction.getOpcode()) {
  case Instruction::Add: return low(0) + low(1);
  case Instruction::Sub: return low(0) - low(1);
  case Instruction::Mul: return multiply(low(0), low(1));
  case Instruction::And: return low(0) & low(1);
  case Instruction::Or: return low(0) | low(1);
  case Instruction::Xor: return low(0) ^ low(1);
  case Instruction::Shl:
    return in[1].constant() ? low(0) << in[1].constant()->getLimitedValue(bits) : shiftLeft(low(0), in[1]);
  case Instruction::LShr:
  case Instruction::AShr: return shiftRight(in[0], in[1], instruction.getOpcode() == Instruction::AShr);
  case Instruction::UDiv: return divideUnsigned(in[0], in[1], operators).quotient;
  case Instruction::URem: return divideUnsigned(in[0], in[1], operators).remainder;
  case Instruction::SDiv: return divideSigned(in[0], in[1], operators).quotient;
  case Instruction::SRem: return divideSigned(in[0], in[1], operators).remainder;
  case Instruction::ICmp: return compare(cast<ICmpInst>(instruction).getPredicate(), in[0], in[1]);
  case Instruction::Select:
    return select(in[0], in[1].resize(bits ? bits : in[1].width()),
                  in[2].resize(bits ? bits : in[2].width()));
  case Instruction::GetElementPtr: return addressOf(cast<GetElementPtrInst>(instruction), in, layout);
  case Instruction::SExt: return in[0].resizeSigned(bits);
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr:
  case Instruction::IntToPtr:
  case Instruction::AddrSpaceCast:
  case Instruction::Freeze: return in[0];
  default: return computeFloat(instruction, in, operators);
  }
}

/// Where the leaves of a member start.
size_t firstLeafOf(Type* type, ArrayRef<unsigned> indices, const DataLayout& layout) {
  size_t first = 0;
  for (unsigned index : indices) {
    for (unsigned earlier : seq(index))
      first += leavesOf(GetElementPtrInst::getTypeAtIndex(type, earlier), layout).size();
    type = GetElementPtrInst::getTypeAtIndex(type, index);
  }
  return first;
}

std::optional<Wires> computeAcross(const IntrinsicInst& call, ArrayRef<Wires> in) {
  if (const auto* checked = dyn_cast<WithOverflowInst>(&call)) {
    Wires results, flags;
    for (auto [left, right] : zip(in[0], in[1])) {
      auto [result, fits] = exactly(*checked, {left, right});
      results.push_back(result.low(left.width()));
      flags.push_back(~fits);
    }
    append_range(results, flags);
    return results;
  }
  switch (call.getIntrinsicID()) {
  case Intrinsic::vector_reduce_add:
    return Wires{reduce(in[0], [](Wire left, Wire right) { return left + right; })};
  case Intrinsic::vector_reduce_and:
    return Wires{reduce(in[0], [](Wire left, Wire right) { return left & right; })};
  case Intrinsic::vector_reduce_or:
    return Wires{reduce(in[0], [](Wire left, Wire right) { return left | right; })};
  case Intrinsic::vector_reduce_xor:
    return Wires{reduce(in[0], [](Wire left, Wire right) { return left ^ right; })};
  default: return std::nullopt;
  }
}

/// For instructions that move elements.
std::optional<Wires> rearrange(const Instruction& instruction, ArrayRef<Wires> in, const DataLayout& layout) {
  Type* type = instruction.getType();
  Wires result;
  if (isa<BitCastInst>(instruction))
    return unpackLeaves(packLeaves(in[0], instruction.getOperand(0)->getType(), layout), type, layout);
  if (isa<ExtractElementInst>(instruction)) return Wires{pick(in[1][0], in[0])};
  if (isa<InsertElementInst>(instruction)) {
    for (auto [index, old] : enumerate(in[0]))
      result.push_back(select(equal(in[2][0].resize(64), static_cast<int64_t>(index)), in[1][0], old));
  } else if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    for (int index : shuffle->getShuffleMask())
      result.push_back(index < 0 ? in[0][0].like(0) : in[index / in[0].size()][index % in[0].size()]);
  } else if (const auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
    result.assign(
        ArrayRef(in[0]).slice(firstLeafOf(extract->getOperand(0)->getType(), extract->getIndices(), layout),
                              leavesOf(type, layout).size()));
  } else if (const auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
    result = in[0];
    copy(in[1], result.begin() + firstLeafOf(type, insert->getIndices(), layout));
  } else {
    return isa<IntrinsicInst>(instruction) ? computeAcross(cast<IntrinsicInst>(instruction), in)
                                           : std::nullopt;
  }
  return result;
}

} // namespace

std::optional<Wires> compute(const Instruction& instruction, ArrayRef<Wires> operands, unsigned bits,
                             const DataLayout& layout, Operators& operators) {
  if (std::optional<Wires> moved = rearrange(instruction, operands, layout)) return moved;
  SmallVector<Leaf> leaves = leavesOf(instruction.getType(), layout);
  if (leaves.empty() || (instruction.getType()->isAggregateType() && isa<CallInst>(instruction)))
    return std::nullopt;
  Wires result;
  for (auto [index, leaf] : enumerate(leaves)) {
    Wires in;
    for (const Wires& operand : operands) in.push_back(operand[operand.size() == 1 ? 0 : index]);
    Wire element = computeElement(instruction, in, bits, layout, operators);
    if (!element) return std::nullopt;
    result.push_back(element.resize(leaf.width));
  }
  return result;
}

} // namespace weft::compiler::rtl
