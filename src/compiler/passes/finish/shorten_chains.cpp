#include "compiler/passes/finish/shorten_chains.h"

#include <llvm/IR/IRBuilder.h>

#include <queue>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A core overlaps shorter chains with other work, and index arithmetic keeps its form.
constexpr unsigned shortestChain = 16;
constexpr size_t mostTerms = 16;

bool mayRegroup(const Instruction& operation) {
  return operation.getType()->isIntOrIntVectorTy() && !operation.getType()->isIntOrIntVectorTy(1) &&
         (operation.getOpcode() == Instruction::Add || operation.isBitwiseLogicOp());
}

/// Shuffles are mostly those that cut a wide vector into registers.
unsigned latencyOf(const Instruction& instruction) {
  return isa<LoadInst>(instruction) ? 4 : isa<ShuffleVectorInst, ZExtInst, TruncInst>(instruction) ? 0 : 1;
}

bool isInnerPart(const Value* value) {
  const auto* operation = dyn_cast<Instruction>(value);
  return operation && operation->hasOneUse() &&
         operation->user_back()->getOpcode() == operation->getOpcode() &&
         operation->user_back()->getParent() == operation->getParent();
}

/// The back end would move a constant to the end again, unless it comes from memory, as it will anyway.
Value* hidden(Value* term, IRBuilder<>& builder) {
  auto* type = dyn_cast<FixedVectorType>(term->getType());
  Constant* element = type && isa<Constant>(term) ? cast<Constant>(term)->getSplatValue() : nullptr;
  if (!element) return term;
  auto* memory = new GlobalVariable(*builder.GetInsertBlock()->getModule(), element->getType(), true,
                                    GlobalValue::PrivateLinkage, element, "term");
  memory->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return builder.CreateVectorSplat(type->getNumElements(), builder.CreateLoad(element->getType(), memory));
}

class Shortener {
public:
  void run(BasicBlock& block) {
    for (Instruction& instruction : make_early_inc_range(block)) {
      if (isa<PHINode>(instruction)) continue;
      unsigned start = 0;
      for (Value* operand : instruction.operands()) start = std::max(start, ready.lookup(operand));
      ready[&instruction] = start + latencyOf(instruction);
      if (start >= shortestChain && mayRegroup(instruction) && !isInnerPart(&instruction))
        regroup(instruction);
    }
  }

private:
  /// Joins the two earliest terms until one is left, and returns when that is ready.
  std::pair<unsigned, Value*> combine(SmallVector<Value*> terms, function_ref<Value*(Value*, Value*)> join) {
    using Entry = std::pair<unsigned, size_t>;
    std::priority_queue<Entry, SmallVector<Entry>, std::greater<>> queue;
    for (auto [index, term] : enumerate(terms)) queue.emplace(ready.lookup(term), index);
    while (queue.size() > 1) {
      size_t first = queue.top().second;
      queue.pop();
      auto [time, second] = queue.top();
      queue.pop();
      terms[first] = join(terms[first], terms[second]);
      queue.emplace(time + 1, first);
    }
    return {queue.top().first, terms[queue.top().second]};
  }

  void regroup(Instruction& root) {
    SmallVector<Value*> terms(root.operands());
    SmallVector<Instruction*> parts{&root};
    for (size_t next = 0; next < terms.size() && terms.size() < mostTerms;) {
      if (!isInnerPart(terms[next])) {
        ++next;
        continue;
      }
      Instruction* part = parts.emplace_back(cast<Instruction>(terms[next]));
      terms[next] = part->getOperand(0);
      terms.push_back(part->getOperand(1));
    }
    if (combine(terms, [](Value* first, Value*) { return first; }).first >= ready[&root]) return;
    IRBuilder<> builder(&root);
    for (Value*& term : terms) term = hidden(term, builder);
    auto [time, result] = combine(terms, [&](Value* first, Value* second) {
      return builder.CreateBinOp(cast<BinaryOperator>(root).getOpcode(), first, second);
    });
    root.replaceAllUsesWith(result);
    for (Instruction* part : parts) {
      ready.erase(part);
      part->eraseFromParent();
    }
    ready[result] = time;
  }

  /// Counted in operations from the block's start.
  DenseMap<const Value*, unsigned> ready;
};

} // namespace

void shortenChains(Function& function, Lowering&) {
  for (BasicBlock& block : function) Shortener().run(block);
}

} // namespace weft::compiler
