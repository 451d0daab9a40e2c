#include "compiler/backends/fpga/addresses.h"

#include "compiler/analysis/item_function.h"
#include "compiler/backends/fpga/held_values.h"
#include "compiler/common/primitives.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

/// A value with more terms, or with more factors in one, is not taken apart.
constexpr size_t mostTerms = 32;
constexpr size_t mostFactors = 6;

int64_t multiplyAdd(int64_t left, int64_t right, int64_t addend) {
  return static_cast<int64_t>(static_cast<uint64_t>(left) * right + addend);
}

void addTerm(Polynomial& sum, const Term& term, int64_t coefficient, int64_t factor) {
  int64_t& total = sum.terms[term];
  total = multiplyAdd(coefficient, factor, total);
  if (!total) sum.terms.erase(term);
}

Polynomial product(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  result.add(right, left.constant);
  for (const auto& [first, coefficient] : left.terms) {
    addTerm(result, first, coefficient, right.constant);
    for (const auto& [second, factor] : right.terms) {
      Term both = first;
      append_range(both, second);
      sort(both);
      addTerm(result, both, coefficient, factor);
    }
  }
  return result;
}

Polynomial whole(const Value* value) { return {{{Term{value}, 1}}, 0}; }

bool isFirstId(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  if (!call || !is_contained<StringRef>({primitive::globalId, primitive::localId}, calleeName(*call)))
    return false;
  const auto* dimension = dyn_cast<ConstantInt>(call->getArgOperand(0));
  return dimension && dimension->isZero();
}

bool keepsValue(const Operator& operation) {
  unsigned code = operation.getOpcode();
  if (const auto* call = dyn_cast<CallInst>(&operation)) return isHeld(*call);
  if (code == Instruction::AddrSpaceCast || code == Instruction::Freeze) return true;
  if (code != Instruction::SExt && code != Instruction::ZExt && code != Instruction::Trunc) return false;
  return std::min(operation.getType()->getScalarSizeInBits(),
                  operation.getOperand(0)->getType()->getScalarSizeInBits()) >= 32;
}

/// Adds the users of `value`, and what is chosen by branches on them or read from private arrays that they
/// enter.
void spread(const Value* value, DenseSet<const Value*>& reached, bool followsBranches) {
  SmallVector<const Value*> pending{value};
  while (!pending.empty()) {
    const Value* next = pending.pop_back_val();
    if (!reached.insert(next).second) continue;
    append_range(pending, next->users());
    if (const auto* store = dyn_cast<StoreInst>(next))
      if (const Value* array = getUnderlyingObject(store->getPointerOperand(), 0); isa<AllocaInst>(array))
        pending.push_back(array);
    if (!followsBranches || !isa<BranchInst, SwitchInst>(next)) continue;
    for (const BasicBlock* side : successors(cast<Instruction>(next))) {
      append_range(pending, make_pointer_range(side->phis()));
      if (side->getSinglePredecessor()) pending.push_back(side->getTerminator());
    }
  }
}

} // namespace

void Polynomial::add(const Polynomial& other, int64_t factor) {
  constant = multiplyAdd(other.constant, factor, constant);
  for (const auto& [term, coefficient] : other.terms) addTerm(*this, term, coefficient, factor);
}

bool Polynomial::has(function_ref<bool(const Value*)> test) const {
  return any_of(make_first_range(terms), [&](const Term& term) { return any_of(term, test); });
}

Addresses::Addresses(const Function& kernel, const LoopInfo& loops)
    : layout(kernel.getDataLayout()), loops(loops) {
  // In this order, the long chains of unrolled code need no deep recursion.
  for (const BasicBlock* block : ReversePostOrderTraversal<const Function*>(&kernel)) {
    for (const Instruction& instruction : *block) {
      if (instruction.getType()->isIntOrPtrTy()) of(&instruction);
      if (isFirstId(&instruction)) spread(&instruction, fromId, true);
      if (instruction.mayReadFromMemory() && !isHeld(instruction)) spread(&instruction, fromData, false);
    }
  }
}

const Polynomial& Addresses::of(const Value* value) {
  if (auto found = known.find(value); found != known.end()) return found->second;
  std::optional<Polynomial> parts = takeApart(value);
  if (!parts || parts->terms.size() > mostTerms ||
      any_of(make_first_range(parts->terms), [](const Term& term) { return term.size() > mostFactors; }))
    parts = whole(value);
  return known[value] = std::move(*parts);
}

std::optional<Polynomial> Addresses::offsetOf(const GEPOperator& address) {
  Polynomial sum;
  for (auto level = gep_type_begin(address); level != gep_type_end(address); ++level) {
    const Value* index = level.getOperand();
    if (StructType* record = level.getStructTypeOrNull())
      sum.add({{}, 1},
              layout.getStructLayout(record)->getElementOffset(cast<ConstantInt>(index)->getZExtValue()));
    else if (index->getType()->isIntegerTy())
      sum.add(of(index), level.getSequentialElementStride(layout));
    else
      return std::nullopt;
  }
  return sum;
}

std::optional<Polynomial> Addresses::takeApart(const Value* value) {
  if (const auto* number = dyn_cast<ConstantInt>(value); number && number->getBitWidth() <= 64)
    return Polynomial{{}, number->getSExtValue()};
  const auto* operation = dyn_cast<Operator>(value);
  if (!operation || !value->getType()->isIntOrPtrTy()) return std::nullopt;
  if (keepsValue(*operation)) return of(operation->getOperand(0));
  if (const auto* address = dyn_cast<GEPOperator>(value)) {
    std::optional<Polynomial> sum = offsetOf(*address);
    if (sum) sum->add(of(address->getPointerOperand()));
    return sum;
  }
  if (const auto* phi = dyn_cast<PHINode>(value)) {
    if (phi->getNumIncomingValues() == 1) return of(phi->getIncomingValue(0));
    std::optional<Polynomial> step = stepOf(*phi);
    if (!step) return std::nullopt;
    Polynomial sum = product(*step, whole(phi->getParent()));
    sum.add(of(phi->getIncomingValueForBlock(loops.getLoopFor(phi->getParent())->getLoopPreheader())));
    return sum;
  }
  if (!isa<BinaryOperator>(value)) return std::nullopt;
  Polynomial left = of(operation->getOperand(0));
  const Polynomial& right = of(operation->getOperand(1));
  switch (operation->getOpcode()) {
  case Instruction::Or:
    if (!right.terms.empty() || right.constant < 0 || right.constant > INT32_MAX ||
        (left.constant & right.constant) ||
        alignmentOf(left, NextPowerOf2(right.constant)) <= static_cast<uint64_t>(right.constant))
      return std::nullopt;
    [[fallthrough]];
  case Instruction::Add: left.add(right); return left;
  case Instruction::Sub: left.add(right, -1); return left;
  case Instruction::Mul: return product(left, right);
  case Instruction::Shl:
    if (!right.terms.empty() || right.constant < 0 || right.constant > 62) return std::nullopt;
    return product(left, {{}, int64_t{1} << right.constant});
  default: return std::nullopt;
  }
}

std::optional<Polynomial> Addresses::stepOf(const PHINode& phi) {
  const Loop* loop = loops.getLoopFor(phi.getParent());
  if (!loop || loop->getHeader() != phi.getParent() || !loop->getLoopLatch() || !loop->getLoopPreheader())
    return std::nullopt;
  Polynomial step;
  for (const Value* value = phi.getIncomingValueForBlock(loop->getLoopLatch()); value != &phi;) {
    const auto* operation = dyn_cast<Instruction>(value);
    if (!operation || !loop->contains(operation)) return std::nullopt;
    auto isFixed = [&](const Value* operand) { return loop->isLoopInvariant(operand); };
    unsigned code = operation->getOpcode();
    if (code == Instruction::Add && isFixed(operation->getOperand(0))) {
      step.add(of(operation->getOperand(0)));
      value = operation->getOperand(1);
      continue;
    }
    if (!all_of(drop_begin(operation->operand_values()), isFixed)) return std::nullopt;
    if (code == Instruction::Add || code == Instruction::Sub) {
      step.add(of(operation->getOperand(1)), code == Instruction::Add ? 1 : -1);
    } else if (const auto* address = dyn_cast<GEPOperator>(operation)) {
      std::optional<Polynomial> offset = offsetOf(*address);
      if (!offset) return std::nullopt;
      step.add(*offset);
    } else if (!keepsValue(*cast<Operator>(operation))) {
      return std::nullopt;
    }
    value = operation->getOperand(0);
  }
  return step;
}

bool Addresses::variesIn(const Value* factor, const Loop& loop) {
  const auto* header = dyn_cast<BasicBlock>(factor);
  return header ? loop.contains(header) : !loop.isLoopInvariant(factor);
}

Stride Addresses::stepAlong(const Polynomial& address, function_ref<bool(const Value*)> isCount,
                            function_ref<bool(const Value*)> varies) const {
  Stride step;
  auto worsen = [&](Stride::Kind kind) { step.kind = std::max(step.kind, kind); };
  for (const auto& [term, coefficient] : address.terms) {
    auto counts = count_if(term, isCount);
    if (counts && term.size() == 1)
      step.bytes = multiplyAdd(coefficient, 1, step.bytes);
    else if (counts)
      worsen(counts == 1 ? Stride::Unknown : Stride::Irregular);
    for (const Value* factor : term)
      if (!isCount(factor) && varies(factor))
        worsen(fromData.contains(factor) ? Stride::Loaded : Stride::Irregular);
  }
  return step;
}

Stride Addresses::acrossIterations(const Polynomial& address, const Loop& loop) const {
  return stepAlong(
      address, [&](const Value* factor) { return factor == loop.getHeader(); },
      [&](const Value* factor) { return !isa<BasicBlock>(factor) && variesIn(factor, loop); });
}

Stride Addresses::acrossWorkItems(const Polynomial& address) const {
  return stepAlong(address, isFirstId, [&](const Value* factor) { return fromId.contains(factor); });
}

bool Addresses::dependsOnData(const Polynomial& address) const {
  return address.has([&](const Value* factor) { return fromData.contains(factor); });
}

uint64_t Addresses::alignmentOf(const Polynomial& address, uint64_t limit) const {
  unsigned least = Log2_64(limit);
  for (const auto& [term, coefficient] : address.terms) {
    unsigned zeros = countr_zero(static_cast<uint64_t>(coefficient));
    for (const Value* factor : term) {
      if (factor->getType()->isPointerTy() && isa<Argument, GlobalVariable>(factor))
        zeros += least;
      else if (factor->getType()->isIntOrPtrTy())
        zeros += computeKnownBits(factor, layout).countMinTrailingZeros();
    }
    least = std::min(least, zeros);
  }
  return uint64_t{1} << least;
}

} // namespace weft::compiler::fpga
