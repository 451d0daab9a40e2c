#include "compiler/backends/rtl/build/values.h"

#include "abi/hardware.h"
#include "compiler/backends/rtl/build/arithmetic.h"
#include "compiler/backends/rtl/build/leaves.h"
#include "compiler/backends/rtl/logic/carried.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace weft::compiler::rtl {

Wires Values::of(const Value* value, const BasicBlock* user) {
  if (auto found = lasting.find(value); found != lasting.end()) return found->second;
  const auto* instruction = dyn_cast<Instruction>(value);
  Wires wires;
  if (uint32_t address = context.onChip.addressOf(value)) {
    wires = {constant(graph, APInt(abi::hardware::addressBits, address))};
  } else if (!instruction) {
    wires = isa<Argument>(value) ? ofArgument(*cast<Argument>(value)) : ofConstant(*cast<Constant>(value));
  } else if (!predicates.contains(instruction->getParent())) {
    wires = readSlots(*value, false);
  } else {
    wires = fresh.at(value);
    if (!predicates.isLater(user, instruction->getParent())) return wires;
    for (Wire& wire : wires) {
      if (wire.node().isStatic) continue;
      unsigned width = wire.width();
      Wire kept = openCarried(wire.number(wire.activeBits(), 0));
      kept.node().origin = wire.node().origin;
      Wire latest = select(predicates.of(instruction->getParent()), wire.low(kept.width()), kept);
      closeCarried(kept, latest, wire.number(1, 1));
      wire = latest.resize(width);
    }
  }
  return lasting[value] = wires;
}

Wires Values::ofConstant(const Constant& value) {
  Type* type = value.getType();
  Wires wires;
  if (const auto* expression = dyn_cast<ConstantExpr>(&value)) {
    unique_value instruction(expression->getAsInstruction());
    auto operands = to_vector(
        map_range(expression->operand_values(), [&](const Value* operand) { return of(operand, nullptr); }));
    return *compute(cast<Instruction>(*instruction), operands, widthOf(type), context.layout,
                    context.operators);
  }
  if (type->isAggregateType() || type->isVectorTy()) {
    for (unsigned index = 0; const Constant* element = value.getAggregateElement(index); ++index)
      append_range(wires, of(element, nullptr));
    return wires;
  }
  APInt bits(widthOf(type), context.channels.lookup(&value));
  if (const auto* integer = dyn_cast<ConstantInt>(&value)) bits = integer->getValue();
  if (const auto* real = dyn_cast<ConstantFP>(&value)) bits = real->getValue().bitcastToAPInt();
  return {constant(graph, bits)};
}

Wire Values::control(StringRef name, uint32_t firstBit, unsigned width) {
  return make(graph, Op::Input, width, {}, context.controlSlot(name, firstBit, width));
}

Wires Values::ofArgument(const Argument& argument) {
  uint32_t first =
      8 * (abi::hardware::argumentsRegister + context.hardware.info->arguments[argument.getArgNo()].offset);
  unsigned zeros = argument.getType()->isPointerTy() ? Log2_32(abi::hardware::bufferAlignment) : 0;
  Wires wires;
  for (const Leaf& leaf : leavesOf(argument.getType(), context.layout)) {
    Wire bits = control(nameOf(argument), first + leaf.offset + zeros, leaf.width - zeros);
    wires.push_back(join({bits.number(zeros, 0), bits}));
  }
  return wires;
}

std::pair<unsigned, unsigned> Values::keptBits(const Value& value, unsigned width) const {
  if (!value.getType()->isIntOrIntVectorTy()) return {0, width};
  KnownBits known =
      computeKnownBits(&value, context.layout, nullptr, nullptr, nullptr, /*UseInstrInfo=*/false);
  unsigned end = std::clamp(known.countMaxActiveBits(), 1U, context.narrowing.bitsOf(value));
  unsigned first = std::min(known.countMinTrailingZeros(), end - 1);
  return {first, end - first};
}

Wires Values::readSlots(const Value& value, bool isIncoming) {
  Wires wires;
  for (auto [index, leaf] : enumerate(leavesOf(value.getType(), context.layout))) {
    auto [first, count] = keptBits(value, leaf.width);
    wires.push_back(
        make(graph, Op::Input, count, {}, context.slotOf(value, index, count, isIncoming)).resize(leaf.width)
        << first);
  }
  return wires;
}

void Values::writeSlots(const Value& value, ArrayRef<Wire> wires, Wire enable, bool isIncoming) {
  for (auto [index, wire] : enumerate(wires)) {
    auto [first, count] = keptBits(value, wire.width());
    make(graph, Op::Output, 0, {enable, wire.bits(first, count)},
         context.slotOf(value, index, count, isIncoming));
  }
}

void Values::define(const Instruction& instruction, Wires wires) {
  const BasicBlock* block = instruction.getParent();
  bool isUsedElsewhere = any_of(instruction.uses(), [&](const Use& use) {
    const auto* phi = dyn_cast<PHINode>(use.getUser());
    return !predicates.contains(phi ? phi->getIncomingBlock(use)
                                    : cast<Instruction>(use.getUser())->getParent());
  });
  if (isUsedElsewhere) writeSlots(instruction, wires, predicates.of(block), false);
  // What is computed from lasting values alone can be computed again in every iteration.
  auto lasts = [&](const Value* operand) {
    auto found = fresh.find(operand);
    return found == fresh.end() ||
           (lasting.contains(operand) && equal(found->second, lasting.at(operand), isSame));
  };
  if (!isa<PHINode>(instruction) && !instruction.mayReadOrWriteMemory() &&
      all_of(instruction.operand_values(), lasts))
    lasting[&instruction] = wires;
  fresh[&instruction] = std::move(wires);
}

Wires Values::enterLoop(const PHINode& phi, const Loop& loop) {
  const BasicBlock* before = loop.getLoopPreheader();
  const Value* initial = phi.getIncomingValueForBlock(before);
  bool isOutermost = &loop == region.loop;
  Wires wires = isOutermost && !isa<Constant>(initial) ? readSlots(phi, true) : of(initial, before);
  Counter counter{&phi, {}, {}};
  for (Wire& wire : wires) {
    unsigned width = wire.width();
    auto [first, count] = keptBits(phi, width);
    Wire start = wire.bits(first, count);
    Wire kept = counter.registers.emplace_back(openCarried(isOutermost ? start : start.like(0)));
    wire = counter.values.emplace_back(isOutermost ? kept : select(predicates.isInside(loop), kept, start))
               .resize(width)
           << first;
  }
  counters.push_back(std::move(counter));
  if (!loop.isInnermost()) lasting[&phi] = wires;
  return wires;
}

void Values::definePhi(const PHINode& phi) {
  const BasicBlock* block = phi.getParent();
  if (region.loop && context.loops.isLoopHeader(block))
    return define(phi, enterLoop(phi, *context.loops.getLoopFor(block)));
  if (block == region.blocks.front()) return define(phi, readSlots(phi, true));
  unsigned bits = context.narrowing.bitsOf(phi);
  Wires wires;
  for (auto [incoming, from] : zip(phi.incoming_values(), phi.blocks())) {
    if (isa<UndefValue>(incoming)) continue;
    Wires own = of(incoming, from);
    for (auto [wire, chosen] : zip(own, wires))
      wire = select(predicates.amongEdges(from, block), wire.resize(bits ? bits : wire.width()),
                    chosen.resize(bits ? bits : wire.width()))
                 .resize(wire.width());
    wires = std::move(own);
  }
  define(phi, wires.empty() ? of(PoisonValue::get(phi.getType()), block) : wires);
}

void Values::leave(const BasicBlock* from, const BasicBlock* to) {
  for (const PHINode& phi : to->phis())
    writeSlots(phi, of(phi.getIncomingValueForBlock(from), from), predicates.ofEdge(from, to), true);
}

void Values::closeLoops() {
  for (const Counter& counter : counters) {
    const Loop& loop = *context.loops.getLoopFor(counter.phi->getParent());
    const BasicBlock* latch = loop.getLoopLatch();
    graph.enter(graph.originOf(counter.registers.front().id()));
    for (auto [kept, value, whole] :
         zip(counter.registers, counter.values, of(counter.phi->getIncomingValueForBlock(latch), latch))) {
      auto [first, count] = keptBits(*counter.phi, whole.width());
      Wire next = shortenAccumulation(whole.bits(first, count), value);
      // What an innermost loop computes after its last iteration is never looked at, so it need not wait to
      // learn which that is.
      if (!loop.isInnermost()) next = select(predicates.ofEdge(latch, loop.getHeader()), next, value);
      closeCarried(kept, next, next.number(1, 1));
    }
  }
}

} // namespace weft::compiler::rtl
