#include "compiler/passes/prepare/collectives.h"

#include "abi/gpu.h"
#include "compiler/analysis/item_function.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

Value* answerQuery(StringRef name, Function& function, unsigned size, IRBuilder<>& builder) {
  if (name == primitive::subGroupMaxSize) return builder.getInt32(size);
  Value* lane = size == 1 ? static_cast<Value*>(builder.getInt64(0)) : paramOf(function, Param::Lane);
  Value* answer =
      name == primitive::subGroupLocalId
          ? lane
          : builder.CreateLShr(builder.CreateNUWSub(paramOf(function, Param::Item), lane), Log2_32(size));
  return builder.CreateTrunc(answer, builder.getInt32Ty(), "", true, true);
}

} // namespace

void defineGroupAccumulator(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  // A GPU has a word for each sub-group.
  const TargetMachine& machine = lowering.machine;
  unsigned words = machine.getTargetTriple().isGPU() ? abi::maxGpuGroupSize / warpSizeOf(machine) : 1;
  GlobalVariable* accumulator = nullptr;
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    if (calleeName(call) != primitive::groupAccumulator) continue;
    Type* type = ArrayType::get(Type::getInt64Ty(function.getContext()), words);
    if (!accumulator)
      accumulator = new GlobalVariable(lowering.module, type, false, GlobalValue::InternalLinkage,
                                       PoisonValue::get(type), "accumulator", nullptr,
                                       GlobalValue::NotThreadLocal, LocalSpace);
    call.replaceAllUsesWith(accumulator);
    call.eraseFromParent();
  }
  kernel.needsOrder |= accumulator != nullptr;
}

void lowerSubGroups(Kernel& kernel, Lowering&) {
  unsigned size = kernel.code.subGroupSize;
  if (!usesSubGroups(*kernel.function)) return;
  Function& function = *kernel.function;
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    IRBuilder<> builder(&call);
    StringRef name = calleeName(call);
    CrossLane kind = crossLaneKind(call);
    if (name.starts_with(primitive::subGroupPrefix)) {
      call.replaceAllUsesWith(answerQuery(name, function, size, builder));
    } else if (kind == CrossLane::None) {
      continue;
    } else if (size > 1 && kind == CrossLane::Barrier) {
      // Other work-items write through the same pointers before it.
      kernel.forgetRestrict();
      continue;
    } else if (size > 1) {
      cast<CallInst>(call).setOnlyAccessesInaccessibleMemory();
      cast<CallInst>(call).addFnAttr(Attribute::WillReturn);
      continue;
    } else if (kind != CrossLane::Barrier) {
      call.replaceAllUsesWith(builder.CreateZExt(call.getOperand(0), call.getType()));
    }
    call.eraseFromParent();
  }
  const auto& [row, height, depth] = kernel.localSize;
  bool rowsHoldSubGroups =
      size == 1 || (height == 1 && depth == 1) || (row && row % size == 0 && kernel.hasUniformGroups);
  kernel.order = rowsHoldSubGroups ? ItemOrder::Linear : ItemOrder::Flat;
  kernel.subGroupWidth = size;
}

} // namespace weft::compiler
