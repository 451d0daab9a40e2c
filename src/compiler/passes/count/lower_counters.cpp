#include "compiler/passes/count/lower_counters.h"

#include "compiler/analysis/routines.h"

using namespace llvm;

namespace weft::compiler {

void emitCount(IRBuilder<>& builder, const Instruction& call, unsigned width, Value* lanes, Value* isHit) {
  std::array<Value*, abi::CountWords> words{};
  words[abi::CountRuns] = builder.getInt64(1);
  words[abi::CountSlots] = builder.getInt64(width);
  words[abi::CountLanes] = lanes;
  words[abi::CountHits] = isHit;
  auto* type = FixedVectorType::get(builder.getInt64Ty(), words.size());
  Value* added = PoisonValue::get(type);
  for (auto [index, word] : enumerate(words))
    added = builder.CreateInsertElement(added, builder.CreateZExt(word, builder.getInt64Ty()), index);
  // Only one thread at a time runs counted code.
  Value* counter = call.getOperand(0);
  Align alignment(sizeof(uint64_t));
  builder.CreateAlignedStore(builder.CreateAdd(builder.CreateAlignedLoad(type, counter, alignment), added),
                             counter, alignment);
}

void lowerCounters(Function& function, Lowering&) {
  if (isRoutine(function)) function.removeFnAttr(Attribute::Memory);
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    if (!isCount(call)) continue;
    // Scalar code guesses nothing.
    if (IRBuilder<> builder(&call); !call.getOperand(1)->getType()->isPointerTy())
      emitCount(builder, call, 1, builder.getInt64(1), call.getOperand(1));
    call.eraseFromParent();
  }
}

} // namespace weft::compiler
