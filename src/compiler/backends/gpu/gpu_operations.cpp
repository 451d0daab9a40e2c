#include "compiler/backends/gpu/gpu_operations.h"

#include "compiler/analysis/item_function.h"
#include "compiler/backends/gpu/warp_masks.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace weft::compiler {
namespace {

Value* linearLocalId(IRBuilder<>& builder) {
  const Function& function = *builder.GetInsertBlock()->getParent();
  Value* id = builder.getInt32(0);
  for (unsigned dimension : {2, 1, 0}) {
    auto get = [&](Param param) {
      return builder.CreateTrunc(paramOf(function, param, dimension), id->getType());
    };
    id = builder.CreateNUWAdd(builder.CreateNUWMul(id, get(Param::LocalSize)), get(Param::LocalId));
  }
  return id;
}

} // namespace

Value* hiddenZero(IRBuilder<>& builder) {
  // No block has a megabyte of shared memory.
  return builder.CreateLShr(builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {}), 20);
}

GpuOperations::GpuOperations(const TargetMachine& machine)
    : nvidia(machine.getTargetTriple().isNVPTX()), warp(warpSizeOf(machine)) {}

Value* GpuOperations::localId(IRBuilder<>& builder, unsigned dimension) const {
  using namespace Intrinsic;
  constexpr std::array ptx{nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z};
  constexpr std::array amd{amdgcn_workitem_id_x, amdgcn_workitem_id_y, amdgcn_workitem_id_z};
  return builder.CreateIntrinsic(nvidia ? ID{ptx[dimension]} : ID{amd[dimension]}, {});
}

Value* GpuOperations::groupId(IRBuilder<>& builder, unsigned dimension) const {
  using namespace Intrinsic;
  constexpr std::array ptx{nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y,
                           nvvm_read_ptx_sreg_ctaid_z};
  constexpr std::array amd{amdgcn_workgroup_id_x, amdgcn_workgroup_id_y, amdgcn_workgroup_id_z};
  return builder.CreateIntrinsic(nvidia ? ID{ptx[dimension]} : ID{amd[dimension]}, {});
}

void GpuOperations::barrier(IRBuilder<>& builder, bool isWholeGroup, Value* members) const {
  if (nvidia && isWholeGroup) {
    builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  } else if (nvidia) {
    builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {members});
  } else {
    SyncScope::ID scope =
        builder.getContext().getOrInsertSyncScopeID(isWholeGroup ? "workgroup" : "wavefront");
    builder.CreateFence(AtomicOrdering::Release, scope);
    builder.CreateIntrinsic(isWholeGroup ? Intrinsic::amdgcn_s_barrier : Intrinsic::amdgcn_wave_barrier, {});
    builder.CreateFence(AtomicOrdering::Acquire, scope);
  }
}

Value* GpuOperations::shuffle(IRBuilder<>& builder, Value* value, Value* from, Value* members) const {
  if (value->getType()->isIntegerTy(64)) {
    auto half = [&](uint64_t shift) {
      Value* part = builder.CreateTrunc(builder.CreateLShr(value, shift), builder.getInt32Ty());
      return builder.CreateShl(builder.CreateZExt(shuffle(builder, part, from, members), value->getType()),
                               shift);
    };
    Value* low = half(0);
    return builder.CreateOr(low, half(32));
  }
  if (!nvidia)
    return builder.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute, {builder.CreateShl(from, 2), value});
  return builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                 {members, value, from, builder.getInt32(warp - 1)});
}

Value* GpuOperations::ballot(IRBuilder<>& builder, Value* predicate, Value* members) const {
  Value* bits = nvidia
                    ? builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {members, predicate})
                    : builder.CreateIntrinsic(builder.getIntNTy(warp), Intrinsic::amdgcn_ballot, {predicate});
  return builder.CreateZExt(bits, builder.getInt64Ty());
}

void GpuOperations::lowerCooperation(CallInst& call, Value* members) const {
  IRBuilder<> builder(&call);
  CrossLane kind = crossLaneKind(call);
  if (kind == CrossLane::Ballot)
    call.replaceAllUsesWith(ballot(builder, call.getArgOperand(0), members));
  else if (kind == CrossLane::Shuffle)
    call.replaceAllUsesWith(shuffle(builder, call.getArgOperand(0), call.getArgOperand(1), members));
  else
    barrier(builder, isBarrier(call), members);
  call.eraseFromParent();
}

Value* GpuOperations::answerQuery(StringRef name, CallInst& call) const {
  IRBuilder<> builder(&call);
  if (name == primitive::hasTextures) return builder.getInt1(nvidia);
  if (name == primitive::subGroupMaxSize) return builder.getInt32(warp);
  if (name == primitive::subGroupId) return builder.CreateLShr(linearLocalId(builder), Log2_32(warp));
  if (name == primitive::subGroupLocalId) return builder.CreateAnd(linearLocalId(builder), warp - 1);
  if (name == primitive::isLocal)
    return builder.CreateIntrinsic(nvidia ? Intrinsic::ID{Intrinsic::nvvm_isspacep_shared}
                                          : Intrinsic::ID{Intrinsic::amdgcn_is_shared},
                                   {call.getArgOperand(0)});
  if (name == primitive::isPrivate)
    return builder.CreateIntrinsic(nvidia ? Intrinsic::ID{Intrinsic::nvvm_isspacep_local}
                                          : Intrinsic::ID{Intrinsic::amdgcn_is_private},
                                   {call.getArgOperand(0)});
  return nullptr;
}

void GpuOperations::narrowScope(Instruction& atomic) const {
  // The library orders memory within a group as if the group were one thread, which it is on a CPU.
  bool isWithinGroup = getAtomicSyncScopeID(&atomic) == SyncScope::SingleThread ||
                       any_of(atomic.operands(), [](const Value* operand) {
                         return operand->getType()->isPointerTy() &&
                                operand->getType()->getPointerAddressSpace() == LocalSpace;
                       });
  StringRef scope = isWithinGroup ? (nvidia ? "block" : "workgroup") : (nvidia ? "device" : "agent");
  setAtomicSyncScopeID(&atomic, atomic.getContext().getOrInsertSyncScopeID(scope));
}

void GpuOperations::lowerPrimitives(Function& function, Optimiser& optimiser) const {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (instruction.isAtomic()) narrowScope(instruction);
    // Some of AMD's models count cycles in only 20 bits.
    if (!nvidia && readsClock(instruction))
      cast<CallInst>(instruction)
          .setCalledFunction(
              Intrinsic::getOrInsertDeclaration(function.getParent(), Intrinsic::readsteadycounter));
    StringRef name = calleeName(instruction);
    Value* answer =
        name.starts_with(primitive::prefix) ? answerQuery(name, cast<CallInst>(instruction)) : nullptr;
    if (!answer) continue;
    instruction.replaceAllUsesWith(answer);
    instruction.eraseFromParent();
  }
  // AMD's lanes run in lock step, and meet again where the source has them meet.
  WarpMasks masks = nvidia ? computeWarpMasks(function, optimiser) : WarpMasks();
  for (Instruction& call : make_early_inc_range(instructions(function)))
    if (isBarrier(call) || crossLaneKind(call) != CrossLane::None)
      lowerCooperation(cast<CallInst>(call), masks.lookup(call.getParent()));
}

} // namespace weft::compiler
