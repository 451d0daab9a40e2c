#include "compiler/backends/split_long_blocks.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// In instructions. Several times what a core looks ahead, so that scheduling loses nothing at the cuts.
constexpr unsigned longestPiece = 1000;
/// One wide instruction may become hundreds, so the target's estimate ends a piece too.
constexpr int costliestPiece = 8000;

class SplitLongBlocks : public FunctionPass {
public:
  SplitLongBlocks() : FunctionPass(identity) {}

  StringRef getPassName() const override { return "Split long blocks"; }

  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.addRequired<TargetTransformInfoWrapperPass>();
  }

  bool runOnFunction(Function& function) override {
    const TargetTransformInfo& target = getAnalysis<TargetTransformInfoWrapperPass>().getTTI(function);
    SmallVector<Instruction*> cuts;
    for (BasicBlock& block : function) {
      unsigned length = 0;
      InstructionCost cost = 0;
      for (Instruction& instruction : block) {
        // Phis stay at the start of their block, and variables in the first block.
        length = isa<PHINode, AllocaInst>(instruction) ? 0 : length + 1;
        while (isa<AllocaInst>(instruction) && !cuts.empty() && cuts.back()->getParent() == &block)
          cuts.pop_back();
        if (length == longestPiece || (length && cost.isValid() && cost > costliestPiece)) {
          cuts.push_back(&instruction);
          length = 0;
        }
        if (length == 0) cost = 0;
        cost += target.getInstructionCost(&instruction, TargetTransformInfo::TCK_RecipThroughput);
      }
    }
    for (Instruction* cut : reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
    return !cuts.empty();
  }

private:
  static inline char identity = 0;
};

} // namespace

FunctionPass* createSplitLongBlocksPass() { return new SplitLongBlocks(); }

} // namespace weft::compiler
