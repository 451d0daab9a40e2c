#include "compiler/backends/spirv/opcodes.h"

#include "compiler/backends/spirv/declarations.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

std::optional<spv::Op> comparisonOpcode(CmpInst::Predicate predicate) {
  switch (predicate) {
  case CmpInst::ICMP_EQ: return spv::OpIEqual;
  case CmpInst::ICMP_NE: return spv::OpINotEqual;
  case CmpInst::ICMP_UGT: return spv::OpUGreaterThan;
  case CmpInst::ICMP_UGE: return spv::OpUGreaterThanEqual;
  case CmpInst::ICMP_ULT: return spv::OpULessThan;
  case CmpInst::ICMP_ULE: return spv::OpULessThanEqual;
  case CmpInst::ICMP_SGT: return spv::OpSGreaterThan;
  case CmpInst::ICMP_SGE: return spv::OpSGreaterThanEqual;
  case CmpInst::ICMP_SLT: return spv::OpSLessThan;
  case CmpInst::ICMP_SLE: return spv::OpSLessThanEqual;
  case CmpInst::FCMP_OEQ: return spv::OpFOrdEqual;
  case CmpInst::FCMP_ONE: return spv::OpFOrdNotEqual;
  case CmpInst::FCMP_OGT: return spv::OpFOrdGreaterThan;
  case CmpInst::FCMP_OGE: return spv::OpFOrdGreaterThanEqual;
  case CmpInst::FCMP_OLT: return spv::OpFOrdLessThan;
  case CmpInst::FCMP_OLE: return spv::OpFOrdLessThanEqual;
  case CmpInst::FCMP_ORD: return spv::OpOrdered;
  case CmpInst::FCMP_UEQ: return spv::OpFUnordEqual;
  case CmpInst::FCMP_UNE: return spv::OpFUnordNotEqual;
  case CmpInst::FCMP_UGT: return spv::OpFUnordGreaterThan;
  case CmpInst::FCMP_UGE: return spv::OpFUnordGreaterThanEqual;
  case CmpInst::FCMP_ULT: return spv::OpFUnordLessThan;
  case CmpInst::FCMP_ULE: return spv::OpFUnordLessThanEqual;
  case CmpInst::FCMP_UNO: return spv::OpUnordered;
  default: return {};
  }
}

std::optional<spv::Op> logicalOpcode(const Instruction& instruction) {
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction); comparison && comparison->isEquality())
    return comparison->isTrueWhenEqual() ? spv::OpLogicalEqual : spv::OpLogicalNotEqual;
  switch (instruction.getOpcode()) {
  case Instruction::And: return spv::OpLogicalAnd;
  case Instruction::Or: return spv::OpLogicalOr;
  case Instruction::Xor: return spv::OpLogicalNotEqual;
  default: return {};
  }
}

} // namespace

std::optional<spv::Op> arithmeticOpcode(const Instruction& instruction) {
  if (instruction.getNumOperands() == 0) return {};
  Type* from = instruction.getOperand(0)->getType();
  Type* to = instruction.getType();
  if (isa<SelectInst>(instruction))
    return to->isAggregateType() ? std::nullopt : std::optional(spv::OpSelect);
  if (from->isIntOrIntVectorTy(1)) return logicalOpcode(instruction);
  // An integer of 128 bits fills the vector that holds it.
  if (isa<BitCastInst>(instruction) && (from->isIntegerTy(128) || to->isIntegerTy(128)))
    return spv::OpBitcast;
  if (!hasNativeWidth(from) || !hasNativeWidth(to)) return {};
  if (const auto* comparison = dyn_cast<CmpInst>(&instruction))
    return comparisonOpcode(comparison->getPredicate());
  if (to->isIntOrIntVectorTy(1)) return {};
  switch (instruction.getOpcode()) {
  case Instruction::FNeg: return spv::OpFNegate;
  case Instruction::Add: return spv::OpIAdd;
  case Instruction::FAdd: return spv::OpFAdd;
  case Instruction::Sub: return spv::OpISub;
  case Instruction::FSub: return spv::OpFSub;
  case Instruction::Mul: return spv::OpIMul;
  case Instruction::FMul: return spv::OpFMul;
  case Instruction::UDiv: return spv::OpUDiv;
  case Instruction::SDiv: return spv::OpSDiv;
  case Instruction::FDiv: return spv::OpFDiv;
  case Instruction::URem: return spv::OpUMod;
  case Instruction::SRem: return spv::OpSRem;
  case Instruction::FRem: return spv::OpFRem;
  case Instruction::Shl: return spv::OpShiftLeftLogical;
  case Instruction::LShr: return spv::OpShiftRightLogical;
  case Instruction::AShr: return spv::OpShiftRightArithmetic;
  case Instruction::And: return spv::OpBitwiseAnd;
  case Instruction::Or: return spv::OpBitwiseOr;
  case Instruction::Xor: return spv::OpBitwiseXor;
  case Instruction::Trunc:
  case Instruction::ZExt: return spv::OpUConvert;
  case Instruction::SExt: return spv::OpSConvert;
  case Instruction::FPToUI: return spv::OpConvertFToU;
  case Instruction::FPToSI: return spv::OpConvertFToS;
  case Instruction::UIToFP: return spv::OpConvertUToF;
  case Instruction::SIToFP: return spv::OpConvertSToF;
  case Instruction::FPTrunc:
  case Instruction::FPExt: return spv::OpFConvert;
  case Instruction::PtrToAddr:
  case Instruction::PtrToInt: return spv::OpConvertPtrToU;
  case Instruction::IntToPtr: return spv::OpConvertUToPtr;
  case Instruction::BitCast: return spv::OpBitcast;
  case Instruction::AddrSpaceCast: return spaceCastOpcode(from, to);
  default: return {};
  }
}

uint32_t fastMathMode(FastMathFlags flags) {
  uint32_t mode = 0;
  if (flags.noNaNs()) mode |= spv::FPFastMathModeNotNaNMask;
  if (flags.noInfs()) mode |= spv::FPFastMathModeNotInfMask;
  if (flags.noSignedZeros()) mode |= spv::FPFastMathModeNSZMask;
  if (flags.allowReciprocal()) mode |= spv::FPFastMathModeAllowRecipMask;
  if (flags.isFast()) mode |= spv::FPFastMathModeFastMask;
  return mode;
}

} // namespace weft::compiler::spirv
