#include "compiler/analysis/item_function.h"

#include "compiler/analysis/routines.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {
StringRef calleeName(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

bool usesDimension(const Function& function, unsigned dimension) {
  return !paramOf(function, Param::LocalId, dimension)->use_empty() ||
         !paramOf(function, Param::GlobalId, dimension)->use_empty();
}

bool usesGroups(const Function& function, unsigned dimension) {
  return !paramOf(function, Param::LocalId, dimension)->use_empty() ||
         !paramOf(function, Param::GroupId, dimension)->use_empty();
}

bool usesLocalMemory(const Function& function) {
  return any_of(function.args(), [](const Argument& argument) {
    return argument.getType()->isPointerTy() && argument.getType()->getPointerAddressSpace() == LocalSpace &&
           !argument.use_empty();
  });
}

uint64_t privateMemorySize(const Function& function) {
  uint64_t size = 0;
  forEachInstruction(function, [&](const Instruction& instruction) {
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      size += *variable->getAllocationSize(function.getDataLayout());
  });
  return size;
}

bool isBarrier(const Instruction& instruction) { return calleeName(instruction) == primitive::barrier; }

bool hasBarriers(const Function& function) { return any_of(instructions(function), isBarrier); }

bool isPipeCall(const Instruction& instruction) {
  return calleeName(instruction).starts_with(primitive::pipePrefix);
}

CrossLane crossLaneKind(const Instruction& instruction) {
  StringRef name = calleeName(instruction);
  if (!name.starts_with(primitive::lanesPrefix)) return CrossLane::None;
  return name == primitive::lanesBallot    ? CrossLane::Ballot
         : name == primitive::lanesBarrier ? CrossLane::Barrier
                                           : CrossLane::Shuffle;
}

bool isReciprocalRoot(const Instruction& instruction) {
  return calleeName(instruction).starts_with(primitive::reciprocalRootPrefix);
}

bool isImportedMath(const Instruction& instruction) {
  return calleeName(instruction).starts_with(primitive::mathPrefix);
}

bool isDotProduct(const Instruction& instruction) {
  return calleeName(instruction).starts_with(primitive::dotPrefix);
}

bool readsClock(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::readcyclecounter;
}

bool usesSubGroups(const Function& function) {
  return any_of(instructions(function), [](const Instruction& call) {
    return calleeName(call).starts_with(primitive::subGroupPrefix) || crossLaneKind(call) != CrossLane::None;
  });
}

} // namespace weft::compiler
