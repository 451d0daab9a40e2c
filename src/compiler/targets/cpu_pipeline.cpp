#include "compiler/targets/cpu_pipeline.h"

#include "compiler/analysis/spin_loops.h"
#include "compiler/analysis/variants.h"
#include "compiler/targets/vector_unit.h"
#include "compiler/transform/check/finish_checks.h"
#include "compiler/transform/check/insert_checks.h"
#include "compiler/transform/check/keep_faults.h"
#include "compiler/transform/finish/emulate_half.h"
#include "compiler/transform/finish/import_functions.h"
#include "compiler/transform/finish/large_variables.h"
#include "compiler/transform/finish/local_atomics.h"
#include "compiler/transform/finish/reciprocal_roots.h"
#include "compiler/transform/finish/relax_alignment.h"
#include "compiler/transform/finish/widen_masks.h"
#include "compiler/transform/normalise.h"
#include "compiler/transform/prepare/choose_unrolling.h"
#include "compiler/transform/prepare/collectives.h"
#include "compiler/transform/prepare/guard_division.h"
#include "compiler/transform/prepare/inline_calls.h"
#include "compiler/transform/prepare/lower_channels.h"
#include "compiler/transform/prepare/order_locks.h"
#include "compiler/transform/prepare/promote_half.h"
#include "compiler/transform/prepare/rebuild_vectors.h"
#include "compiler/transform/prepare/sink_addresses.h"
#include "compiler/transform/regions/private_layout.h"
#include "compiler/transform/vectorise/choose_vectors.h"
#include "compiler/transform/vectorise/stream_stores.h"
#include "image/abi.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace weft::compiler {
namespace {

// Before vectorising there is no jump threading, unswitching or widening of indices: they spoil shapes.
constexpr StringLiteral simplifyKernel =
    "sroa<modify-cfg>,infer-named-spaces,early-cse<memssa>,combine,simplifycfg,"
    "loop-mssa(loop-rotate,licm<allowspeculation>),simplifycfg,combine";
constexpr StringLiteral unrollLoops =
    "loop(loop-unroll-full),sroa<modify-cfg>,early-cse<memssa>,combine,simplifycfg";
constexpr StringLiteral finishKernel = "infer-named-spaces,gvn<no-pre;no-load-pre>,sccp,dse,adce,simplifycfg";
constexpr StringLiteral simplifyRegion = "simplifycfg,early-cse,combine,adce";
constexpr StringLiteral simplifyBody = "adce,simplifycfg,early-cse,loop-mssa(licm<allowspeculation>)";
constexpr StringLiteral simplifyEntry =
    "sroa<modify-cfg>,early-cse<memssa>,combine,simplifycfg,"
    "loop-mssa(licm<allowspeculation>),loop(indvars,loop-deletion),early-cse<memssa>,vector-combine,"
    "combine,adce,simplifycfg";
constexpr StringLiteral simplifyHugeEntry = "sroa<modify-cfg>,early-cse,combine,adce,simplifycfg";
constexpr StringLiteral finishScalarCode = "loop-vectorize,slp-vectorizer,combine,simplifycfg";

constexpr unsigned unrollingRounds = 3;
/// Groups are kept small enough for their private arrays to fit in this.
constexpr uint64_t largestContext = uint64_t{256} << 20;

uint32_t groupCapacity(const ItemKernel& kernel) {
  if (kernel.localSize[0])
    return std::min<uint64_t>(uint64_t{kernel.localSize[0]} * kernel.localSize[1] * kernel.localSize[2],
                              abi::maxWorkGroupSize);
  uint64_t kept = hasBarriers(*kernel.function) ? privateMemorySize(*kernel.function) : 0;
  return std::clamp<uint64_t>(bit_floor(largestContext / std::max<uint64_t>(kept, 1)), 1,
                              abi::maxWorkGroupSize);
}

size_t bufferCount(const image::KernelInfo& info) {
  return count_if(info.arguments, [](const image::KernelArgument& argument) {
    return argument.kind == image::ArgumentKind::Global || argument.kind == image::ArgumentKind::Constant;
  });
}

class KernelPipeline {
public:
  KernelPipeline(const VectorUnit& unit, const CodeOptions& options, Optimiser& optimiser,
                 Decisions& decisions, image::NativeCode& native, ChannelEnds& channelEnds)
      : unit(unit), options(options), optimiser(optimiser), decisions(decisions), native(native),
        channelEnds(channelEnds) {}

  Expected<image::KernelCode> run(Function& source, const image::KernelInfo& info) {
    decisions.enterKernel(info.name, source);
    decisions.kernel().symbol = abi::entryPrefix + info.name;
    bool hasBlockingPipes = any_of(info.arguments, std::mem_fn(&image::KernelArgument::isBlocking));
    isFibre = hasBlockingPipes || info.autorunCopies[0] || usesChannels(source);
    if (hasBlockingPipes) markPipeSites(source, native);
    // Other kernels may change the buffers while this one waits.
    if (isFibre)
      for (Argument& argument : source.args()) argument.removeAttr(Attribute::NoAlias);
    image::KernelCode code{.name = info.name};
    bool isChecked = options.variant.isChecked;
    if (isChecked) insertChecks(source, info, code, optimiser);
    bool hasCollectives = defineGroupAccumulator(source);
    ItemKernel kernel = makeItemFunction(source, info, options.variant);
    // Other runtimes let a work-item wait for one with a lower id.
    bool hasLocks = orderLocks(kernel, optimiser);
    if (hasCollectives || hasLocks || isFibre) kernel.order = ItemOrder::Linear;
    if (isFibre && info.requiredSubGroupSize > 1 && usesSubGroups(*kernel.function))
      return createStringError("kernel '" + info.name +
                               "' uses channels, so its sub-groups must have size 1");
    unsigned subGroupSize = mapSubGroups(kernel);
    prepare(kernel);
    if (isFibre)
      if (Error error = channelEnds.add(*kernel.function, info.name, native)) return error;
    for (Instruction& instruction : instructions(*kernel.function))
      if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && !variable->isStaticAlloca())
        return createStringError("kernel '" + info.name +
                                 "' allocates private memory at run time, which OpenCL does not allow");

    code.maxWorkGroupSize = groupCapacity(kernel);
    code.localBytes = kernel.localBytes;
    code.privateBytes = privateMemorySize(*kernel.function);
    code.usesChannels = isFibre;
    code.usesPipes = usesPipes(*kernel.function);
    code.hasRelaxedMaths = hasRelaxedMaths(*kernel.function);
    bool mayBeDistinct = options.optimise && !isFibre && canUseDistinctBuffers(*kernel.function);
    bool repeats = repeatsAccesses(optimiser.analyses().getResult<LoopAnalysis>(*kernel.function));
    code.boundedLength =
        boundedLength(*kernel.function, optimiser.analyses().getResult<LoopAnalysis>(*kernel.function));
    ContextLayout context(code.maxWorkGroupSize);
    layOutPrivateMemory(*kernel.function, context, decisions);
    if (code.privateBytes) optimiser.run(*kernel.function, "combine,early-cse,adce");

    VectorChooser chooser(unit, options.optimise && !isFibre ? options.width : 1, optimiser, decisions);
    RowLayout rows = chooser.chooseRows(kernel);
    bool wouldMerge = chooser.missedMerges() && !hasBarriers(*kernel.function) && bufferCount(info) > 1;
    code.gainsFromDistinctBuffers = mayBeDistinct && (repeats || wouldMerge);
    if (rows.fusesGroups && code.boundedLength && options.optimise)
      code.streamedBytes = markStreamingStores(*kernel.function, rows);
    if (isChecked) identifyWorkItems(kernel);
    Regions regions = splitBarriers(kernel, context, optimiser, decisions, isChecked ? &code : nullptr);
    std::vector<RegionBodies> bodies;
    for (const Region& region : regions.regions) {
      for (unsigned parameter : kernel.restricted)
        region.function->addParamAttr(parameter, Attribute::NoAlias);
      for (Param own : {Param::Context, Param::StateIn, Param::StateOut})
        paramOf(*region.function, own)->addAttr(Attribute::NoAlias);
      check(*region.function);
      if (regions.regions.size() > 1) optimiser.run(*region.function, simplifyRegion);
      bodies.push_back(chooser.buildBodies(region, bodies.size()));
      for (Function* body : {bodies.back().main, bodies.back().masked})
        if (body && body != region.function) check(*body), optimiser.run(*body, simplifyBody);
      code.vectorWidth = std::max(code.vectorWidth, bodies.back().mainWidth);
    }

    Function& entry = *buildEntryPoint(kernel, regions, bodies, rows);
    finish(entry,
           any_of(bodies, [](const RegionBodies& region) { return !region.masked && !region.runsOnce; }));
    if (options.variant.streamsOutput) fenceStreamingStores(entry);
    code.workspaceBytes = moveLargeVariables(entry, context.size());
    code.subGroupSize = subGroupSize;
    code.vectorDimension = rows.dimension;
    code.fusesGroups = rows.fusesGroups;
    code.prefersStrips = rows.prefersStrips;
    code.gainsFromLocalSize =
        !rows.fusesGroups && !kernel.localSize[0] && options.optimise && options.width != 1 && !isFibre;
    return code;
  }

private:
  /// LLVM's passes take broken IR on trust, and could turn it into a wrong result.
  static void check(const Function& function) {
    if (verifyFunction(function, &errs()))
      reportFatalInternalError("Weft made invalid code for " + function.getName());
  }

  /// Returns the size of the kernel's sub-groups.
  unsigned mapSubGroups(ItemKernel& kernel) {
    unsigned size = !options.optimise || isFibre ? 1 : options.width ? options.width : unit.registerBits / 32;
    unsigned required = kernel.info->requiredSubGroupSize;
    if (required) size = required;
    if (!usesSubGroups(*kernel.function)) return size;
    normalise(*kernel.function, optimiser);
    const Instruction* wait =
        required ? nullptr : findSpinWait(optimiser.analyses().getResult<LoopAnalysis>(*kernel.function));
    if (wait) size = 1;
    decisions.record("sub-groups", wait ? wait->getDebugLoc() : DebugLoc(),
                     "of size " + Twine(size) + (wait ? ", as a loop may wait for another work-item" : ""));
    lowerSubGroups(kernel, size);
    return size;
  }

  /// Returns the bytes that a work-item could stream, whether or not this variant does.
  uint32_t markStreamingStores(Function& function, RowLayout rows) const {
    uint32_t bytes = 0;
    for (StoreInst* store : findStreamingStores(ShapeAnalysis(function, {rows.dimension, true}))) {
      bytes += function.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType());
      if (options.variant.streamsOutput)
        store->setMetadata(streamingTag, MDNode::get(function.getContext(), {}));
    }
    return bytes;
  }

  void prepare(ItemKernel& kernel) {
    Function& function = *kernel.function;
    optimiser.run(function, options.optimise ? simplifyKernel : afterInlining);
    if (isFibre) {
      normalise(function, optimiser);
      ShapeAnalysis group(function, {.dimension = {}, .isBeforeLayout = true});
      yieldInSpinLoops(group, native);
      if (any_of(seq(dimensionCount), [&](unsigned dimension) { return usesDimension(function, dimension); }))
        orderChannelCalls(group);
    }
    if (options.optimise) {
      preferGlobalIds(kernel);
      keepLongShiftsRolled(function, optimiser.analyses());
      for (unsigned round = 0; round < unrollingRounds; ++round) {
        bool walksElements = markElementLoops(function, optimiser.analyses());
        if (!markPrivateArrayLoops(function, optimiser.analyses()) && !walksElements && round > 0) break;
        optimiser.run(function, unrollLoops);
      }
      dropPassedChecks(function);
      optimiser.run(function, finishKernel);
      if (rebuildVectors(function, optimiser))
        decisions.record("short vectors", {}, "made from code that handles their elements one by one");
      sinkVectorAddresses(function);
    }
    normalise(function, optimiser);
  }

  void finish(Function& entry, bool hasScalarRegions) {
    lowerLocalAtomics(entry);
    lowerChecks(entry);
    optimiser.run(entry, !options.optimise ? afterInlining
                         : isHuge(entry)   ? simplifyHugeEntry
                                           : simplifyEntry);
    if (options.optimise && hasScalarRegions && options.width != 1) optimiser.run(entry, finishScalarCode);
    if (unit.hasRootEstimate) refineReciprocalRoots(entry, unit);
    if (!unit.convertsHalves) emulateHalfVectors(entry);
    relaxAlignment(entry);
    if (unit.hasMaskRegisters) return;
    widenMasks(entry);
    optimiser.run(entry, "adce");
  }

  const VectorUnit& unit;
  const CodeOptions& options;
  Optimiser& optimiser;
  Decisions& decisions;
  image::NativeCode& native;
  ChannelEnds& channelEnds;
  /// The kernel runs as a fibre of the FPGA device, one work-item at a time.
  bool isFibre = false;
};

} // namespace

Error lowerForCpu(Module& module, ArrayRef<image::KernelInfo> kernels, TargetMachine& machine,
                  const CodeOptions& options, image::NativeCode& code, Decisions& decisions) {
  Optimiser optimiser(machine);
  VectorUnit unit = vectorUnitOf(machine);
  answerFmaQuery(module, unit.hasFma);
  lowerChannels(module, code);
  ChannelEnds channelEnds;
  for (Function& function : module) {
    guardDivision(function);
    if (!unit.hasRootEstimate) divideForReciprocalRoots(function);
    if (!unit.hasHalfArithmetic) promoteHalfMultiplyAdds(function);
  }
  auto sources = to_vector(
      map_range(kernels, [&](const image::KernelInfo& info) { return module.getFunction(info.name); }));
  auto simplify = [&](Function& function) {
    options.variant.isChecked ? simplifyKeepingFaults(function, optimiser)
                              : optimiser.run(function, afterInlining);
  };
  if (Error error = inlineCalls(sources, simplify)) return error;

  for (auto [source, info] : zip(sources, kernels)) {
    setTargetAttributes(*source, machine, unit);
    Expected<image::KernelCode> kernel =
        KernelPipeline(unit, options, optimiser, decisions, code, channelEnds).run(*source, info);
    if (!kernel) return kernel.takeError();
    code.kernels.push_back(std::move(*kernel));
  }
  for (GlobalValue& value : module.global_values())
    if (!value.isDeclaration() && !value.getName().starts_with(abi::entryPrefix) &&
        !value.getName().starts_with("llvm."))
      value.setLinkage(GlobalValue::InternalLinkage);
  optimiser.run(module, "globaldce");
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
  }
  code.imports = importFunctions(module, unit.registerBits);
  return Error::success();
}

} // namespace weft::compiler
