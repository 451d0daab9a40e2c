// The functions whose names spell a type, a count or a rounding: convert, vload and vstore.
#include "compiler/backends/spirv/lower_builtins.h"

#include <llvm/Support/Regex.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

/// `suffix` is such as "_rtz".
spv::FPRoundingMode roundingOf(StringRef suffix) {
  switch (suffix.back()) {
  case 'z': return spv::FPRoundingModeRTZ;
  case 'p': return spv::FPRoundingModeRTP;
  case 'n': return spv::FPRoundingModeRTN;
  default: return spv::FPRoundingModeRTE;
  }
}

Value* convert(const BuiltinCall& call, bool toUnsigned, bool saturates, StringRef rounding,
               OperationBuilder& builder) {
  Type* from = call[0]->getType();
  Type* to = call.type();
  bool fromUnsigned = call.parameters[0].isUnsigned;
  spv::Op opcode = spv::OpFConvert;
  if (from->isIntOrIntVectorTy() && to->isIntOrIntVectorTy()) {
    if (saturates && fromUnsigned != toUnsigned)
      return builder.operation(toUnsigned ? spv::OpSatConvertSToU : spv::OpSatConvertUToS, to, {call[0]});
    if (!saturates || to->getScalarSizeInBits() >= from->getScalarSizeInBits())
      return builder.CreateIntCast(call[0], to, !fromUnsigned);
    opcode = toUnsigned ? spv::OpUConvert : spv::OpSConvert;
    rounding = {};
  } else if (from == to) {
    return call[0];
  } else if (to->isIntOrIntVectorTy()) {
    opcode = toUnsigned ? spv::OpConvertFToU : spv::OpConvertFToS;
  } else if (from->isIntOrIntVectorTy()) {
    opcode = fromUnsigned ? spv::OpConvertUToF : spv::OpConvertSToF;
  }
  CallInst* result = builder.operation(opcode, to, {call[0]});
  if (saturates) builder.decorate(*result, {spv::DecorationSaturatedConversion});
  if (!rounding.empty()) builder.decorate(*result, {spv::DecorationFPRoundingMode, roundingOf(rounding)});
  return result;
}

Value* load(const BuiltinCall& call, bool isHalf, bool isAligned, OperationBuilder& builder) {
  using namespace OpenCLLIB;
  Operands operands = call.operands();
  auto* vector = dyn_cast<FixedVectorType>(call.type());
  if (!vector) return builder.extended(Vload_half, call.type(), operands);
  operands.push_back(builder.literal(vector->getNumElements()));
  return builder.extended(!isHalf ? Vloadn : isAligned ? Vloada_halfn : Vload_halfn, vector, operands);
}

Value* store(const BuiltinCall& call, bool isHalf, bool isAligned, StringRef rounding,
             OperationBuilder& builder) {
  using namespace OpenCLLIB;
  Operands operands = call.operands();
  auto [plain, rounded] = !isHalf                             ? std::pair(Vstoren, Vstoren)
                          : !call[0]->getType()->isVectorTy() ? std::pair(Vstore_half, Vstore_half_r)
                          : isAligned                         ? std::pair(Vstorea_halfn, Vstorea_halfn_r)
                                                              : std::pair(Vstore_halfn, Vstore_halfn_r);
  if (!rounding.empty()) operands.push_back(builder.literal(roundingOf(rounding)));
  return builder.extended(rounding.empty() ? plain : rounded, call.type(), operands);
}

} // namespace

Value* lowerConversion(const BuiltinCall& call, OperationBuilder& builder) {
  static const Regex conversion(
      "^convert_(u?)(char|short|int|long|half|float|double)[0-9]*(_sat)?(_rt[ezpn])?$");
  static const Regex access("^v(load|store)((a?)_half[0-9]*|[0-9]+)(_rt[ezpn])?$");
  SmallVector<StringRef, 5> parts;
  if (call.size() == 1 && conversion.match(call.name, &parts))
    return convert(call, !parts[1].empty(), !parts[3].empty(), parts[4], builder);
  if (!access.match(call.name, &parts)) return nullptr;
  bool isHalf = parts[2].contains("half");
  bool isAligned = !parts[3].empty();
  if (parts[1] == "load") return call.size() == 2 ? load(call, isHalf, isAligned, builder) : nullptr;
  return call.size() == 3 ? store(call, isHalf, isAligned, parts[4], builder) : nullptr;
}

} // namespace weft::compiler::spirv
