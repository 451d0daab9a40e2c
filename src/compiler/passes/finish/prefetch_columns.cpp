#include "compiler/passes/finish/prefetch_columns.h"

#include "compiler/analysis/column_walks.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr uint64_t lineBytes = 64;
/// About as many as a core can have on their way.
constexpr uint64_t linesAhead = 32;

struct ColumnWalk {
  LoadInst* load;
  const SCEV* step;
  uint64_t lines;
};

SmallVector<ColumnWalk> findWalks(const Loop& loop, ScalarEvolution& evolution) {
  SmallVector<ColumnWalk> walks;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& access : *block) {
      if (!isa<LoadInst>(access) || !access.getType()->isVectorTy() || !walksColumn(access, loop, evolution))
        continue;
      const auto* address = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(getLoadStorePointerOperand(&access)));
      uint64_t bytes = access.getDataLayout().getTypeStoreSize(access.getType());
      if (address && address->isAffine() && address->getLoop() == &loop && 2 * bytes >= lineBytes)
        walks.push_back(
            {cast<LoadInst>(&access), address->getStepRecurrence(evolution), divideCeil(bytes, lineBytes)});
    }
  }
  return walks;
}

} // namespace

void prefetchColumns(Kernel& kernel, Lowering& lowering) {
  if (!kernel.schedule.prefetches) return;
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(*kernel.function);
  SCEVExpander expander(evolution, "ahead");
  for (Loop* loop : analyses.getResult<LoopAnalysis>(*kernel.function).getLoopsInPreorder()) {
    BasicBlock* before = loop->getLoopPredecessor();
    if (!loop->isInnermost() || !before) continue;
    SmallVector<ColumnWalk> walks = findWalks(*loop, evolution);
    uint64_t lines = 0;
    for (const ColumnWalk& walk : walks) lines += walk.lines;
    for (const ColumnWalk& walk : walks) {
      const SCEV* ahead = evolution.getMulExpr(
          walk.step, evolution.getConstant(walk.step->getType(), std::max<uint64_t>(linesAhead / lines, 2)));
      if (!expander.isSafeToExpandAt(ahead, before->getTerminator())) continue;
      IRBuilder<> builder(walk.load);
      Value* start = builder.CreatePtrAdd(walk.load->getPointerOperand(),
                                          expander.expandCodeFor(ahead, nullptr, before->getTerminator()));
      // For reading, into all levels, as data.
      for (uint64_t line = 0; line < walk.lines; ++line)
        builder.CreateIntrinsic(Intrinsic::prefetch, start->getType(),
                                {builder.CreatePtrAdd(start, builder.getInt64(line * lineBytes)),
                                 builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
    }
  }
}

} // namespace weft::compiler
