#include "compiler/backends/gpu/gpu_pipeline.h"

#include "compiler/backends/gpu/adapt_module.h"
#include "compiler/backends/gpu/approximate_maths.h"
#include "compiler/backends/gpu/balance_integers.h"
#include "compiler/backends/gpu/choose_tile.h"
#include "compiler/backends/gpu/code_object.h"
#include "compiler/backends/gpu/explain_warps.h"
#include "compiler/backends/gpu/gpu_entry.h"
#include "compiler/backends/gpu/hide_constants.h"
#include "compiler/backends/gpu/inline_ptx.h"
#include "compiler/backends/gpu/lower_item.h"
#include "compiler/backends/gpu/map_threads.h"
#include "compiler/backends/gpu/narrow_addresses.h"
#include "compiler/backends/gpu/overlap_loads.h"
#include "compiler/backends/gpu/propose_schedules.h"
#include "compiler/backends/gpu/separate_buffers.h"
#include "compiler/backends/gpu/settle_maths.h"
#include "compiler/backends/gpu/share_bases.h"
#include "compiler/backends/gpu/spread_groups.h"
#include "compiler/backends/gpu/textures.h"
#include "compiler/backends/gpu/warp_masks.h"
#include "compiler/passes/finish/dot_products.h"
#include "compiler/passes/prepare/answer_fma.h"
#include "compiler/passes/prepare/collectives.h"
#include "compiler/passes/prepare/fix_arguments.h"
#include "compiler/passes/prepare/fix_image_formats.h"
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
      {"restore-constraints", restoreConstraints},
      {"rename-variables", renameVariables},
      reaching(Stage::Inlined, {"inline", inlineAllCalls}),
      {"move-to-stack-space", moveVariablesToStackSpace},
      {"make-routines", makeRoutines},
      {"drop-unused", dropInlined},
      {"define-accumulator", defineGroupAccumulator},
      {"lower-approximations", lowerApproximations},
      reaching(Stage::Item, {"make-item-function", makeGeneralItemFunction}),
      {"order-locks", orderLocks},
      {"meet-at-fences", meetAtFences},
      {"describe-arguments", describeArguments},
      {"lower-primitives", lowerGpuPrimitives},
      {"simplify", OnItems{simplifyForGpu}},
      {"prefer-global-ids", untieGroups},
      {"lower-dot-products", lowerDotProducts},
      {"lower-textures", lowerTextures},
      {"shorten-truncations", shortenTruncations, Optimising},
      {"shorten-divisions", shortenDivisions},
      {"fence-approximations", fenceApproximations},
      {"settle-maths", settleMaths},
      analysis({"measure", measureGpuKernel}),

      // Only from here on do variants differ.
      {"fix-image-formats", fixImageFormats},
      {"fix-arguments", fixArguments},
      {"fix-sizes", fixSizes},
      {"untie-groups", untieKnownGroups, Optimising},
      {"mark-read-only", markReadOnlyLoads},
      {"separate-buffers", separateBuffers},
      {"use-facts", simplifyWithFacts, Optimising},
      analysis({"choose-threads", chooseThreads}),
      analysis({"spread-groups", spreadGroups, Optimising}),
      analysis({"choose-tile", chooseTile, Optimising}),
      analysis({"propose-schedules", proposeGpuSchedules, Optimising}),
      analysis({"explain-warps", explainWarps}),
      {"add-coarse-entry", addCoarseEntryPoint},
      {"unroll-reading-loops", unrollKernelLoops, Optimising},
      reaching(Stage::Entry, {"build-entry", buildGpuEntryPoint}),
      {"optimise", optimiseGpuModule},
      {"make-reducible", makeLoopsReducible},
      {"hoist-loads", hoistLoadsInReadingLoops, Optimising},
      {"share-bases", shareBases, Optimising},
      {"sink-stores", sinkStores, Optimising},
      {"balance-integers", balanceIntegerUnits, Optimising},
      {"specialise-warps", specialiseFullWarps, Optimising},
      {"hide-constants", hideConstantsFromDriver},
      {"narrow-addresses", narrowAddresses},
      {"describe-code-object", describeCodeObject},
  };
  return passes;
}

} // namespace weft::compiler
