#include "compiler/passes/prepare/prefer_global_ids.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using namespace PatternMatch;

/// Larger factors are not followed, which keeps their products from overflowing.
constexpr int64_t largestFactor = INT32_MAX;

/// What a value holds of the group id, of the group id times the local size, and of the local id.
struct Terms {
  int64_t group = 0;
  int64_t start = 0;
  int64_t local = 0;
  /// It holds nothing else.
  bool isPure = false;

  Terms plus(const Terms& other, int64_t factor) const {
    return {group + factor * other.group, start + factor * other.start, local + factor * other.local,
            isPure && other.isPure};
  }
};

/// Finds whether the group id and the local id of a dimension only matter in proportion to the position.
/// Taking the group as 0 and the local id as the position then changes nothing but some partial sums.
class Balance {
public:
  Balance(const Kernel& kernel, unsigned dimension)
      : function(*kernel.function), size(kernel.localSize[dimension]),
        sizeParameter(paramOf(function, Param::EnqueuedLocalSize, dimension)),
        limit(kernel.globalSize[dimension] ? kernel.globalSize[dimension] : kernel.idLimit) {
    partial[paramOf(function, Param::GroupId, dimension)] = {1, 0, 0, true};
    partial[paramOf(function, Param::LocalId, dimension)] = {0, 0, 1, true};
  }

  bool holds() {
    for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
      for (Instruction& step : *block) {
        if (none_of(step.operands(), [&](Value* operand) { return partial.contains(operand); })) continue;
        std::optional<Terms> terms = termsOf(step);
        if (!terms || std::max({std::abs(terms->group), std::abs(terms->start), std::abs(terms->local)}) >
                          largestFactor)
          return false;
        steps.push_back(&step);
        if (terms->group != size * (terms->local - terms->start) || (!size && terms->start != terms->local))
          partial[&step] = *terms;
      }
    }
    return none_of(partial, [](auto& entry) { return any_of(entry.first->users(), IsaPred<PHINode>); });
  }

  /// Takes back what the steps promise about their operands.
  void weakenSteps() {
    for (Instruction* step : steps) {
      step->dropPoisonGeneratingFlags();
      if (step->getOpcode() != Instruction::Or) continue;
      step->replaceAllUsesWith(
          BinaryOperator::CreateAdd(step->getOperand(0), step->getOperand(1), "", step->getIterator()));
      step->eraseFromParent();
    }
  }

private:
  std::optional<Terms> termsOf(Instruction& step) const {
    Type* type = step.getType();
    if (!type->isPointerTy() && !type->isIntegerTy(32) && !type->isIntegerTy(64)) return {};
    if (auto* address = dyn_cast<GetElementPtrInst>(&step)) return termsOfAddress(*address);
    Terms first = partial.lookup(step.getOperand(0));
    Value* other = nullptr;
    const APInt* constant = nullptr;
    auto scaled = [&](int64_t factor) { return Terms{.isPure = true}.plus(first, factor); };
    if (isa<TruncInst>(step)) return first;
    if (isa<SExtInst, ZExtInst>(step) && neverWraps(first)) return first;
    if (match(&step, m_AddLike(m_Value(), m_Value())))
      return first.plus(partial.lookup(step.getOperand(1)), 1);
    if (step.getOpcode() == Instruction::Sub) return first.plus(partial.lookup(step.getOperand(1)), -1);
    if (match(&step, m_Mul(m_Value(), m_APInt(constant))) && constant->abs().ult(largestFactor))
      return scaled(constant->getSExtValue());
    if (match(&step, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(31))
      return scaled(int64_t{1} << constant->getZExtValue());
    if (match(&step, m_c_Mul(m_TruncOrSelf(m_Specific(sizeParameter)), m_Value(other))))
      if (Terms group = partial.lookup(other); group.isPure && !group.start && !group.local)
        return Terms{0, group.group, 0, true};
    return {};
  }

  std::optional<Terms> termsOfAddress(GetElementPtrInst& address) const {
    Terms sum = partial.lookup(address.getPointerOperand());
    for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
      if (!partial.contains(index.getOperand())) continue;
      uint64_t stride = index.getSequentialElementStride(address.getDataLayout());
      if (!index.getOperand()->getType()->isIntegerTy(64) || stride > largestFactor / address.getNumIndices())
        return {};
      sum = sum.plus(partial.lookup(index.getOperand()), stride);
    }
    return sum;
  }

  /// In 32 bits, either before the change or after it.
  bool neverWraps(const Terms& terms) const {
    uint64_t factor = (size ? divideCeil(terms.group, size) : terms.group) + terms.start + terms.local;
    return terms.isPure && std::min({terms.group, terms.start, terms.local}) >= 0 &&
           factor <= INT32_MAX / limit;
  }

  Function& function;
  int64_t size;
  Value* sizeParameter;
  uint64_t limit;
  /// The values whose terms are out of proportion.
  DenseMap<Value*, Terms> partial;
  SmallVector<Instruction*> steps;
};

} // namespace

void preferGlobalIds(Kernel& kernel, Lowering& lowering) {
  useGlobalIds(kernel, lowering, lowering.options.variant.hasNoOffset);
}

void useGlobalIds(Kernel& kernel, Lowering& lowering, bool hasNoOffset) {
  Function& function = *kernel.function;
  if (!kernel.sharesNothing()) return;
  bool fitsInt = kernel.idLimit <= abi::narrowIdLimit;
  for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) {
    Argument* group = paramOf(function, Param::GroupId, dimension);
    Argument* local = paramOf(function, Param::LocalId, dimension);
    if (group->use_empty() && local->use_empty()) continue;
    IRBuilder<> builder(function.getContext());
    auto position = [&] {
      Value* id = paramOf(function, Param::GlobalId, dimension);
      return hasNoOffset ? id
                         : builder.CreateSub(id, paramOf(function, Param::GlobalOffset, dimension), "", true,
                                             fitsInt);
    };
    // The plain sum first, which is known not to wrap.
    auto is = [](Value* parameter) { return m_TruncOrSelf(m_Specific(parameter)); };
    auto groupStart =
        m_TruncOrSelf(m_c_Mul(is(group), is(paramOf(function, Param::EnqueuedLocalSize, dimension))));
    for (Instruction& sum : instructions(function)) {
      if (!match(&sum, m_c_Add(groupStart, is(local))) || sum.getType()->getIntegerBitWidth() < 32) continue;
      builder.SetInsertPoint(&sum);
      sum.replaceAllUsesWith(builder.CreateTrunc(position(), sum.getType(), "", fitsInt, fitsInt));
    }
    lowering.optimiser.run(function, "dce");
    if (!usesGroups(function, dimension)) continue;
    uint32_t size = kernel.localSize[dimension];
    Balance balance(kernel, dimension);
    bool isBalanced = size != 1 && balance.holds();
    if (!isBalanced && (!size || size >= abi::narrowGroup)) continue;
    if (isBalanced) balance.weakenSteps();
    builder.SetInsertPoint(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* whole = position();
    group->replaceAllUsesWith(isBalanced ? builder.getInt64(0)
                                         : builder.CreateUDiv(whole, builder.getInt64(size)));
    local->replaceAllUsesWith(isBalanced ? whole : builder.CreateURem(whole, builder.getInt64(size)));
    lowering.optimiser.run(function, "combine");
  }
}

} // namespace weft::compiler
