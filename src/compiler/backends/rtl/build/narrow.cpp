#include "compiler/backends/rtl/build/narrow.h"

#include "abi/hardware.h"
#include "compiler/backends/fpga/held_values.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// The low bits of an operand that decide so many of the result.
unsigned demandOn(const Use& operand, unsigned bits) {
  const auto& user = *cast<Instruction>(operand.getUser());
  const APInt* other = nullptr;
  bool hasConstant = user.isBinaryOp() && match(user.getOperand(1), PatternMatch::m_APInt(other));
  switch (user.getOpcode()) {
  case Instruction::And: return hasConstant ? std::min(bits, other->getActiveBits()) : bits;
  case Instruction::Shl: return operand.getOperandNo() == 0 ? bits : UINT_MAX;
  case Instruction::LShr:
  case Instruction::AShr: return hasConstant ? bits + other->getLimitedValue(INT_MAX) : UINT_MAX;
  case Instruction::GetElementPtr: return abi::hardware::addressBits;
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::Select:
  case Instruction::PHI:
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::Freeze: return bits;
  default: return fpga::isHeld(user) ? bits : UINT_MAX;
  }
}

} // namespace

unsigned widthOf(const Type* type) {
  return type->isPtrOrPtrVectorTy() ? abi::hardware::addressBits : type->getScalarSizeInBits();
}

Narrowing::Narrowing(Function& kernel, const LoopInfo& loops, ScalarEvolution& evolution) {
  SmallVector<const Instruction*> pending;
  for (const Instruction& instruction : instructions(kernel)) {
    if (instruction.getType()->isIntOrIntVectorTy()) demanded[&instruction] = 1;
    pending.push_back(&instruction);
  }
  while (!pending.empty()) {
    const Instruction* user = pending.pop_back_val();
    for (const Use& operand : user->operands()) {
      auto found = demanded.find(operand);
      if (found == demanded.end()) continue;
      unsigned bits = std::min(demandOn(operand, bitsOf(*user)), widthOf(operand->getType()));
      if (bits <= found->second) continue;
      found->second = bits;
      pending.push_back(cast<Instruction>(operand));
    }
  }
  // Any other value may be computed on a path that does not run, where its range need not hold.
  for (const Loop* loop : loops.getLoopsInPreorder())
    for (PHINode& counter : loop->getHeader()->phis())
      if (counter.getType()->isIntegerTy())
        demanded[&counter] =
            std::clamp(evolution.getUnsignedRangeMax(evolution.getSCEV(&counter)).getActiveBits(), 1U,
                       demanded[&counter]);
}

unsigned Narrowing::bitsOf(const Value& value) const {
  return demanded.lookup_or(&value, widthOf(value.getType()));
}

} // namespace weft::compiler::rtl
