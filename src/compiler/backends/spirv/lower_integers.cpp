#include "compiler/backends/spirv/lower_integers.h"

#include "compiler/backends/spirv/declarations.h"
#include "compiler/backends/spirv/operation.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

bool isOdd(const Type* type) {
  return type->isIntegerTy() && !hasNativeWidth(type) && type->getIntegerBitWidth() <= 128;
}
bool isWide(const Type* type) { return isOdd(type) && type->getIntegerBitWidth() > 64; }

bool isSigned(const Instruction& instruction) {
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) return comparison->isSigned();
  return isa<SExtInst, SIToFPInst, FPToSIInst>(instruction) ||
         is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, instruction.getOpcode());
}

/// Restates in simpler instructions of the same widths what has no direct form in words.
class Simplifier : OperationBuilder {
public:
  using OperationBuilder::OperationBuilder;

  void run(Instruction& old) {
    if (auto* choice = dyn_cast<SwitchInst>(&old)) return numberCases(*choice);
    if (isa<LoadInst, StoreInst>(old)) {
      if (Type* type = getLoadStoreType(&old); isOdd(type) && !type->isIntegerTy(128)) accessBytes(old);
    } else if (old.isIntDivRem() && isWide(old.getType())) {
      bool divides = old.getOpcode() == Instruction::SDiv || old.getOpcode() == Instruction::UDiv;
      (divides ? expandDivision : expandRemainder)(cast<BinaryOperator>(&old));
    } else if (isa<SIToFPInst, UIToFPInst>(old) && isWide(old.getOperand(0)->getType())) {
      replaceWith(toFloat(CreateIntCast(old.getOperand(0), getInt128Ty(), isSigned(old)), old));
    } else if (isa<FPToSIInst, FPToUIInst>(old) && isWide(old.getType())) {
      replaceWith(CreateTrunc(fromFloat(CreateFPExt(old.getOperand(0), getDoubleTy())), old.getType()));
    }
  }

private:
  void numberCases(SwitchInst& choice) {
    Value* value = choice.getCondition();
    if (!isOdd(value->getType()) && !value->getType()->isIntegerTy(1)) return;
    Value* number = getInt32(choice.getNumCases());
    for (auto branch : choice.cases()) {
      number =
          CreateSelect(CreateICmpEQ(value, branch.getCaseValue()), getInt32(branch.getCaseIndex()), number);
      branch.setValue(getInt32(branch.getCaseIndex()));
    }
    choice.setCondition(number);
  }

  void accessBytes(Instruction& access) {
    Type* type = getLoadStoreType(&access);
    Value* loaded = Constant::getNullValue(type);
    for (unsigned bit = 0; bit < type->getIntegerBitWidth(); bit += 8) {
      Value* address = CreatePtrAdd(getLoadStorePointerOperand(&access), getInt64(bit / 8));
      if (isa<StoreInst>(access)) {
        CreateStore(CreateZExtOrTrunc(CreateLShr(access.getOperand(0), bit), getInt8Ty()), address,
                    access.isVolatile());
      } else {
        Value* byte = CreateLoad(getInt8Ty(), address, access.isVolatile());
        loaded = CreateOr(loaded, CreateShl(CreateZExtOrTrunc(byte, type), bit));
      }
    }
    replaceWith(loaded);
  }

  /// Converts the top 64 bits, with their lowest set if any below is, so that there is one rounding.
  Value* toFloat(Value* value, const Instruction& old) {
    Value* isNegative = isSigned(old) ? CreateIsNeg(value) : getFalse();
    value = CreateSelect(isNegative, CreateNeg(value), value);
    Value* high = CreateTrunc(CreateLShr(value, 64), getInt64Ty());
    Value* excess = CreateSub(getInt64(64), extended(OpenCLLIB::Clz, getInt64Ty(), {high}));
    Value* shift = CreateZExt(excess, getInt128Ty());
    Value* top = CreateLShr(value, shift);
    Value* sticky = CreateZExt(CreateICmpNE(CreateShl(top, shift), value), getInt64Ty());
    Value* rounded = CreateUIToFP(CreateOr(CreateTrunc(top, getInt64Ty()), sticky), old.getType());
    Value* size = extended(OpenCLLIB::Ldexp, old.getType(), {rounded, CreateTrunc(excess, getInt32Ty())});
    return CreateSelect(isNegative, CreateFNeg(size), size);
  }

  Value* fromFloat(Value* value) {
    Constant* base = ConstantFP::get(getDoubleTy(), 0x1p64);
    Value* size = extended(OpenCLLIB::Fabs, getDoubleTy(), {value});
    auto word = [&](Value* part) { return CreateZExt(CreateFPToUI(part, getInt64Ty()), getInt128Ty()); };
    Value* high = word(CreateFMul(size, ConstantFP::get(getDoubleTy(), 0x1p-64)));
    Value* whole =
        CreateOr(CreateShl(high, 64), word(extended(OpenCLLIB::Fmod, getDoubleTy(), {size, base})));
    return CreateSelect(CreateFCmpOLT(value, ConstantFP::getZero(getDoubleTy())), CreateNeg(whole), whole);
  }
};

class Splitter : OperationBuilder {
public:
  using OperationBuilder::OperationBuilder;

  void run(Instruction& old) {
    Type* type = old.getType();
    if (old.getNumOperands() == 0) return;
    Type* from = old.getOperand(0)->getType();
    auto operand = [&](unsigned index) { return unpack(old.getOperand(index), isSigned(old)); };
    // SPIR-V has logic for one bit, and no arithmetic.
    bool isOnBits =
        from->isIntegerTy(1) && (isa<ICmpInst>(old) ? !cast<ICmpInst>(old).isEquality()
                                                    : old.isBinaryOp() && !old.isBitwiseLogicOp());
    if (!isOdd(type) && !isOdd(from) && !isOnBits) return;
    if (isa<TruncInst, ZExtInst, SExtInst>(old)) return replaceWith(pack(operand(0), type));
    if (isa<SIToFPInst, UIToFPInst, IntToPtrInst>(old))
      return replaceWith(CreateCast(cast<CastInst>(old).getOpcode(), operand(0).low, type));
    if (isa<FPToSIInst, FPToUIInst, PtrToIntInst>(old))
      return replaceWith(pack(
          {CreateCast(cast<CastInst>(old).getOpcode(), old.getOperand(0), getInt64Ty()), getInt64(0)}, type));
    if (auto* comparison = dyn_cast<ICmpInst>(&old))
      return replaceWith(compare(comparison->getPredicate(), {operand(0), operand(1)}));
    if (auto* call = dyn_cast<IntrinsicInst>(&old); call && call->getIntrinsicID() == Intrinsic::ctlz)
      return replaceWith(pack({leadingZeros(operand(0), type->getIntegerBitWidth()), getInt64(0)}, type));
    auto* arithmetic = dyn_cast<BinaryOperator>(&old);
    if (!arithmetic) return;
    Pair left = operand(0);
    Pair right = operand(1);
    replaceWith(pack(isWide(type) ? compute(arithmetic->getOpcode(), left, right)
                                  : Pair{CreateBinOp(arithmetic->getOpcode(), left.low, right.low), nullptr},
                     type));
  }

private:
  struct Pair {
    Value* low;
    Value* high;
  };

  Type* pairType() { return FixedVectorType::get(getInt64Ty(), 2); }

  Value* extend(Value* word, unsigned bits, bool hasSign) {
    if (bits == 64) return word;
    return hasSign ? CreateAShr(CreateShl(word, 64 - bits), 64 - bits)
                   : CreateAnd(word, maskTrailingOnes<uint64_t>(bits));
  }

  /// Any integer, extended to 128 bits.
  Pair unpack(Value* value, bool hasSign) {
    unsigned bits = value->getType()->getIntegerBitWidth();
    if (bits > 64) {
      Value* both = operation(spv::OpCopyObject, pairType(), {value});
      return {CreateExtractElement(both, uint64_t{0}),
              extend(CreateExtractElement(both, 1), bits - 64, hasSign)};
    }
    Value* low = isOdd(value->getType())
                     ? extend(operation(spv::OpCopyObject, getInt64Ty(), {value}), bits, hasSign)
                     : CreateIntCast(value, getInt64Ty(), hasSign);
    return {low, hasSign ? CreateAShr(low, 63) : getInt64(0)};
  }

  Value* pack(Pair pair, Type* type) {
    if (!isOdd(type)) return CreateTrunc(pair.low, type);
    if (!isWide(type)) return operation(spv::OpCopyObject, type, {pair.low});
    Value* both = CreateInsertElement(CreateInsertElement(pairType(), pair.low, uint64_t{0}), pair.high, 1);
    return operation(spv::OpCopyObject, type, {both});
  }

  Value* compare(CmpInst::Predicate predicate, const std::array<Pair, 2>& sides) {
    const auto& [left, right] = sides;
    Value* isTied = CreateICmpEQ(left.high, right.high);
    Value* byLow = CreateICmp(ICmpInst::getUnsignedPredicate(predicate), left.low, right.low);
    return CreateSelect(isTied, byLow, CreateICmp(predicate, left.high, right.high));
  }

  Value* leadingZeros(Pair value, unsigned bits) {
    Value* high = extended(OpenCLLIB::Clz, getInt64Ty(), {value.high});
    Value* low = CreateAdd(extended(OpenCLLIB::Clz, getInt64Ty(), {value.low}), getInt64(64));
    return CreateSub(CreateSelect(CreateIsNull(value.high), low, high), getInt64(128 - bits));
  }

  Pair shift(Instruction::BinaryOps opcode, Pair value, Value* distance) {
    bool isLeft = opcode == Instruction::Shl;
    Instruction::BinaryOps away = isLeft ? Instruction::LShr : Instruction::Shl;
    // Bits move from the first word into the second.
    auto [first, second] = isLeft ? std::pair(value.low, value.high) : std::pair(value.high, value.low);
    Value* within = CreateAnd(distance, 63);
    Value* crosses = CreateIsNotNull(CreateAnd(distance, 64));
    Value* moved = CreateBinOp(opcode, first, within);
    Value* once = CreateBinOp(away, first, getInt64(1));
    Value* carried = CreateBinOp(away, once, CreateXor(within, 63));
    Value* joined = CreateOr(CreateBinOp(isLeft ? opcode : Instruction::LShr, second, within), carried);
    Value* fill = opcode == Instruction::AShr ? CreateAShr(first, 63) : getInt64(0);
    first = CreateSelect(crosses, fill, moved);
    second = CreateSelect(crosses, moved, joined);
    return isLeft ? Pair{first, second} : Pair{second, first};
  }

  Pair compute(Instruction::BinaryOps opcode, Pair left, Pair right) {
    if (Instruction::isShift(opcode)) return shift(opcode, left, right.low);
    Value* low = CreateBinOp(opcode, left.low, right.low);
    if (opcode == Instruction::Mul) {
      Value* high = extended(OpenCLLIB::UMul_hi, getInt64Ty(), {left.low, right.low});
      high = CreateAdd(high, CreateMul(left.low, right.high));
      return {low, CreateAdd(high, CreateMul(left.high, right.low))};
    }
    Value* high = CreateBinOp(opcode, left.high, right.high);
    if (Instruction::isBitwiseLogicOp(opcode)) return {low, high};
    Value* carries = opcode == Instruction::Add ? CreateICmpULT(low, left.low) : CreateICmpUGT(low, left.low);
    return {low, CreateBinOp(opcode, high, CreateZExt(carries, getInt64Ty()))};
  }
};

} // namespace

void lowerOddIntegers(Function& function, Binary& binary) {
  for (Instruction* old : to_vector(make_pointer_range(instructions(function))))
    Simplifier(*old, binary).run(*old);
  for (Instruction& old : make_early_inc_range(instructions(function))) Splitter(old, binary).run(old);
}

} // namespace weft::compiler::spirv
