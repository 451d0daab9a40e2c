#include "compiler/passes/finish/by_registers.h"

#include "compiler/common/components.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace weft::compiler {

Value* byRegisters(IRBuilder<>& builder, ArrayRef<Value*> operands, unsigned mostLanes,
                   function_ref<Value*(ArrayRef<Value*>)> operation) {
  bool isScalar = !operands.front()->getType()->isVectorTy();
  unsigned total = componentCount(operands.front()->getType());
  unsigned lanes = std::clamp(bit_ceil(total), 4U, mostLanes);
  SmallVector<Value*> results;
  for (unsigned first = 0; first < total; first += lanes) {
    auto picks = to_vector(
        map_range(seq(lanes), [&](unsigned lane) { return static_cast<int>((first + lane) % total); }));
    results.push_back(operation(to_vector(map_range(operands, [&](Value* whole) {
      return isScalar ? builder.CreateVectorSplat(lanes, whole) : builder.CreateShuffleVector(whole, picks);
    }))));
  }
  if (isScalar) return builder.CreateExtractElement(results.front(), uint64_t{0});
  return builder.CreateShuffleVector(results.size() > 1 ? concatenateVectors(builder, results)
                                                        : results.front(),
                                     createSequentialMask(0, total, 0));
}

} // namespace weft::compiler
