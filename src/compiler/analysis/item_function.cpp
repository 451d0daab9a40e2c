#include "compiler/analysis/item_function.h"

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
  for (const Instruction& instruction : instructions(function))
    if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
      size += *variable->getAllocationSize(function.getDataLayout());
  return size;
}

bool isBarrier(const Instruction& instruction) { return calleeName(instruction) == barrierName; }

bool hasBarriers(const Function& function) { return any_of(instructions(function), isBarrier); }

bool isPipeCall(const Instruction& instruction) {
  return calleeName(instruction).starts_with("__weft_import_pipe_");
}

CrossLane crossLaneKind(const Instruction& instruction) {
  StringRef name = calleeName(instruction);
  if (!name.consume_front("__weft_lanes_")) return CrossLane::None;
  return name == "ballot" ? CrossLane::Ballot : name == "barrier" ? CrossLane::Barrier : CrossLane::Shuffle;
}

bool isReciprocalRoot(const Instruction& instruction) {
  return calleeName(instruction).starts_with("__weft_math_rsqrt");
}

bool isImportedMath(const Instruction& instruction) {
  return calleeName(instruction).starts_with(importedMathPrefix);
}

} // namespace weft::compiler
