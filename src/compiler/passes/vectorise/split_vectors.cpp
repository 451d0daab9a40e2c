#include "compiler/passes/vectorise/split_vectors.h"

#include "compiler/pipeline/normalise.h"

using namespace llvm;

namespace weft::compiler {

void splitShortVectors(Kernel& kernel, Lowering& lowering) {
  if (!kernel.schedule.splitsVectors) return;
  Function* apart = copyWithoutVectors(*kernel.function, lowering.optimiser);
  lowering.optimiser.erase(*std::exchange(kernel.function, apart));
}

} // namespace weft::compiler
