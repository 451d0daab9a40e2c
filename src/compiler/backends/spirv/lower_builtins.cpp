#include "compiler/backends/spirv/lower_builtins.h"

#include "compiler/backends/spirv/declarations.h"
#include "compiler/common/address_space.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

struct Signature {
  std::string name;
  SmallVector<Parameter> parameters;
};

/// Reads text such as "unsigned int vector[4] const AS1*". Nothing for a type that the program declared.
std::optional<Parameter> parseParameter(StringRef text, LLVMContext& context) {
  Parameter parameter{.isUnsigned = text.consume_front("unsigned ")};
  text.consume_front("signed ");
  StringRef scalar = text.take_while([](char letter) { return isAlnum(letter) || letter == '_'; });
  parameter.data = StringSwitch<Type*>(scalar)
                       .Case("char", Type::getInt8Ty(context))
                       .Case("short", Type::getInt16Ty(context))
                       .Case("int", Type::getInt32Ty(context))
                       .Case("long", Type::getInt64Ty(context))
                       .Case("half", Type::getHalfTy(context))
                       .Case("float", Type::getFloatTy(context))
                       .Case("double", Type::getDoubleTy(context))
                       .Default(nullptr);
  if (!parameter.data && scalar != "void" && !scalar.starts_with("ocl_") && !scalar.starts_with("memory_"))
    return {};
  unsigned count = 0;
  if (StringRef rest = text.split("vector[").second; parameter.data && !rest.consumeInteger(10, count))
    parameter.data = FixedVectorType::get(parameter.data, count);
  return parameter;
}

/// Nothing if `function` cannot be a built-in one.
std::optional<Signature> signatureOf(const Function& function) {
  StringRef name = function.getName();
  if (!function.isDeclaration() || function.isIntrinsic()) return {};
  if (name.starts_with("__") || name == "printf") return Signature{name.str(), {}};
  if (!name.starts_with("_Z")) return {};
  std::string text = demangle(name);
  auto [own, list] = StringRef(text).split('(');
  Signature signature{own.str(), {}};
  if (!list.consume_back(")")) return {};
  if (!list.empty())
    for (StringRef each : split(list, ", ")) {
      std::optional<Parameter> parameter = parseParameter(each, function.getContext());
      if (!parameter) return {};
      signature.parameters.push_back(*parameter);
    }
  return signature.parameters.size() == function.arg_size() ? std::optional(signature) : std::nullopt;
}

struct Query {
  StringRef function;
  spv::BuiltIn variable;
  StringRef name;
  /// The answer for a dimension above the third.
  unsigned beyond = 0;
};

#define BUILT_IN(name) spv::BuiltIn##name, #name
constexpr Query queries[] = {
    {"get_work_dim", BUILT_IN(WorkDim)},
    {"get_global_id", BUILT_IN(GlobalInvocationId)},
    {"get_local_id", BUILT_IN(LocalInvocationId)},
    {"get_group_id", BUILT_IN(WorkgroupId)},
    {"get_global_offset", BUILT_IN(GlobalOffset)},
    {"get_global_size", BUILT_IN(GlobalSize), 1},
    {"get_local_size", BUILT_IN(WorkgroupSize), 1},
    {"get_enqueued_local_size", BUILT_IN(EnqueuedWorkgroupSize), 1},
    {"get_num_groups", BUILT_IN(NumWorkgroups), 1},
    {"get_global_linear_id", BUILT_IN(GlobalLinearId)},
    {"get_local_linear_id", BUILT_IN(LocalInvocationIndex)},
    {"get_sub_group_size", BUILT_IN(SubgroupSize)},
    {"get_max_sub_group_size", BUILT_IN(SubgroupMaxSize)},
    {"get_num_sub_groups", BUILT_IN(NumSubgroups)},
    {"get_enqueued_num_sub_groups", BUILT_IN(NumEnqueuedSubgroups)},
    {"get_sub_group_id", BUILT_IN(SubgroupId)},
    {"get_sub_group_local_id", BUILT_IN(SubgroupLocalInvocationId)},
    {"get_sub_group_eq_mask", BUILT_IN(SubgroupEqMask)},
    {"get_sub_group_ge_mask", BUILT_IN(SubgroupGeMask)},
    {"get_sub_group_gt_mask", BUILT_IN(SubgroupGtMask)},
    {"get_sub_group_le_mask", BUILT_IN(SubgroupLeMask)},
    {"get_sub_group_lt_mask", BUILT_IN(SubgroupLtMask)},
};
#undef BUILT_IN

Value* lowerQuery(const BuiltinCall& call, OperationBuilder& builder) {
  const Query* query = std::ranges::find(queries, call.name, &Query::function);
  if (query == std::end(queries)) return nullptr;
  if (call.name.ends_with("_mask")) builder.binary.require(spv::CapabilityGroupNonUniformBallot);
  if (call.size() == 0) return builder.loadBuiltIn(query->variable, query->name, call.type());
  constexpr unsigned dimensions = 3;
  Value* all =
      builder.loadBuiltIn(query->variable, query->name, FixedVectorType::get(call.type(), dimensions));
  Value* result = ConstantInt::get(call.type(), query->beyond);
  if (auto* known = dyn_cast<ConstantInt>(call[0]))
    return known->uge(dimensions) ? result : builder.CreateExtractElement(all, known);
  for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
    Value* own = builder.CreateExtractElement(all, dimension);
    result = builder.CreateSelect(builder.CreateICmpEQ(call[0], builder.getInt32(dimension)), own, result);
  }
  return result;
}

Value* lowerSpaceQuery(const BuiltinCall& call, OperationBuilder& builder) {
  if (call.name == "get_fence") {
    // The bits for local and global memory are those of the fence flags, a byte higher.
    return builder.CreateLShr(builder.operation(spv::OpGenericPtrMemSemantics, call.type(), {call[0]}), 8);
  }
  auto storage = StringSwitch<std::optional<spv::StorageClass>>(call.name)
                     .Case("__to_global", spv::StorageClassCrossWorkgroup)
                     .Case("__to_local", spv::StorageClassWorkgroup)
                     .Case("__to_private", spv::StorageClassFunction)
                     .Default({});
  if (!storage) return nullptr;
  return builder.operation(spv::OpGenericCastToPtrExplicit, call.type(),
                           {call[0], builder.literal(*storage)});
}

Value* lowerPipeFunction(const BuiltinCall& call, OperationBuilder& builder) {
  if (call.name == "__null_reserve_id") return Constant::getNullValue(call.type());
  StringRef name = call.name;
  name.consume_front("__");
  Operands operands = call.operands();
  if (bool isSubGroup = name.consume_front("sub_"); isSubGroup || name.consume_front("work_"))
    operands.insert(operands.begin(),
                    builder.getInt32(isSubGroup ? spv::ScopeSubgroup : spv::ScopeWorkgroup));
  spv::Op opcode = StringSwitch<spv::Op>(name)
                       .Case("read_pipe_2", spv::OpReadPipe)
                       .Case("write_pipe_2", spv::OpWritePipe)
                       .Case("read_pipe_4", spv::OpReservedReadPipe)
                       .Case("write_pipe_4", spv::OpReservedWritePipe)
                       .Case("reserve_read_pipe", spv::OpReserveReadPipePackets)
                       .Case("reserve_write_pipe", spv::OpReserveWritePipePackets)
                       .Case("commit_read_pipe", spv::OpCommitReadPipe)
                       .Case("commit_write_pipe", spv::OpCommitWritePipe)
                       .Case("group_reserve_read_pipe", spv::OpGroupReserveReadPipePackets)
                       .Case("group_reserve_write_pipe", spv::OpGroupReserveWritePipePackets)
                       .Case("group_commit_read_pipe", spv::OpGroupCommitReadPipe)
                       .Case("group_commit_write_pipe", spv::OpGroupCommitWritePipe)
                       .StartsWith("get_pipe_num_packets_", spv::OpGetNumPipePackets)
                       .StartsWith("get_pipe_max_packets_", spv::OpGetMaxPipePackets)
                       .Case("is_valid_reserve_id", spv::OpIsValidReserveId)
                       .Default(spv::OpNop);
  return opcode == spv::OpNop ? nullptr : builder.operation(opcode, call.type(), operands);
}

Value* lowerPrintf(const BuiltinCall& call, OperationBuilder& builder) {
  if (call.name != "printf") return nullptr;
  if (call.size() == 0 || call[0]->getType() != builder.getPtrTy(ConstantSpace) ||
      !call.type()->isIntegerTy(32))
    builder.binary.refuse("a 'printf' that is declared with other types");
  Operands operands;
  for (Value* argument : call.call.args())
    operands.emplace_back(hasNativeWidth(argument->getType())
                              ? argument
                              : builder.CreateZExtOrTrunc(argument, builder.getInt64Ty()));
  return builder.extended(OpenCLLIB::Printf, call.type(), operands);
}

} // namespace

Operand BuiltinCall::operand(unsigned index) const {
  Value* value = call.getArgOperand(index);
  return {value,
          value->getType()->isPointerTy() && index < parameters.size() ? parameters[index].data : nullptr};
}

Operands BuiltinCall::operands() const {
  return Operands(map_range(seq(size()), [&](unsigned index) { return operand(index); }));
}

void lowerBuiltins(Module& module, Binary& binary) {
  for (Function* function : to_vector(make_pointer_range(module))) {
    std::optional<Signature> signature = signatureOf(*function);
    if (!signature) continue;
    for (User* user : to_vector(function->users())) {
      auto* old = dyn_cast<CallInst>(user);
      if (!old || old->getCalledFunction() != function) continue;
      OperationBuilder builder(*old, binary);
      BuiltinCall call{*old, signature->name, signature->parameters};
      Value* result = nullptr;
      for (auto* lower : {lowerPrintf, lowerSpaceQuery, lowerPipeFunction, lowerImageFunction})
        if (!result) result = lower(call, builder);
      if (function->getName().starts_with("_Z"))
        for (auto* lower :
             {lowerQuery, lowerMaths, lowerConversion, lowerSynchronisation, lowerGroupFunction})
          if (!result) result = lower(call, builder);
      if (result) builder.replaceWith(result);
    }
  }
}

} // namespace weft::compiler::spirv
