#include "compiler/backends/cpu/cpu_pipeline.h"

#include "compiler/backends/cpu/target_attributes.h"
#include "compiler/passes/check/finish_checks.h"
#include "compiler/passes/check/insert_checks.h"
#include "compiler/passes/count/insert_counters.h"
#include "compiler/passes/count/lower_counters.h"
#include "compiler/passes/finish/arm_faults.h"
#include "compiler/passes/finish/dot_products.h"
#include "compiler/passes/finish/emulate_half.h"
#include "compiler/passes/finish/flush_denormals.h"
#include "compiler/passes/finish/idle_atomics.h"
#include "compiler/passes/finish/import_functions.h"
#include "compiler/passes/finish/large_variables.h"
#include "compiler/passes/finish/local_atomics.h"
#include "compiler/passes/finish/lone_lanes.h"
#include "compiler/passes/finish/prefetch_columns.h"
#include "compiler/passes/finish/quotients.h"
#include "compiler/passes/finish/reciprocal_roots.h"
#include "compiler/passes/finish/relax_alignment.h"
#include "compiler/passes/finish/shorten_chains.h"
#include "compiler/passes/finish/split_masked_accesses.h"
#include "compiler/passes/finish/sve_shuffles.h"
#include "compiler/passes/finish/ternary_logic.h"
#include "compiler/passes/finish/widen_masks.h"
#include "compiler/passes/prepare/answer_fma.h"
#include "compiler/passes/prepare/collectives.h"
#include "compiler/passes/prepare/fix_arguments.h"
#include "compiler/passes/prepare/fix_image_formats.h"
#include "compiler/passes/prepare/flatten_rows.h"
#include "compiler/passes/prepare/guard_division.h"
#include "compiler/passes/prepare/inline_calls.h"
#include "compiler/passes/prepare/local_records.h"
#include "compiler/passes/prepare/lower_channels.h"
#include "compiler/passes/prepare/make_item_function.h"
#include "compiler/passes/prepare/make_routines.h"
#include "compiler/passes/prepare/measure_kernel.h"
#include "compiler/passes/prepare/order_locks.h"
#include "compiler/passes/prepare/prefer_global_ids.h"
#include "compiler/passes/prepare/promote_half.h"
#include "compiler/passes/prepare/rebuild_vectors.h"
#include "compiler/passes/prepare/remove_recursion.h"
#include "compiler/passes/prepare/settle_rounding.h"
#include "compiler/passes/prepare/sink_addresses.h"
#include "compiler/passes/prepare/split_indices.h"
#include "compiler/passes/prepare/unroll_loops.h"
#include "compiler/passes/regions/interchange_loops.h"
#include "compiler/passes/regions/jam_rows.h"
#include "compiler/passes/regions/private_layout.h"
#include "compiler/passes/regions/split_barriers.h"
#include "compiler/passes/regions/work_item_loops.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/vectorise/merge_accesses.h"
#include "compiler/passes/vectorise/split_vectors.h"
#include "compiler/passes/vectorise/stream_stores.h"
#include "compiler/passes/vectorise/tile_row_walks.h"
#include "compiler/passes/vectorise/vectorise.h"
#include "compiler/passes/vectorise/vectorise_loops.h"
#include "compiler/schedule/choose_calls.h"
#include "compiler/schedule/choose_jam.h"
#include "compiler/schedule/choose_loop_widths.h"
#include "compiler/schedule/choose_order.h"
#include "compiler/schedule/choose_rows.h"
#include "compiler/schedule/choose_widths.h"
#include "compiler/schedule/propose_schedules.h"

using namespace llvm;

namespace weft::compiler {

ArrayRef<NamedPass> cpuPipeline() {
  using enum When;
  static constexpr NamedPass passes[] = {
      {"remove-recursion", removeRecursion},
      {"answer-fma", answerFmaQuery},
      {"lower-channels", lowerChannels},
      {"guard-division", guardDivision},
      {"divide-roots", divideForReciprocalRoots},
      {"promote-half", promoteHalfMultiplyAdds},
      {"settle-rounding", settleRounding},
      analysis({"choose-calls", chooseCalls}),
      reaching(Stage::Inlined, {"inline", inlineAllCalls}),
      {"set-target", OnItems{setTargetAttributes}},
      {"find-fibres", findFibre},
      {"insert-checks", insertChecks, Checking},
      {"fix-image-formats", fixImageFormats},
      {"make-routines", makeRoutines},
      {"define-accumulator", defineGroupAccumulator},
      {"fix-arguments", fixArguments},
      reaching(Stage::Item, {"make-item-function", makeItemFunction}),
      {"order-locks", orderLocks},
      analysis({"choose-order", chooseOrder}),
      {"lower-sub-groups", lowerSubGroups},
      {"flatten-rows", flattenRows},
      {"simplify", OnItems{simplifyItem}},
      {"split-indices", OnItems{splitIndices}, Optimising},
      {"hoist-invariants", OnItems{hoistInvariants}, Optimising},
      {"pace-fibres", paceFibre, Fibre},
      {"prefer-global-ids", preferGlobalIds, Optimising},
      {"unroll", OnItems{unrollShortLoops}, Optimising},
      {"drop-passed-checks", OnItems{dropPassedChecks}, Optimising},
      {"remove-redundancy", OnItems{removeRedundancy}, Optimising},
      {"separate-local-fields", separateLocalFields, Optimising},
      {"rebuild-vectors", OnItems{rebuildVectors}, Optimising},
      {"sink-addresses", OnItems{sinkVectorAddresses}, Optimising},
      {"normalise", OnItems{normaliseItem}},

      analysis({"check-channel-ends", checkChannelEnds}),
      analysis(reaching(Stage::Measured, {"measure", measureKernel})),
      {"interchange-loops", interchangeLoops, Optimising},
      reaching(Stage::LaidOut, {"lay-out-private", layOutPrivateMemory}),
      analysis(reaching(Stage::Rows, {"choose-rows", chooseRows})),
      analysis({"choose-short-vectors", chooseShortVectors, Vectorising}),
      {"split-vectors", splitShortVectors, Vectorising},
      analysis({"choose-tiles", chooseTiles, Vectorising}),
      {"tile-rows", tileRowWalks, Vectorising},
      {"merge-accesses", mergeAccesses, Vectorising},
      {"mark-streams", markStreamingStores, Optimising},
      {"identify-work-items", identifyWorkItems, Checking},
      reaching(Stage::Regions, {"split-barriers", splitBarriers}),
      {"simplify-regions", simplifyRegions},
      analysis(reaching(Stage::Scheduled, {"choose-widths", chooseWidths})),
      analysis({"choose-jam", chooseJam, Vectorising}),
      analysis({"propose-schedules", proposeSchedules}),
      {"jam-rows", jamRows},
      {"insert-counters", insertCounters, Counting},
      {"unmerge-accesses", unmergeAccesses, Vectorising},
      reaching(Stage::Vectorised, {"vectorise", vectoriseRegions}),
      {"lower-counters", lowerCounters, Counting},
      {"simplify-scalar-loops", simplifyScalarLoops, Optimising},
      analysis({"choose-loop-widths", chooseLoopWidths, Optimising}),
      {"vectorise-loops", vectoriseLoops, Optimising},
      {"simplify-bodies", simplifyBodies},
      reaching(Stage::Entry, {"build-entry", buildEntryPoint}),
      {"drop-unused", dropUnused},
      {"lower-local-atomics", lowerLocalAtomics},
      {"lower-checks", lowerChecks},
      {"simplify-routines", simplifyRoutines},
      {"simplify-entry", simplifyEntry},
      {"prefetch-columns", prefetchColumns},
      {"skip-idle-atomics", skipIdleAtomics, Optimising},
      {"join-ternary-logic", joinTernaryLogic, Optimising},
      {"shorten-chains", shortenChains, Optimising},
      {"refine-roots", refineReciprocalRoots},
      {"refine-quotients", refineQuotients},
      {"lower-dot-products", lowerDotProducts},
      {"emulate-half", emulateHalfVectors},
      {"store-lone-lanes", storeLoneLanes},
      {"relax-alignment", relaxAlignment},
      {"split-masked-accesses", splitMaskedAccesses},
      {"widen-masks", widenMasks},
      {"fence-streams", fenceStreamingStores},
      {"move-large-variables", moveLargeVariables},
      {"drop-unused-parameters", dropUnusedParameters},
      {"flush-denormals", flushDenormals},
      {"import-functions", importFunctions},
      {"lower-sve-shuffles", lowerSveShuffles},
      {"avoid-arm-faults", avoidArmFaults},
  };
  return passes;
}

} // namespace weft::compiler
