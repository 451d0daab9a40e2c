// The functions that a work-group or a sub-group calls together.
#include "compiler/backends/spirv/lower_builtins.h"
#include "compiler/common/components.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

Value* lowerCopy(const BuiltinCall& call, OperationBuilder& builder) {
  Operand group = builder.getInt32(spv::ScopeWorkgroup);
  if (call.name == "prefetch" && call.size() == 2) return PoisonValue::get(builder.getInt32Ty());
  if (call.name == "wait_group_events" && call.size() == 2)
    return builder.operation(
        spv::OpGroupWaitEvents, call.type(),
        {group, call[0], {call[1], TargetExtType::get(builder.getContext(), "spirv.Event")}});
  bool isStrided = call.name == "async_work_group_strided_copy" && call.size() == 5;
  if (!isStrided && (call.name != "async_work_group_copy" || call.size() != 4)) return nullptr;
  return builder.operation(spv::OpGroupAsyncCopy, call.type(),
                           {group, call.operand(0), call.operand(1), call[2],
                            isStrided ? call[3] : builder.getInt64(1), call[call.size() - 1]});
}

/// `name` is what follows "work_group_" or "sub_group_".
Value* lowerUniform(const BuiltinCall& call, StringRef name, Value* group, OperationBuilder& builder) {
  if (call.size() == 0) return nullptr;
  if (name == "all" || name == "any")
    return builder.CreateZExt(builder.operation(name == "all" ? spv::OpGroupAll : spv::OpGroupAny,
                                                builder.getInt1Ty(),
                                                {group, builder.CreateIsNotNull(call[0])}),
                              call.type());
  if (name == "broadcast" && call.size() > 1) {
    Value* id = call[1];
    if (call.size() > 2) {
      id = PoisonValue::get(FixedVectorType::get(id->getType(), call.size() - 1));
      for (unsigned index = 1; index < call.size(); ++index)
        id = builder.CreateInsertElement(id, call[index], index - 1);
    }
    return builder.operation(spv::OpGroupBroadcast, call.type(), {group, call[0], id});
  }
  auto [how, what] = name.rsplit('_');
  auto kind = StringSwitch<std::optional<spv::GroupOperation>>(how)
                  .Case("reduce", spv::GroupOperationReduce)
                  .Case("scan_inclusive", spv::GroupOperationInclusiveScan)
                  .Case("scan_exclusive", spv::GroupOperationExclusiveScan)
                  .Default({});
  bool isFloat = call.type()->isFloatingPointTy();
  bool isUnsigned = call.parameters[0].isUnsigned;
  spv::Op opcode = StringSwitch<spv::Op>(what)
                       .Case("add", isFloat ? spv::OpGroupFAdd : spv::OpGroupIAdd)
                       .Case("min", isFloat      ? spv::OpGroupFMin
                                    : isUnsigned ? spv::OpGroupUMin
                                                 : spv::OpGroupSMin)
                       .Case("max", isFloat      ? spv::OpGroupFMax
                                    : isUnsigned ? spv::OpGroupUMax
                                                 : spv::OpGroupSMax)
                       .Default(spv::OpNop);
  if (!kind || opcode == spv::OpNop) return nullptr;
  return builder.operation(opcode, call.type(), {group, builder.literal(*kind), call[0]});
}

struct NonUniformFunction {
  /// What follows "sub_group_".
  StringRef name;
  spv::Op opcode;
  spv::Capability capability;
  /// Where OpenCL C has an `int`, SPIR-V has a boolean.
  bool takesTruth = false;
  bool givesTruth = false;
  std::optional<spv::GroupOperation> kind = {};
};

constexpr spv::Capability vote = spv::CapabilityGroupNonUniformVote;
constexpr spv::Capability ballot = spv::CapabilityGroupNonUniformBallot;
constexpr NonUniformFunction nonUniformFunctions[] = {
    {"elect", spv::OpGroupNonUniformElect, spv::CapabilityGroupNonUniform, false, true},
    {"non_uniform_all", spv::OpGroupNonUniformAll, vote, true, true},
    {"non_uniform_any", spv::OpGroupNonUniformAny, vote, true, true},
    {"non_uniform_all_equal", spv::OpGroupNonUniformAllEqual, vote, false, true},
    {"non_uniform_broadcast", spv::OpGroupNonUniformBroadcast, ballot},
    {"broadcast_first", spv::OpGroupNonUniformBroadcastFirst, ballot},
    {"ballot", spv::OpGroupNonUniformBallot, ballot, true},
    {"inverse_ballot", spv::OpGroupNonUniformInverseBallot, ballot, false, true},
    {"ballot_bit_extract", spv::OpGroupNonUniformBallotBitExtract, ballot, false, true},
    {"ballot_bit_count", spv::OpGroupNonUniformBallotBitCount, ballot, false, false,
     spv::GroupOperationReduce},
    {"ballot_inclusive_scan", spv::OpGroupNonUniformBallotBitCount, ballot, false, false,
     spv::GroupOperationInclusiveScan},
    {"ballot_exclusive_scan", spv::OpGroupNonUniformBallotBitCount, ballot, false, false,
     spv::GroupOperationExclusiveScan},
    {"ballot_find_lsb", spv::OpGroupNonUniformBallotFindLSB, ballot},
    {"ballot_find_msb", spv::OpGroupNonUniformBallotFindMSB, ballot},
    {"shuffle", spv::OpGroupNonUniformShuffle, spv::CapabilityGroupNonUniformShuffle},
    {"shuffle_xor", spv::OpGroupNonUniformShuffleXor, spv::CapabilityGroupNonUniformShuffle},
    {"shuffle_up", spv::OpGroupNonUniformShuffleUp, spv::CapabilityGroupNonUniformShuffleRelative},
    {"shuffle_down", spv::OpGroupNonUniformShuffleDown, spv::CapabilityGroupNonUniformShuffleRelative},
};

/// Before SPIR-V 1.5, a broadcast must name its source by a constant. A shuffle need not, but takes scalars.
Value* broadcastByShuffles(const BuiltinCall& call, Value* group, OperationBuilder& builder) {
  builder.binary.require(spv::CapabilityGroupNonUniformShuffle);
  auto shuffle = [&](Value* value) {
    return builder.operation(spv::OpGroupNonUniformShuffle, value->getType(), {group, value, call[1]});
  };
  if (!call.type()->isVectorTy()) return shuffle(call[0]);
  Value* result = call[0];
  for (unsigned index = 0; index < componentCount(call.type()); ++index)
    result =
        builder.CreateInsertElement(result, shuffle(builder.CreateExtractElement(call[0], index)), index);
  return result;
}

Value* lowerNonUniform(const BuiltinCall& call, StringRef name, Value* group, OperationBuilder& builder) {
  const NonUniformFunction* function =
      std::ranges::find(nonUniformFunctions, name, &NonUniformFunction::name);
  if (function == std::end(nonUniformFunctions)) return nullptr;
  if (function->opcode == spv::OpGroupNonUniformBroadcast && !isa<ConstantInt>(call[1]))
    return broadcastByShuffles(call, group, builder);
  builder.binary.require(function->capability);
  Operands operands{group};
  if (function->kind) operands.push_back(builder.literal(*function->kind));
  for (Value* argument : call.call.args())
    operands.emplace_back(function->takesTruth ? builder.CreateIsNotNull(argument) : argument);
  if (!function->givesTruth) return builder.operation(function->opcode, call.type(), operands);
  return builder.CreateZExt(builder.operation(function->opcode, builder.getInt1Ty(), operands), call.type());
}

} // namespace

Value* lowerGroupFunction(const BuiltinCall& call, OperationBuilder& builder) {
  StringRef name = call.name;
  bool isSubGroup = name.consume_front("sub_group_");
  if (!isSubGroup && !name.consume_front("work_group_")) return lowerCopy(call, builder);
  Value* group = builder.getInt32(isSubGroup ? spv::ScopeSubgroup : spv::ScopeWorkgroup);
  if (Value* result = lowerUniform(call, name, group, builder)) {
    builder.binary.require(spv::CapabilityGroups);
    return result;
  }
  return isSubGroup ? lowerNonUniform(call, name, group, builder) : nullptr;
}

} // namespace weft::compiler::spirv
