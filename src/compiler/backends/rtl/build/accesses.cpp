#include "compiler/backends/rtl/build/accesses.h"

#include "abi/hardware.h"
#include "compiler/backends/rtl/build/leaves.h"
#include "compiler/backends/rtl/logic/integers.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

using fpga::Access;

/// Element `i` of the result is element `i + amount` of a ring whose size is a power of two.
Wires rotate(Wires ring, Wire amount) {
  for (unsigned bit : seq(amount.width())) {
    Wires next;
    for (auto [index, wire] : enumerate(ring))
      next.push_back(select(amount.bit(bit), ring[(index + (1U << bit)) % ring.size()], wire));
    ring = std::move(next);
  }
  return ring;
}

/// The row in `bank` of the words that follow `first`, one in each bank.
Wire rowIn(unsigned bank, Wire first, unsigned bankBits) {
  Wire lowest = first.low(bankBits);
  return select(less(lowest.like(bank), lowest), first.from(bankBits) + 1, first.from(bankBits));
}

/// The order is that of `weft_atomic_unit`, in which a comparison comes last.
unsigned operationOf(const Instruction& atomic) {
  using Update = AtomicRMWInst;
  constexpr std::array known{Update::Xchg, Update::Add, Update::Sub, Update::And,  Update::Or,
                             Update::Xor,  Update::Max, Update::Min, Update::UMax, Update::UMin};
  return (isa<Update>(atomic) ? find(known, cast<Update>(atomic).getOperation()) : known.end()) -
         known.begin();
}

} // namespace

Accesses::Accesses(const Region& region, KernelContext& context, Predicates& predicates, Values& values,
                   Pipeline& pipeline, std::vector<Effect>& effects)
    : context(context), predicates(predicates), values(values), pipeline(pipeline), graph(pipeline.graph),
      effects(effects) {
  std::map<std::tuple<unsigned, unsigned, SmallVector<Offset::Term, 2>, int64_t>, Unit*> open;
  const Loop* loop = nullptr;
  for (const BasicBlock* block : region.blocks) {
    if (std::exchange(loop, context.loops.getLoopFor(block)) != loop) open.clear();
    for (const Instruction& instruction : *block) {
      if (isa<FenceInst>(instruction)) open.clear();
      const Access* access = context.accessOf.lookup(&instruction);
      if (!access) continue;
      // In a part of an array, only accesses with the same subscripts are still neighbours.
      const Placement* place = context.onChip.placementOf(*access);
      bool isInPart = place && context.onChip.memory(place->memory).isPart;
      Unit*& unit = open[{context.units.at(access), place ? place->memory : 0,
                          isInPart ? place->offset.terms : SmallVector<Offset::Term, 2>(),
                          isInPart ? place->offset.constant - access->begin() : 0}];
      if (!unit) {
        unit = &units.emplace_back();
        unit->whole = std::make_shared<Access>(*access);
        unit->whole->bytes = 0;
      }
      unit->members.push_back(access);
      unitOf[access] = unit;
      Access& whole = *unit->whole;
      int64_t end = std::max<int64_t>(whole.end(), access->begin() + bytesOf(*access));
      whole.address.constant = std::min(whole.begin(), access->begin());
      whole.bytes = end - whole.begin();
      whole.isVolatile |= access->isVolatile;
      if (access->instruction->getMetadata(fpga::laneTag) != whole.instruction->getMetadata(fpga::laneTag))
        whole.spansLanes = true;
    }
  }
}

Wires Accesses::build(const Access& access) {
  const Instruction& instruction = *access.instruction;
  Unit& unit = *unitOf.at(&access);
  graph.enter({access.buffer(), graph.origins.back().place});
  if (isa<LoadInst>(instruction))
    return unpackLeaves(
        load(unit, access).bits(8 * (access.begin() - unit.whole->begin()), 8 * bytesOf(access)),
        instruction.getType(), context.layout);
  if (!isa<StoreInst>(instruction)) return update(unit, access);
  store(unit, access);
  return {};
}

Effect& Accesses::request(Port::Kind kind, const Unit& unit, const Access& access, Wire enable,
                          ArrayRef<Wire> payload, unsigned replyBits) {
  const Access& whole = *unit.whole;
  unsigned busBytes = context.options.busBytes();
  Port port{kind, graph.origins.back(), static_cast<unsigned>(whole.bytes)};
  port.alignment = MinAlign(
      whole.begin(),
      context.addresses.alignmentOf(whole.address, std::min(abi::hardware::bufferAlignment, busBytes)));
  port.mayReuse = !whole.isVolatile && !whole.isAtomic;
  port.mayOverreach = any_of(unit.members, [&](const Access* member) {
    return member->instruction->getParent() != access.instruction->getParent();
  });
  fpga::Stride stride =
      whole.loop ? context.addresses.acrossIterations(whole.address, *whole.loop) : fpga::Stride();
  double most = divideCeil(whole.bytes, busBytes);
  bool sharesWords = stride.kind == fpga::Stride::Constant && (port.mayReuse || kind == Port::Store);
  if (whole.loop && whole.loop->isInnermost() && !getOptionalIntLoopAttribute(whole.loop, itemLoopTag))
    port.words = sharesWords ? std::min(most, static_cast<double>(std::abs(stride.bytes)) / busBytes) : most;
  auto index = static_cast<uint32_t>(pipeline.ports.size());
  pipeline.ports.push_back(std::move(port));

  const BasicBlock* block = access.instruction->getParent();
  Wires parts{values.scalar(pointerOf(access), block) + (whole.begin() - access.begin())};
  append_range(parts, payload);
  Effect effect{Effect::Buffer,
                block,
                index,
                kind != Port::Load,
                useLink(pipeline, Op::Give, {Link::Request, index}, 0, {enable, join(parts)}).id(),
                unit.whole,
                unit.members.size()};
  if (replyBits) {
    effect.reply = useLink(pipeline, Op::Take, {Link::Reply, index}, replyBits, enable).id();
    graph.orders.push_back({effect.node, *effect.reply});
  }
  return effects.emplace_back(std::move(effect));
}

/// Makes the request also under this access's condition, unless that is known only after it.
bool Accesses::joinsLoad(Unit& unit, const Access& access) {
  const Effect& effect = effects[unit.effect];
  const BasicBlock* block = access.instruction->getParent();
  if (context.dominators.dominates(effect.block, block)) return true;
  Wire condition = predicates.of(block);
  DenseSet<NodeId> seen;
  for (SmallVector<NodeId> pending{condition.id()}; !pending.empty();) {
    NodeId id = pending.pop_back_val();
    if (id < effect.node || !seen.insert(id).second) continue;
    if (graph.nodes[id].op > Op::Carried) return false;
    append_range(pending, graph.nodes[id].inputs());
  }
  NodeId either = (Wire(graph, effect.node).operand(0) | condition).id();
  graph.nodes[effect.node].operands[0] = graph.nodes[*effect.reply].operands[0] = either;
  return true;
}

Wire Accesses::load(Unit& unit, const Access& access) {
  if (context.onChip.placementOf(access)) return unit.data ? unit.data : unit.data = readBanks(unit, access);
  if (unit.data && joinsLoad(unit, access)) return unit.data;
  unit.effect = effects.size();
  Wire enable = predicates.of(access.instruction->getParent());
  return unit.data = Wire(graph, *request(Port::Load, unit, access, enable, {}, 8 * unit.whole->bytes).reply);
}

void Accesses::store(Unit& unit, const Access& access) {
  const BasicBlock* block = access.instruction->getParent();
  const Value* value = access.instruction->getOperand(0);
  unit.stored.push_back({access.begin() - unit.whole->begin(),
                         packLeaves(values.of(value, block), value->getType(), context.layout),
                         predicates.of(block)});
  if (&access != unit.members.back()) return;

  std::map<int64_t, std::pair<Wire, Wire>> stretches;
  auto endOf = [](const Piece& piece) { return piece.begin + piece.data.width() / 8; };
  for (const Piece& piece : unit.stored) stretches.insert({{piece.begin, {}}, {endOf(piece), {}}});
  Wire never = unit.stored.front().enable.like(0);
  SmallSetVector<NodeId, 4> enables;
  for (const Piece& piece : unit.stored) {
    enables.insert(piece.enable.id());
    for (auto stretch = stretches.find(piece.begin); stretch->first != endOf(piece); ++stretch) {
      auto& [data, enable] = stretch->second;
      Wire own = piece.data.bits(8 * (stretch->first - piece.begin),
                                 8 * (std::next(stretch)->first - stretch->first));
      data = data ? select(piece.enable, own, data) : own;
      enable = (enable ? enable : never) | piece.enable;
    }
  }
  Wire isAny = reduce(to_vector<4>(map_range(enables, [&](NodeId id) { return Wire(graph, id); })),
                      [](Wire left, Wire right) { return left | right; });
  bool isOnChip = context.onChip.placementOf(access);
  Wires data, mask;
  for (auto [stretch, next] : zip(stretches, drop_begin(stretches))) {
    auto [bits, enable] = stretch.second;
    unsigned bytes = next.first - stretch.first;
    data.push_back(bits ? bits : never.number(8 * bytes, 0));
    mask.push_back(repeat(!bits ? never : isSame(enable, isAny) && !isOnChip ? ~never : enable, bytes));
  }
  if (isOnChip) return writeBanks(unit, access, join(data), join(mask));
  request(Port::Store, unit, access, isAny, {join(data), join(mask)}, 0);
}

Wires Accesses::update(const Unit& unit, const Access& access) {
  const Instruction& atomic = *access.instruction;
  const BasicBlock* block = atomic.getParent();
  Wire first = values.scalar(atomic.getOperand(1), block);
  Wire last = values.scalar(atomic.getOperand(atomic.getNumOperands() - 1), block);
  Wire code = join({first.number(4, operationOf(atomic)), first.number(2, Log2_32(bytesOf(access)))});
  Wire expected = isa<AtomicCmpXchgInst>(atomic) ? first : first.like(0);
  Wire old = Wire(graph, *request(Port::Atomic, unit, access, predicates.of(block),
                                  {last.resize(64), expected.resize(64), code}, 64)
                              .reply)
                 .low(first.width());
  return isa<AtomicCmpXchgInst>(atomic) ? Wires{old, equal(old, first)} : Wires{old};
}

Wire Accesses::firstWordOf(const Unit& unit, const Access& access) {
  const Placement& place = *context.onChip.placementOf(access);
  const Memory& memory = context.onChip.memory(place.memory);
  unsigned wordBits = Log2_32(memory.wordBytes);
  unsigned bits = wordBits + Log2_32(memory.banks) + context.hardware.banks[memory.firstBank].rowBits();
  Wire sum = constant(graph, APInt(bits, 0));
  for (const Offset::Term& term : place.offset.terms)
    sum = sum + multiply(values.scalar(term.index, access.instruction->getParent()).resizeSigned(bits),
                         sum.like(term.scale));
  return sum.from(wordBits) + ((place.offset.constant + unit.whole->begin() - access.begin()) >> wordBits);
}

Wire Accesses::readBanks(const Unit& unit, const Access& access) {
  const Memory& memory = context.onChip.memory(context.onChip.placementOf(access)->memory);
  unsigned bankBits = Log2_32(memory.banks);
  unsigned count = unit.whole->bytes / memory.wordBytes;
  Wires words;
  for (Wire first = firstWordOf(unit, access); words.size() < count; first = first + memory.banks) {
    Wires ring;
    for (unsigned bank : seq(memory.banks)) {
      ring.push_back(make(graph, Op::ReadRam, 8 * memory.wordBytes, rowIn(bank, first, bankBits),
                          memory.firstBank + bank));
      // Reads that turn out to be unused go, with their orders.
      auto known = (first.low(bankBits).like(bank) - first.low(bankBits)).constant();
      if (!known || known->getLimitedValue() < count - words.size())
        effects.push_back({Effect::Ram, access.instruction->getParent(), memory.firstBank + bank, false,
                           ring.back().id(), unit.whole});
    }
    append_range(words, rotate(ring, first.low(bankBits)));
  }
  return join(ArrayRef(words).take_front(count));
}

void Accesses::writeBanks(const Unit& unit, const Access& access, Wire data, Wire mask) {
  const Memory& memory = context.onChip.memory(context.onChip.placementOf(access)->memory);
  unsigned bankBits = Log2_32(memory.banks);
  unsigned count = unit.whole->bytes / memory.wordBytes;
  Wire first = firstWordOf(unit, access);
  for (unsigned done = 0; done < count; done += memory.banks, first = first + memory.banks) {
    Wires words, enables;
    for (unsigned word : seq(done, done + memory.banks)) {
      words.push_back(data.bits(8 * memory.wordBytes * (word % count), 8 * memory.wordBytes));
      enables.push_back(word < count ? mask.bit(word * memory.wordBytes) : mask.number(1, 0));
    }
    Wire back = -first.low(bankBits);
    for (auto [bank, word, enable] : enumerate(rotate(words, back), rotate(enables, back))) {
      if (enable.isZero()) continue;
      uint32_t index = memory.firstBank + bank;
      Wire write = make(graph, Op::WriteRam, 0, {enable, rowIn(bank, first, bankBits), word}, index);
      effects.push_back({Effect::Ram, access.instruction->getParent(), index, true, write.id(), unit.whole});
    }
  }
}

} // namespace weft::compiler::rtl
