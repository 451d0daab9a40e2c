#include "compiler/backends/rtl/build/build_kernel.h"

#include "compiler/backends/fpga/unroll.h"
#include "compiler/backends/rtl/build/build_pipeline.h"
#include "compiler/backends/rtl/build/explain_timing.h"
#include "compiler/report/report.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

class KernelBuilder {
public:
  KernelBuilder(KernelContext& context, const std::vector<image::Channel>& channels)
      : context(context), channels(channels), hardware(context.hardware) {}

  Error run() {
    if (Error error = context.onChip.plan(context.kernel, context.accesses.all(), context.units, hardware))
      return error;
    SmallVector<Loop*, 4> outerFirst = context.loops.getLoopsInPreorder();
    for (const Loop* loop : reverse(outerFirst))
      if (Error error = tryNest(*loop)) return error;
    for (const Loop* loop : outerFirst) describe(*loop);
    std::vector<Region> regions = divide();
    for (const Region& region : regions) {
      Expected<Pipeline> pipeline =
          region.loop ? std::move(nests.at(region.loop)) : buildPipeline(region, context);
      if (!pipeline) return pipeline.takeError();
      for (Node& node : pipeline->graph.nodes)
        if (node.op == Op::Exit && node.index != endOfKernel)
          node.index = regionOf.at(context.blocks[node.index]);
      hardware.pipelines.push_back(std::move(*pipeline));
    }
    countReads();
    return Error::success();
  }

private:
  Region regionFor(const Loop& loop) const {
    ArrayRef<const BasicBlock*> blocks =
        ArrayRef(context.blocks).slice(context.positions.at(loop.getHeader()), loop.getNumBlocks());
    return {blocks.vec(), &loop};
  }

  Error tryNest(const Loop& loop) {
    auto isWhole = [&](const Loop* own) {
      return nests.contains(own) && !is_contained(fpga::pragmasOf(*own), "disable_loop_pipelining");
    };
    if (!all_of(loop, isWhole) ||
        (!loop.isInnermost() && is_contained(fpga::pragmasOf(loop), "disable_loop_pipelining")))
      return Error::success();
    Expected<Pipeline> nest = buildPipeline(regionFor(loop), context);
    if (!nest) return nest.takeError();
    const Schedule& own = nest->schedule;
    float period = context.operators.clock().period;
    unsigned interval = UINT_MAX;
    for (const Loop* inner : loop) {
      interval = std::min(interval, nests.at(inner).schedule.interval);
      period = std::max(period, nests.at(inner).schedule.period);
    }
    bool isAskedFor =
        any_of(fpga::pragmasOf(loop), [](StringRef pragma) { return pragma.starts_with("loop_coalesce"); });
    if (!loop.isInnermost() && (own.interval > interval || (own.period > period * 1.001F && !isAskedFor))) {
      refusals[&loop] = timingOf(*nest, context.operators, channels);
      return Error::success();
    }
    for (const Loop* inner : loop) nests.erase(inner);
    nests.emplace(&loop, std::move(*nest));
    return Error::success();
  }

  /// The outermost loop around this one that is a pipeline.
  const Loop* nestOf(const Loop* loop) const {
    while (loop && !nests.contains(loop)) loop = loop->getParentLoop();
    return loop;
  }

  void describe(const Loop& loop) {
    if (fpga::isHidden(loop)) return;
    const Loop* nest = nestOf(&loop);
    LoopTiming timing = nest ? timingOf(nests.at(nest), context.operators, channels) : refusals.lookup(&loop);
    timing.place = placeOf(loop.getStartLoc());
    timing.form = !nest                 ? LoopTiming::Sequential
                  : nest->isInnermost() ? LoopTiming::Pipelined
                                        : LoopTiming::Flattened;
    timing.over = getOptionalIntLoopAttribute(&loop, itemLoopTag)    ? "work-items"
                  : getOptionalIntLoopAttribute(&loop, groupLoopTag) ? "work-groups"
                                                                     : "";
    timing.isInnermost = loop.isInnermost();
    hardware.loops.push_back(std::move(timing));
  }

  std::vector<Region> divide() {
    std::vector<Region> regions;
    for (const BasicBlock* block : context.blocks) {
      const Loop* loop = context.loops.getLoopFor(block);
      const Loop* nest = nestOf(loop);
      size_t number = regions.size();
      if (nest && block != nest->getHeader()) {
        number = regionOf.at(nest->getHeader());
      } else if (!block->isEntryBlock() && !context.loops.isLoopHeader(block)) {
        size_t before = regionOf.at(*pred_begin(block));
        if (!regions[before].loop &&
            all_of(predecessors(block),
                   [&](const BasicBlock* earlier) { return regionOf.at(earlier) == before; }) &&
            context.loops.getLoopFor(regions[before].blocks.front()) == loop)
          number = before;
      }
      if (number == regions.size()) regions.push_back({{}, nest});
      regions[number].blocks.push_back(block);
      regionOf[block] = number;
    }
    return regions;
  }

  void countReads() {
    std::vector<unsigned> reads(hardware.banks.size());
    for (const Pipeline& pipeline : hardware.pipelines)
      for (const Node& node : pipeline.graph.nodes)
        if (node.op == Op::ReadRam) ++reads[node.index];
    for (MemoryBanking& memory : hardware.memories)
      memory.copies = *max_element(ArrayRef(reads).slice(memory.firstBank, memory.banks));
    erase_if(hardware.memories, [](const MemoryBanking& memory) { return memory.copies == 0; });
  }

  KernelContext& context;
  const std::vector<image::Channel>& channels;
  KernelHardware& hardware;
  std::map<const Loop*, Pipeline> nests;
  /// What flattening would have cost.
  DenseMap<const Loop*, LoopTiming> refusals;
  DenseMap<const BasicBlock*, size_t> regionOf;
};

} // namespace

Error buildKernel(KernelContext& context, const std::vector<image::Channel>& channels) {
  return KernelBuilder(context, channels).run();
}

} // namespace weft::compiler::rtl
