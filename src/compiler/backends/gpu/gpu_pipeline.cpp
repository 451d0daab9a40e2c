#include "compiler/backends/gpu/gpu_pipeline.h"

#include "compiler/backends/gpu/adapt_module.h"
#include "compiler/backends/gpu/approximate_maths.h"
#include "compiler/backends/gpu/explain_warps.h"
#include "compiler/backends/gpu/gpu_entry.h"
#include "compiler/backends/gpu/lower_item.h"
#include "compiler/backends/gpu/map_threads.h"
#include "compiler/backends/gpu/overlap_loads.h"
#include "compiler/backends/gpu/read_only_loads.h"
#include "compiler/passes/prepare/answer_fma.h"
#include "compiler/passes/prepare/collectives.h"
#include "compiler/passes/prepare/inline_calls.h"
#include "compiler/passes/prepare/make_item_function.h"
#include "compiler/passes/prepare/make_routines.h"
#include "compiler/passes/prepare/order_locks.h"
#include "compiler/passes/prepare/remove_recursion.h"
#include "compiler/schedule/choose_calls.h"

using namespace llvm;

namespace weft::compiler {

ArrayRef<NamedPass> gpuPipeline() {
  using enum When;
  static constexpr NamedPass passes[] = {
      {"remove-recursion", removeRecursion},
      analysis({"choose-calls", chooseCalls}),
      {"renumber-spaces", renumberAddressSpaces},
      {"answer-fma", answerFmaQuery},
      {"set-target", setGpuAttributes},
      {"lower-approximations", lowerApproximations},
      {"move-to-stack-space", moveVariablesToStackSpace},
      {"rename-variables", renameVariables},
      reaching(Stage::Inlined, {"inline", inlineAllCalls}),
      {"make-routines", makeRoutines},
      {"drop-unused", dropInlined},
      {"define-accumulator", defineGroupAccumulator},
      reaching(Stage::Item, {"make-item-function", makeItemFunction}),
      {"order-locks", orderLocks},
      {"describe-arguments", describeArguments},
      {"lower-primitives", lowerGpuPrimitives},
      {"simplify", simplifyGpuKernel},
      {"prefer-global-ids", untieGroups},
      analysis({"measure", measureGpuKernel}),
      analysis({"choose-threads", chooseThreads}),
      {"mark-read-only", markReadOnlyLoads},
      analysis({"explain-warps", explainWarps}),
      {"add-coarse-entry", addCoarseEntryPoint},
      {"unroll-reading-loops", unrollReadingLoops, Optimising},
      reaching(Stage::Entry, {"build-entry", buildGpuEntryPoint}),
      {"optimise", optimiseGpuModule},
      {"make-reducible", makeLoopsReducible},
      {"hoist-loads", hoistLoadsInReadingLoops, Optimising},
      {"shorten-divisions", shortenDivisions},
  };
  return passes;
}

} // namespace weft::compiler
