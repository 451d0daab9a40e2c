#include "compiler/targets/split_long_blocks.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// In instructions. Several times what a core looks ahead, so that scheduling loses nothing at the cuts.
constexpr unsigned longestPiece = 1000;

class SplitLongBlocks : public FunctionPass {
public:
  SplitLongBlocks() : FunctionPass(identity) {}

  StringRef getPassName() const override { return "Split long blocks"; }

  bool runOnFunction(Function& function) override {
    SmallVector<Instruction*> cuts;
    for (BasicBlock& block : function) {
      unsigned length = 0;
      for (Instruction& instruction : block) {
        // Phis stay at the start of their block, and variables in the first block.
        length = isa<PHINode, AllocaInst>(instruction) ? 0 : length + 1;
        while (isa<AllocaInst>(instruction) && !cuts.empty() && cuts.back()->getParent() == &block)
          cuts.pop_back();
        if (length && length % longestPiece == 0) cuts.push_back(&instruction);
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
