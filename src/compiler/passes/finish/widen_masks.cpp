#include "compiler/passes/finish/widen_masks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::compiler {
namespace {

bool isMask(const Value* value) {
  return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

class MaskWidener {
public:
  explicit MaskWidener(Function& function) : function(function) {
    // All masks of one length get the size that most of their compares and blends have.
    DenseMap<std::pair<Type*, unsigned>, unsigned> votes;
    for (Instruction& instruction : instructions(function)) {
      Value* mask = isa<SelectInst>(instruction) ? instruction.getOperand(0) : &instruction;
      if (!isa<SelectInst, CmpInst>(instruction) || !isMask(mask)) continue;
      unsigned bits = instruction.getOperand(1)->getType()->getScalarSizeInBits();
      if (bits < 8 || bits > 64 || !isPowerOf2_32(bits)) continue;
      unsigned& best = elementBits[mask->getType()];
      unsigned lead = votes.lookup({mask->getType(), best});
      if (++votes[{mask->getType(), bits}] > lead) best = bits;
    }
  }

  void run() {
    SmallVector<Use*> crossings;
    SmallVector<WeakTrackingVH> originals;
    for (Instruction& mask : instructions(function)) {
      if (!isMask(&mask)) continue;
      originals.emplace_back(&mask);
      for (Use& use : mask.uses()) {
        auto* user = cast<Instruction>(use.getUser());
        if (!isa<PHINode>(user) && (isa<PHINode>(mask) || user->getParent() != mask.getParent()))
          crossings.push_back(&use);
      }
    }
    auto wides = to_vector(map_range(crossings, [&](Use* use) { return wide(use->get()); }));
    for (auto [use, value] : zip(crossings, wides))
      use->set(IRBuilder<>(cast<Instruction>(use->getUser())).CreateIsNeg(value));
    for (WeakTrackingVH& original : originals) {
      auto* phi = dyn_cast_or_null<PHINode>(original);
      if (!phi || !isMask(phi)) continue;
      // Only other phis still use it, and those go the same way.
      phi->dropAllReferences();
      dead.push_back(phi);
    }
    for (PHINode* phi : dead) phi->eraseFromParent();
  }

private:
  Value* wide(Value* mask) {
    if (Value* known = widened.lookup(mask)) return known;
    unsigned bits = elementBits.lookup(mask->getType());
    Type* type = mask->getType()->getWithNewBitWidth(bits ? bits : 32);
    IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
    if (auto* phi = dyn_cast<PHINode>(mask)) {
      PHINode* result = PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
      widened[mask] = result;
      for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks()))
        result->addIncoming(wide(incoming), block);
      return result;
    }
    auto* instruction = dyn_cast<Instruction>(mask);
    Value* left = nullptr;
    Value* right = nullptr;
    auto opcode = match(mask, m_LogicalAnd(m_Value(left), m_Value(right)))  ? Instruction::And
                  : match(mask, m_LogicalOr(m_Value(left), m_Value(right))) ? Instruction::Or
                  : match(mask, m_Xor(m_Value(left), m_Value(right)))       ? Instruction::Xor
                                                                            : Instruction::BinaryOpsEnd;
    bool isLogic = instruction && opcode != Instruction::BinaryOpsEnd;
    if (isLogic) std::tie(left, right) = std::pair(wide(left), wide(right));
    if (Value* known = widened.lookup(mask)) return known;
    if (instruction) builder.SetInsertPoint(instruction->getNextNode());
    // A select hides poison in its second operand; plain logic would not.
    if (isLogic && isa<SelectInst>(mask)) right = builder.CreateFreeze(right);
    return widened[mask] =
               isLogic ? builder.CreateBinOp(opcode, left, right) : builder.CreateSExt(mask, type);
  }

  Function& function;
  DenseMap<Type*, unsigned> elementBits;
  DenseMap<Value*, Value*> widened;
  SmallVector<PHINode*> dead;
};

} // namespace

void widenMasks(Function& function, Lowering& lowering) {
  if (lowering.unit.hasMaskRegisters) return;
  MaskWidener(function).run();
  lowering.optimiser.run(function, "adce");
}

} // namespace weft::compiler
