#include "compiler/backends/cpu/half_routines.h"

#include "compiler/backends/codegen.h"
#include "compiler/common/half_bits.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// Rounds towards zero, and sets the last bit if that lost anything. Rounding again is then as good as
/// rounding once.
Value* roundToOdd(IRBuilder<>& builder, Value* wide) {
  Value* nearest = builder.CreateFPTrunc(wide, builder.getFloatTy());
  Value* own = builder.CreateUnaryIntrinsic(Intrinsic::fabs, builder.CreateFPExt(nearest, wide->getType()));
  Value* given = builder.CreateUnaryIntrinsic(Intrinsic::fabs, wide);
  Type* word = builder.getInt32Ty();
  Value* bits = builder.CreateSub(builder.CreateBitCast(nearest, word),
                                  builder.CreateZExt(builder.CreateFCmpOGT(own, given), word));
  return builder.CreateBitCast(
      builder.CreateOr(bits, builder.CreateZExt(builder.CreateFCmpONE(own, given), word)),
      builder.getFloatTy());
}

struct Routine {
  StringRef name;
  Type::TypeID from;
  Type::TypeID to;
};

constexpr Routine routines[] = {{"__extendhfsf2", Type::HalfTyID, Type::FloatTyID},
                                {"__extendhfdf2", Type::HalfTyID, Type::DoubleTyID},
                                {"__truncsfhf2", Type::FloatTyID, Type::HalfTyID},
                                {"__truncdfhf2", Type::DoubleTyID, Type::HalfTyID}};

void define(const Routine& routine, Module& module) {
  LLVMContext& context = module.getContext();
  Type* result = Type::getPrimitiveType(context, routine.to);
  Function* function =
      Function::Create(FunctionType::get(result, Type::getPrimitiveType(context, routine.from), false),
                       GlobalValue::ExternalLinkage, routine.name, module);
  function->setVisibility(GlobalValue::HiddenVisibility);
  IRBuilder<> builder(BasicBlock::Create(context, "", function));
  Value* given = function->getArg(0);
  builder.CreateRet(
      routine.from == Type::HalfTyID
          ? builder.CreateFPExt(extendHalves(builder, given), result)
          : roundToHalves(builder, routine.from == Type::DoubleTyID ? roundToOdd(builder, given) : given));
}

} // namespace

bool isHalfRoutine(StringRef name) {
  return any_of(routines, [&](const Routine& routine) { return routine.name == name; });
}

Expected<std::string> makeHalfRoutines(TargetMachine& machine) {
  LLVMContext context;
  Module module("half", context);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (const Routine& routine : routines) define(routine, module);
  return generateCode(module, machine, CodeGenFileType::ObjectFile);
}

} // namespace weft::compiler
