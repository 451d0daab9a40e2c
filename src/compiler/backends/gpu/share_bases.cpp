#include "compiler/backends/gpu/share_bases.h"

#include "compiler/common/address_space.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

using namespace PatternMatch;

/// What an instruction can hold.
constexpr unsigned offsetBits = 24;
/// For each address, so that the time stays linear.
constexpr unsigned mostSteps = 48;
constexpr size_t mostBases = 8;

/// An address as a pointer, plus multiples of integers that are extended with their signs, plus a constant.
class LinearAddress {
public:
  using Terms = std::map<const Value*, uint64_t>;

  LinearAddress(const Value* pointer, const DataLayout& layout) {
    while (const auto* step = dyn_cast<GEPOperator>(pointer)) {
      SmallMapVector<Value*, APInt, 4> indices;
      APInt offset(64, 0);
      if (++steps > mostSteps || !step->collectOffset(layout, 64, indices, offset)) break;
      constant += offset.getZExtValue();
      for (const auto& [index, factor] : indices) add(index, factor.getZExtValue());
      pointer = step->getPointerOperand();
    }
    terms[pointer] = 1;
    std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  }

  Terms terms;
  uint64_t constant = 0;

private:
  void add(const Value* value, uint64_t factor) {
    const APInt* number = nullptr;
    if (match(value, m_APInt(number)) && number->getBitWidth() <= 64)
      constant += factor * number->getSExtValue();
    else if (++steps > mostSteps || !addParts(value, factor))
      terms[value] += factor;
  }

  bool addParts(const Value* value, uint64_t factor) {
    const Value* left = nullptr;
    const Value* right = nullptr;
    const APInt* number = nullptr;
    const auto* arithmetic = dyn_cast<OverflowingBinaryOperator>(value);
    unsigned bits = value->getType()->getIntegerBitWidth();
    bool isExact = bits == 64 || (bits < 64 && arithmetic && arithmetic->hasNoSignedWrap());
    if (match(value, m_SExtLike(m_Value(left))) || match(value, m_NSWTrunc(m_Value(left)))) {
      add(left, factor);
    } else if (match(value, m_DisjointOr(m_Value(left), m_Value(right))) ||
               (isExact && match(value, m_Add(m_Value(left), m_Value(right))))) {
      add(left, factor);
      add(right, factor);
    } else if (isExact && match(value, m_Sub(m_Value(left), m_Value(right)))) {
      add(left, factor);
      add(right, -factor);
    } else if (isExact && match(value, m_Mul(m_Value(left), m_APInt(number)))) {
      add(left, factor * number->getSExtValue());
    } else if (isExact && match(value, m_Shl(m_Value(left), m_APInt(number))) && number->ult(bits)) {
      add(left, factor << number->getZExtValue());
    } else {
      return false;
    }
    return true;
  }

  unsigned steps = 0;
};

} // namespace

void shareBases(Function& function, Lowering&) {
  struct Base {
    Instruction* access;
    uint64_t constant;
  };
  DominatorTree dominators(function);
  std::map<LinearAddress::Terms, SmallVector<Base>> known;
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    for (Instruction& access : *block) {
      if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAddressSpace(&access) != GlobalSpace) continue;
      LinearAddress address(getLoadStorePointerOperand(&access), function.getDataLayout());
      SmallVector<Base>& bases = known[address.terms];
      auto distanceFrom = [&](const Base& base) {
        return static_cast<int64_t>(address.constant - base.constant);
      };
      // The address of an access that has been made is no poison.
      auto* base = find_if(bases, [&](const Base& earlier) {
        return isInt<offsetBits>(distanceFrom(earlier)) &&
               dominators.dominates(earlier.access->getParent(), block);
      });
      if (base == bases.end()) {
        if (bases.size() == mostBases) bases.erase(bases.begin());
        bases.push_back({&access, address.constant});
        continue;
      }
      IRBuilder<> builder(&access);
      Value* pointer = getLoadStorePointerOperand(base->access);
      if (distanceFrom(*base) != 0)
        pointer = builder.CreatePtrAdd(pointer, builder.getInt64(distanceFrom(*base)));
      access.setOperand(isa<StoreInst>(access), pointer);
    }
  }
}

} // namespace weft::compiler
