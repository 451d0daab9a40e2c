// The maths, integer, common, geometric and relational functions, and shuffles.
#include "compiler/backends/spirv/lower_builtins.h"
#include "compiler/common/components.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

using namespace OpenCLLIB;

struct FloatFunction {
  StringRef name;
  unsigned arguments;
  Entrypoints number;
};

struct IntegerFunction {
  StringRef name;
  unsigned arguments;
  Entrypoints ifSigned;
  Entrypoints ifUnsigned;
};

// clang-format off
constexpr FloatFunction floatFunctions[] = {
    {"acos", 1, Acos}, {"acosh", 1, Acosh}, {"acospi", 1, Acospi}, {"asin", 1, Asin}, {"asinh", 1, Asinh},
    {"asinpi", 1, Asinpi}, {"atan", 1, Atan}, {"atan2", 2, Atan2}, {"atanh", 1, Atanh}, {"atanpi", 1, Atanpi},
    {"atan2pi", 2, Atan2pi}, {"cbrt", 1, Cbrt}, {"ceil", 1, Ceil}, {"copysign", 2, Copysign}, {"cos", 1, Cos},
    {"cosh", 1, Cosh}, {"cospi", 1, Cospi}, {"erfc", 1, Erfc}, {"erf", 1, Erf}, {"exp", 1, Exp},
    {"exp2", 1, Exp2}, {"exp10", 1, Exp10}, {"expm1", 1, Expm1}, {"fabs", 1, Fabs}, {"fdim", 2, Fdim},
    {"floor", 1, Floor}, {"fma", 3, Fma}, {"fmax", 2, Fmax}, {"fmin", 2, Fmin}, {"fmod", 2, Fmod},
    {"fract", 2, Fract}, {"frexp", 2, Frexp}, {"hypot", 2, Hypot}, {"ilogb", 1, Ilogb}, {"ldexp", 2, Ldexp},
    {"lgamma", 1, Lgamma}, {"lgamma_r", 2, Lgamma_r}, {"log", 1, Log}, {"log2", 1, OpenCLLIB::Log2},
    {"log10", 1, Log10}, {"log1p", 1, Log1p}, {"logb", 1, Logb}, {"mad", 3, Mad}, {"maxmag", 2, Maxmag},
    {"minmag", 2, Minmag}, {"modf", 2, Modf}, {"nextafter", 2, Nextafter}, {"pow", 2, Pow}, {"pown", 2, Pown},
    {"powr", 2, Powr}, {"remainder", 2, Remainder}, {"remquo", 3, Remquo}, {"rint", 1, Rint},
    {"rootn", 2, Rootn}, {"round", 1, Round}, {"rsqrt", 1, Rsqrt}, {"sin", 1, Sin}, {"sincos", 2, Sincos},
    {"sinh", 1, Sinh}, {"sinpi", 1, Sinpi}, {"sqrt", 1, Sqrt}, {"tan", 1, Tan}, {"tanh", 1, Tanh},
    {"tanpi", 1, Tanpi}, {"tgamma", 1, Tgamma}, {"trunc", 1, Trunc}, {"half_cos", 1, Half_cos},
    {"half_divide", 2, Half_divide}, {"half_exp", 1, Half_exp}, {"half_exp2", 1, Half_exp2},
    {"half_exp10", 1, Half_exp10}, {"half_log", 1, Half_log}, {"half_log2", 1, Half_log2},
    {"half_log10", 1, Half_log10}, {"half_powr", 2, Half_powr}, {"half_recip", 1, Half_recip},
    {"half_rsqrt", 1, Half_rsqrt}, {"half_sin", 1, Half_sin}, {"half_sqrt", 1, Half_sqrt},
    {"half_tan", 1, Half_tan}, {"native_cos", 1, Native_cos}, {"native_divide", 2, Native_divide},
    {"native_exp", 1, Native_exp}, {"native_exp2", 1, Native_exp2}, {"native_exp10", 1, Native_exp10},
    {"native_log", 1, Native_log}, {"native_log2", 1, Native_log2}, {"native_log10", 1, Native_log10},
    {"native_powr", 2, Native_powr}, {"native_recip", 1, Native_recip}, {"native_rsqrt", 1, Native_rsqrt},
    {"native_sin", 1, Native_sin}, {"native_sqrt", 1, Native_sqrt}, {"native_tan", 1, Native_tan},
    {"degrees", 1, Degrees}, {"mix", 3, Mix}, {"radians", 1, Radians}, {"step", 2, Step},
    {"smoothstep", 3, Smoothstep}, {"sign", 1, Sign}, {"cross", 2, Cross}, {"distance", 2, Distance},
    {"length", 1, Length}, {"normalize", 1, Normalize}, {"fast_distance", 2, Fast_distance},
    {"fast_length", 1, Fast_length}, {"fast_normalize", 1, Fast_normalize}, {"clamp", 3, FClamp},
    {"max", 2, FMax_common}, {"min", 2, FMin_common}, {"bitselect", 3, Bitselect}, {"select", 3, Select},
    {"shuffle", 2, Shuffle}, {"shuffle2", 3, Shuffle2},
};

constexpr IntegerFunction integerFunctions[] = {
    {"abs", 1, SAbs, UAbs}, {"abs_diff", 2, SAbs_diff, UAbs_diff}, {"add_sat", 2, SAdd_sat, UAdd_sat},
    {"bitselect", 3, Bitselect, Bitselect}, {"clamp", 3, SClamp, UClamp}, {"clz", 1, Clz, Clz},
    {"ctz", 1, Ctz, Ctz}, {"hadd", 2, SHadd, UHadd}, {"mad24", 3, SMad24, UMad24},
    {"mad_hi", 3, SMad_hi, UMad_hi}, {"mad_sat", 3, SMad_sat, UMad_sat}, {"max", 2, SMax, UMax},
    {"min", 2, SMin, UMin}, {"mul24", 2, SMul24, UMul24}, {"mul_hi", 2, SMul_hi, UMul_hi},
    {"nan", 1, Nan, Nan}, {"popcount", 1, Popcount, Popcount}, {"rhadd", 2, SRhadd, URhadd},
    {"rotate", 2, Rotate, Rotate}, {"select", 3, Select, Select}, {"shuffle", 2, Shuffle, Shuffle},
    {"shuffle2", 3, Shuffle2, Shuffle2}, {"sub_sat", 2, SSub_sat, USub_sat},
    {"upsample", 2, S_Upsample, U_Upsample},
};
// clang-format on

std::optional<Entrypoints> numberOf(const BuiltinCall& call) {
  auto matches = [&](const auto& entry) { return entry.name == call.name && entry.arguments == call.size(); };
  if (call[0]->getType()->isFPOrFPVectorTy()) {
    const FloatFunction* found = find_if(floatFunctions, matches);
    return found == std::end(floatFunctions) ? std::nullopt : std::optional(found->number);
  }
  const IntegerFunction* found = find_if(integerFunctions, matches);
  if (found == std::end(integerFunctions) || !call[0]->getType()->isIntOrIntVectorTy()) return {};
  return call.parameters[0].isUnsigned ? found->ifUnsigned : found->ifSigned;
}

/// The booleans of a relational function of floats.
Value* relation(const BuiltinCall& call, OperationBuilder& builder) {
  auto predicate = StringSwitch<std::optional<CmpInst::Predicate>>(call.name)
                       .Case("isequal", CmpInst::FCMP_OEQ)
                       .Case("isnotequal", CmpInst::FCMP_UNE)
                       .Case("isgreater", CmpInst::FCMP_OGT)
                       .Case("isgreaterequal", CmpInst::FCMP_OGE)
                       .Case("isless", CmpInst::FCMP_OLT)
                       .Case("islessequal", CmpInst::FCMP_OLE)
                       .Case("islessgreater", CmpInst::FCMP_ONE)
                       .Case("isordered", CmpInst::FCMP_ORD)
                       .Case("isunordered", CmpInst::FCMP_UNO)
                       .Default({});
  if (predicate && call.size() == 2) return builder.CreateFCmp(*predicate, call[0], call[1]);
  auto opcode = StringSwitch<std::optional<spv::Op>>(call.name)
                    .Case("isnan", spv::OpIsNan)
                    .Case("isinf", spv::OpIsInf)
                    .Case("isfinite", spv::OpIsFinite)
                    .Case("isnormal", spv::OpIsNormal)
                    .Case("signbit", spv::OpSignBitSet)
                    .Default({});
  if (!opcode || call.size() != 1) return nullptr;
  return builder.operation(*opcode, CmpInst::makeCmpResultType(call[0]->getType()), {call[0]});
}

} // namespace

Value* lowerMaths(const BuiltinCall& call, OperationBuilder& builder) {
  if (call.size() == 0) return nullptr;
  Type* type = call.type();
  if (std::optional<Entrypoints> number = numberOf(call)) {
    Operands operands = call.operands();
    // Only OpenCL C lets a scalar stand for a vector.
    for (Operand& operand : operands)
      if (type->isVectorTy() && !operand.pointee && !operand.value->getType()->isVectorTy())
        operand.value = builder.CreateVectorSplat(componentCount(type), operand.value);
    return builder.extended(*number, type, operands);
  }
  Type* given = call[0]->getType();
  if (given->isIntOrIntVectorTy() && call.size() == 1 && (call.name == "any" || call.name == "all")) {
    Value* signs = builder.CreateIsNeg(call[0]);
    if (given->isVectorTy())
      signs = builder.operation(call.name == "any" ? spv::OpAny : spv::OpAll, builder.getInt1Ty(), {signs});
    return builder.CreateZExt(signs, type);
  }
  if (!given->isFPOrFPVectorTy()) return nullptr;
  if (call.name == "dot" && call.size() == 2 && componentCount(given) <= 4)
    return given->isVectorTy() ? builder.operation(spv::OpDot, type, call.operands())
                               : builder.CreateFMul(call[0], call[1]);
  Value* truth = relation(call, builder);
  return truth ? builder.CreateIntCast(truth, type, /*isSigned=*/type->isVectorTy()) : nullptr;
}

} // namespace weft::compiler::spirv
