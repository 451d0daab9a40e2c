#include "compiler/passes/vectorise/tile_row_walks.h"

#include "compiler/analysis/row_walks.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Rows of this many bytes transpose without crossing the halves of a register.
constexpr uint64_t tileBytes = 16;
constexpr size_t largestBody = 60;

struct Walk {
  LoadInst* load;
  const SCEV* start;
};

uint64_t sizeOf(const LoadInst& load) { return load.getDataLayout().getTypeStoreSize(load.getType()); }

SmallVector<Walk> findWalks(Loop& loop, const ShapeAnalysis& shapes, ScalarEvolution& evolution) {
  BasicBlock& body = *loop.getHeader();
  if (loop.getNumBlocks() != 1 || shapes.control().headsDivergentLoop(&body) || body.size() > largestBody ||
      hasUnrollTransformation(&loop) != TM_Unspecified ||
      isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)) ||
      any_of(body, [](const Instruction& instruction) { return instruction.mayWriteToMemory(); }))
    return {};
  SmallVector<Walk> walks;
  for (Instruction& instruction : body) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load || load->getType()->isVectorTy() || sizeOf(*load) < 4) continue;
    if (const SCEV* start = rowStart(*load, loop, shapes, evolution)) walks.push_back({load, start});
  }
  return walks;
}

/// Makes each address a start that differs between lanes plus an offset that they share.
void separateAddresses(Loop& loop, ArrayRef<Walk> walks, SCEVExpander& expander) {
  BasicBlock& body = *loop.getHeader();
  IRBuilder<> builder(&body.front());
  PHINode* count = builder.CreatePHI(builder.getInt64Ty(), 2, "column");
  builder.SetInsertPoint(body.getTerminator());
  count->addIncoming(builder.getInt64(0), loop.getLoopPreheader());
  count->addIncoming(builder.CreateAdd(count, builder.getInt64(1), "", true, true), &body);
  for (auto [load, start] : walks) {
    Value* row = expander.expandCodeFor(start, load->getPointerOperandType(),
                                        loop.getLoopPreheader()->getTerminator());
    builder.SetInsertPoint(load);
    load->setOperand(0, builder.CreateInBoundsGEP(load->getType(), row, count));
  }
}

} // namespace

void tileRowWalks(Kernel& kernel, Lowering& lowering) {
  if (!kernel.schedule.tilesRows) return;
  Function& function = *kernel.function;
  Optimiser& optimiser = lowering.optimiser;
  const ShapeAnalysis& shapes = optimiser.shapes(function, {kernel.schedule.dimension, true});
  FunctionAnalysisManager& analyses = optimiser.analyses();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  SmallVector<std::pair<Loop*, SmallVector<Walk>>> found;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (SmallVector<Walk> walks = findWalks(*loop, shapes, evolution); !walks.empty())
      found.emplace_back(loop, std::move(walks));

  if (found.empty()) return;
  for (SCEVExpander expander(evolution, "row"); auto& [loop, walks] : found) {
    separateAddresses(*loop, walks, expander);
    unsigned count = tileBytes / sizeOf(*walks.front().load);
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
    if (lowering.options.variant.isCounted) addStringMetadataToLoop(loop, tiledLoopTag.str().c_str(), count);
    lowering.decisions.record("loop", loop->getStartLoc(),
                              "walks along rows, so " + Twine(count) + " iterations load one tile");
  }
  optimiser.run(function,
                "loop-unroll<O1;no-partial;no-peeling;no-upperbound>,simplifycfg,early-cse,combine,adce");
  normalise(function, optimiser);
}

} // namespace weft::compiler
