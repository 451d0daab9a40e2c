#include "compiler/passes/prepare/split_indices.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using namespace PatternMatch;

constexpr unsigned deepestIndex = 6;

/// An `int` that is `fixed + factor * counter` without overflow, where the loop changes only the counter.
struct Index {
  /// Each with its factor.
  SmallVector<std::pair<Value*, int64_t>> fixed;
  PHINode* counter = nullptr;
  int64_t factor = 0;

  bool add(Value* term, int64_t scale, const Loop& loop, unsigned depth = 0) {
    Value* left = nullptr;
    Value* right = nullptr;
    const APInt* constant = nullptr;
    if (bool isMoved = false; loop.makeLoopInvariant(term, isMoved)) {
      fixed.emplace_back(term, scale);
      return true;
    }
    if (auto* phi = dyn_cast<PHINode>(term)) {
      factor += scale;
      if (!counter) counter = phi;
      return phi == counter && phi->getParent() == loop.getHeader();
    }
    auto descend = [&](Value* part, int64_t times) { return add(part, scale * times, loop, depth + 1); };
    if (depth == deepestIndex) return false;
    if (match(term, m_NSWAddLike(m_Value(left), m_Value(right))))
      return descend(left, 1) && descend(right, 1);
    if (match(term, m_NSWSub(m_Value(left), m_Value(right)))) return descend(left, 1) && descend(right, -1);
    if (match(term, m_NSWMul(m_Value(left), m_APInt(constant))) && constant->abs().ult(256))
      return descend(left, constant->getSExtValue());
    return match(term, m_NSWShl(m_Value(left), m_APInt(constant))) && constant->ult(8) &&
           descend(left, int64_t{1} << constant->getZExtValue());
  }
};

void split(GetElementPtrInst& address, const Index& index, const Loop& loop) {
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  Type* element = address.getSourceElementType();
  auto advance = [&](Value* pointer, Value* term, int64_t factor) {
    Value* wide = builder.CreateSExt(term, builder.getInt64Ty());
    return builder.CreateGEP(element, pointer,
                             factor == 1 ? wide : builder.CreateNSWMul(wide, builder.getInt64(factor)));
  };
  Value* start = address.getPointerOperand();
  for (auto [term, factor] : index.fixed)
    if (!isa<Constant>(term)) start = advance(start, term, factor);
  Value* fixedStart = start;
  builder.SetInsertPoint(&address);
  start = advance(start, index.counter, index.factor);
  // Last, so that neighbours share all else.
  for (auto [term, factor] : index.fixed)
    if (isa<Constant>(term)) start = advance(start, term, factor);
  // Successive addresses do not wrap, which LLVM must know to take strided ones together.
  if (all_of(address.users(), [&](User* user) {
        return isa<LoadInst>(user) || (isa<StoreInst>(user) && user->getOperand(0) != &address);
      }))
    for (Value* step = start; step != fixedStart; step = cast<User>(step)->getOperand(0))
      cast<GetElementPtrInst>(step)->setNoWrapFlags(GEPNoWrapFlags::noUnsignedSignedWrap());
  address.replaceAllUsesWith(start);
}

} // namespace

void splitIndices(Function& function, Lowering& lowering) {
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  SmallVector<std::tuple<GetElementPtrInst*, Index, Loop*>> found;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->getLoopPreheader()) continue;
    auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction* step : to_vector(make_pointer_range(*block))) {
        auto* address = dyn_cast<GetElementPtrInst>(step);
        Value* narrow = nullptr;
        if (!address || address->getNumIndices() != 1 ||
            !match(address->getOperand(1), m_SExtLike(m_Value(narrow))))
          continue;
        bool isMoved = false;
        if (!loop->makeLoopInvariant(address->getPointerOperand(), isMoved)) continue;
        Index index;
        if (index.add(narrow, 1, *loop) && index.counter && index.fixed.size() > 1 &&
            isa<SCEVAddRecExpr>(evolution.getSignExtendExpr(evolution.getSCEV(index.counter),
                                                            address->getOperand(1)->getType())))
          found.emplace_back(address, std::move(index), loop);
      }
    }
  }
  for (auto& [address, index, loop] : found) split(*address, index, *loop);
}

} // namespace weft::compiler
