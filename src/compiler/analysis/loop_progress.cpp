#include "compiler/analysis/loop_progress.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::compiler {
namespace {

/// A proof gives up on a value that lies more operations than this from its source.
constexpr unsigned deepestSearch = 6;

/// A condition, and the value that it has.
struct Fact {
  const Value* condition;
  bool holds;
};

/// Takes away what only changes a truth value's form.
Fact plainForm(Fact fact) {
  const Value* inner = nullptr;
  for (unsigned depth = 0; depth < deepestSearch; ++depth) {
    CmpPredicate predicate;
    if (match(fact.condition, m_Not(m_Value(inner))))
      fact = {inner, !fact.holds};
    else if (match(fact.condition, m_ICmp(predicate, m_ZExt(m_Value(inner)), m_Zero())) &&
             ICmpInst::isEquality(predicate) && inner->getType()->isIntegerTy(1))
      fact = {inner, fact.holds == (predicate == CmpInst::ICMP_NE)};
    else if (match(fact.condition, m_Trunc(m_ZExt(m_Value(inner)))) && inner->getType()->isIntegerTy(1))
      fact.condition = inner;
  }
  return fact;
}

void addFacts(Fact given, SmallVectorImpl<Fact>& facts, unsigned depth = 0) {
  Fact fact = facts.emplace_back(plainForm(given));
  const Value* left = nullptr;
  const Value* right = nullptr;
  bool fixesBoth = fact.holds ? match(fact.condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                              : match(fact.condition, m_LogicalOr(m_Value(left), m_Value(right)));
  if (!fixesBoth || depth == deepestSearch) return;
  addFacts({left, fact.holds}, facts, depth + 1);
  addFacts({right, fact.holds}, facts, depth + 1);
}

/// What is true of every iteration after which the loop goes on.
SmallVector<Fact> factsOfRepeating(const Loop& loop, const DominatorTree& dominators) {
  SmallVector<Fact> facts;
  for (const DomTreeNode* node = dominators.getNode(loop.getLoopLatch());
       node && loop.contains(node->getBlock()); node = node->getIDom()) {
    const auto* branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
    if (branch && branch->isConditional() && loop.isLoopExiting(branch->getParent()))
      addFacts({branch->getCondition(), loop.contains(branch->getSuccessor(0))}, facts);
  }
  return facts;
}

const Value* withoutBitCasts(const Value* value) {
  while (const auto* conversion = dyn_cast<BitCastInst>(value)) value = conversion->getOperand(0);
  return value;
}

/// For a phi in the loop's header, the value that the previous iteration left. Otherwise the value itself.
const Value* carriedValue(const Value* value, const Loop& loop) {
  const auto* phi = dyn_cast<PHINode>(value);
  return phi && phi->getParent() == loop.getHeader() ? phi->getIncomingValueForBlock(loop.getLoopLatch())
                                                     : value;
}

class Retry {
public:
  Retry(const AtomicCmpXchgInst& exchange, const Loop& loop) : exchange(exchange), loop(loop) {}

  bool isProvedBy(ArrayRef<Fact> facts) const {
    const Value* expected = carriedValue(withoutBitCasts(exchange.getCompareOperand()), loop);
    return isLatest(expected) && any_of(facts, [&](Fact fact) { return saysFailed(fact); });
  }

private:
  bool isOldValue(const Value* value) const {
    return match(withoutBitCasts(value), m_ExtractValue<0>(m_Specific(&exchange)));
  }

  /// Whether the value is what the exchange's address held at some time in this iteration, if that failed.
  bool isLatest(const Value* value) const {
    value = withoutBitCasts(value);
    if (const auto* choice = dyn_cast<SelectInst>(value))
      for (bool taken : {true, false})
        if (saysFailed(plainForm({choice->getCondition(), taken})))
          return isOldValue(taken ? choice->getTrueValue() : choice->getFalseValue());
    const auto* load = dyn_cast<LoadInst>(value);
    if (!load) return isOldValue(value);
    return loop.contains(load) && load->getPointerOperand()->stripPointerCasts() ==
                                      exchange.getPointerOperand()->stripPointerCasts();
  }

  bool saysFailed(Fact fact) const {
    if (match(fact.condition, m_ExtractValue<1>(m_Specific(&exchange)))) return !fact.holds;
    const auto* comparison = dyn_cast<CmpInst>(fact.condition);
    if (!comparison) return false;
    CmpInst::Predicate known = fact.holds ? comparison->getPredicate() : comparison->getInversePredicate();
    if (!is_contained({CmpInst::ICMP_NE, CmpInst::FCMP_ONE, CmpInst::FCMP_UNE}, known)) return false;
    const Value* expected = withoutBitCasts(exchange.getCompareOperand());
    return any_of(seq(2U), [&](unsigned side) {
      return isOldValue(comparison->getOperand(side)) &&
             withoutBitCasts(comparison->getOperand(1 - side)) == expected;
    });
  }

  const AtomicCmpXchgInst& exchange;
  const Loop& loop;
};

bool raisesCounter(const Value* value) {
  const auto* update = dyn_cast<AtomicRMWInst>(value);
  return update && update->getOperation() == AtomicRMWInst::Add &&
         match(update->getValOperand(), m_StrictlyPositive());
}

/// The update of a counter in the loop, if `value` is its result, perhaps widened, scaled or moved.
const AtomicRMWInst* ticketOf(const Value* value, const Loop& loop) {
  for (unsigned depth = 0; depth < deepestSearch; ++depth) {
    value = carriedValue(value, loop);
    const auto* step = dyn_cast<Instruction>(value);
    if (!step || !loop.contains(step)) return nullptr;
    if (raisesCounter(step)) return cast<AtomicRMWInst>(step);
    bool isOffset = step->getOpcode() == Instruction::Add && loop.isLoopInvariant(step->getOperand(1));
    bool isScaled =
        match(step, m_Mul(m_Value(), m_StrictlyPositive())) || match(step, m_Shl(m_Value(), m_Constant()));
    if (!isOffset && !isScaled && !isa<SExtInst, ZExtInst>(step)) return nullptr;
    value = step->getOperand(0);
  }
  return nullptr;
}

const AtomicRMWInst* boundedTicket(Fact fact, const Loop& loop) {
  const auto* comparison = dyn_cast<ICmpInst>(fact.condition);
  if (!comparison || comparison->isEquality()) return nullptr;
  CmpInst::Predicate known = fact.holds ? comparison->getPredicate() : comparison->getInversePredicate();
  return ticketOf(comparison->getOperand(ICmpInst::isLT(known) || ICmpInst::isLE(known) ? 0 : 1), loop);
}

const Value* writtenObject(const Instruction& write) {
  return getUnderlyingObject(write.getOperand(isa<StoreInst>(write) ? 1 : 0));
}

} // namespace

bool endsUnaided(const Loop& loop, const DominatorTree& dominators) {
  if (!loop.getLoopLatch()) return false;
  SmallVector<const Instruction*> writes;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& write : *block)
      if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(write) && (write.isAtomic() || write.isVolatile()))
        writes.push_back(&write);
  SmallVector<Fact> facts = factsOfRepeating(loop, dominators);
  if (writes.size() == 1 && isa<AtomicCmpXchgInst>(writes.front()))
    return Retry(*cast<AtomicCmpXchgInst>(writes.front()), loop).isProvedBy(facts);

  return any_of(facts, [&](Fact fact) {
    const AtomicRMWInst* ticket = boundedTicket(fact, loop);
    return ticket && all_of(writes, [&](const Instruction* write) {
             return raisesCounter(write) || writtenObject(*write) != writtenObject(*ticket);
           });
  });
}

} // namespace weft::compiler
