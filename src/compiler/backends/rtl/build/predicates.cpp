#include "compiler/backends/rtl/build/predicates.h"

#include "compiler/backends/rtl/logic/carried.h"

using namespace llvm;

namespace weft::compiler::rtl {

Predicates::Predicates(Graph& graph, const Region& region, const LoopInfo& loops)
    : loops(loops), region(region), always(constant(graph, APInt(1, 1))), blocks(1) {
  for (const BasicBlock* block : region.blocks) {
    numbers[block] = blocks.size();
    blocks.push_back({block});
  }
  findDominators();
}

void Predicates::findDominators() {
  auto meet = [&](unsigned left, unsigned right, auto parent, auto isFurther) {
    while (left != right) {
      unsigned& further = isFurther(left, right) ? left : right;
      further = blocks[further].*parent;
    }
    return left;
  };
  unsigned end = blocks.size();
  for (unsigned number : seq(1U, end)) {
    Block& own = blocks[number];
    bool isHeader = number == 1 || loops.isLoopHeader(own.block);
    own.lastHeader = isHeader ? number : blocks[number - 1].lastHeader;
    own.dominator = isHeader ? start : numberOf(*pred_begin(own.block));
    if (isHeader) continue;
    for (const BasicBlock* earlier : predecessors(own.block))
      own.dominator = meet(own.dominator, numberOf(earlier), &Block::dominator, std::greater());
  }
  for (unsigned number : reverse(seq(1U, end))) {
    std::optional<unsigned> join;
    for (const BasicBlock* later : successors(blocks[number].block)) {
      unsigned next = numberOf(later) > number ? numberOf(later) : end;
      join = meet(join.value_or(next), next, &Block::postDominator, std::less());
    }
    blocks[number].postDominator = join.value_or(end);
  }
}

bool Predicates::isLater(const BasicBlock* use, const BasicBlock* definition) const {
  return blocks[numberOf(use)].lastHeader > numberOf(definition);
}

bool Predicates::areOnOnePath(const BasicBlock* first, const BasicBlock* second) {
  auto [from, to] = std::minmax({numberOf(first), numberOf(second)});
  if (blocks[from].postDominator <= to || from == to) {
    unsigned join = from;
    while (join < to) join = blocks[join].postDominator;
    if (join == to) return true;
  }
  BitVector& reached = blocks[from].reached;
  if (reached.empty()) {
    reached.resize(blocks.size() + 1);
    reached.set(from);
    for (unsigned number : seq<unsigned>(from, blocks.size()))
      for (const BasicBlock* later : successors(blocks[number].block))
        if (reached[number] && numberOf(later) > number) reached.set(numberOf(later));
  }
  return reached[to];
}

void Predicates::enter(const BasicBlock* block) {
  unsigned number = numberOf(block);
  Block& own = blocks[number];
  unsigned join = own.dominator;
  while (join != start && join < number) join = blocks[join].postDominator;
  if (join == number || (number == 1 && !region.loop)) {
    own.local = always;
  } else {
    if (own.lastHeader == number) own.resumes = openCarried(always.like(number == 1));
    own.local = own.resumes ? own.resumes : ~always;
    for (const BasicBlock* earlier : predecessors(block))
      if (numberOf(earlier) < number) own.local = own.local | edge(numberOf(earlier), block, own.dominator);
  }
  given(number, start);
}

void Predicates::leave(const BasicBlock* block, Wire condition) {
  blocks[numberOf(block)].condition = condition;
}

void Predicates::finish() {
  auto goesBack = [&](const Loop* loop) { return ofEdge(loop->getLoopLatch(), loop->getHeader()); };
  for (const Block& own : blocks)
    if (own.resumes) closeCarried(own.resumes, goesBack(loops.getLoopFor(own.block)), always);
  for (auto [loop, inside] : insides) {
    Wire next = ~always;
    for (const Loop* inner : loop->getLoopsInPreorder()) next = next | goesBack(inner);
    closeCarried(inside, next, always);
  }
}

Wire Predicates::given(unsigned number, unsigned earlier) {
  if (number == earlier) return always;
  if (Wire found = known.lookup({number, earlier})) return found;
  Wire result = given(blocks[number].dominator, earlier) & blocks[number].local;
  return known[{number, earlier}] = result;
}

Wire Predicates::edge(unsigned from, const BasicBlock* to, unsigned earlier) {
  const Block& own = blocks[from];
  Wire runs = given(from, earlier);
  if (own.block->getUniqueSuccessor()) return runs;
  return runs & (own.block->getTerminator()->getSuccessor(0) == to ? own.condition : ~own.condition);
}

Wire Predicates::amongEdges(const BasicBlock* from, const BasicBlock* to) {
  return edge(numberOf(from), to, blocks[numberOf(to)].dominator);
}

Wire Predicates::isInside(const Loop& loop) {
  if (loop.isInnermost()) return blocks[numberOf(loop.getHeader())].resumes;
  Wire& inside = insides[&loop];
  if (!inside) inside = openCarried(~always);
  return inside;
}

} // namespace weft::compiler::rtl
