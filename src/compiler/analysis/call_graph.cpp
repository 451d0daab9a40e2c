#include "compiler/analysis/call_graph.h"

#include "base/limits.h"
#include "compiler/analysis/item_function.h"
#include "compiler/analysis/routines.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/common/source_names.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

bool namesLocalVariable(const Value* value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(value))
    return variable->getAddressSpace() == LocalSpace;
  const auto* expression = dyn_cast<ConstantExpr>(value);
  return expression && any_of(expression->operand_values(), namesLocalVariable);
}

/// Whether the passes that cut, order and lay out a kernel must see the instruction in it.
bool belongsInKernel(const Instruction& instruction) {
  StringRef name = calleeName(instruction);
  const auto* variable = dyn_cast<AllocaInst>(&instruction);
  return isBarrier(instruction) || crossLaneKind(instruction) != CrossLane::None ||
         name.starts_with(primitive::subGroupPrefix) || name == primitive::groupAccumulator ||
         isPipeCall(instruction) || isa<FenceInst>(instruction) ||
         (variable && !variable->isStaticAlloca()) ||
         any_of(instruction.operand_values(), namesLocalVariable);
}

bool hasWeight(const Instruction& instruction) {
  if (isa<LoadInst, StoreInst>(instruction))
    return !isa<AllocaInst>(getLoadStorePointerOperand(&instruction));
  const auto* branch = dyn_cast<BranchInst>(&instruction);
  return !isa<AllocaInst, LifetimeIntrinsic, ReturnInst, AddrSpaceCastInst, BitCastInst>(instruction) &&
         (!branch || branch->isConditional());
}

CallSizes::Node describe(Function& function) {
  CallSizes::Node node;
  node.instructions = function.getInstructionCount();
  for (Instruction& instruction : instructions(function)) {
    node.weight += hasWeight(instruction);
    node.mustInline |= belongsInKernel(instruction) || observesOthers(instruction);
    if (auto* call = dyn_cast<CallInst>(&instruction))
      if (Function* callee = call->getCalledFunction(); callee && !callee->isDeclaration())
        ++node.callees[callee];
  }
  return node;
}

} // namespace

CallSizes::Order CallSizes::reachedFrom(ArrayRef<Function*> roots) {
  DenseSet<Function*> seen;
  Order order;
  for (Function* root : roots) visit(*root, seen, order);
  DenseMap<Function*, uint64_t> calls;
  for (Function* function : order)
    for (auto [callee, count] : nodes[function].callees) calls[callee] += count;
  for (auto [function, count] : calls) nodes[function].calls = std::max(nodes[function].calls, count);
  return order;
}

uint64_t CallSizes::sizeOf(const Order& order, uint64_t Node::* measure, Test stays) const {
  DenseMap<Function*, uint64_t> inlined;
  uint64_t total = 0;
  for (Function* function : order) {
    const Node& node = nodes.at(function);
    uint64_t size = node.*measure;
    for (auto [callee, count] : node.callees)
      size = SaturatingMultiplyAdd(uint64_t{count}, inlined.lookup(callee), size);
    if (function == order.back() || stays(*function, size))
      total = SaturatingAdd(total, size);
    else
      inlined[function] = size;
  }
  return total;
}

Error CallSizes::checkInlinedSize(const Order& order) const {
  auto stays = [](Function& function, uint64_t) { return isRoutine(function); };
  if (sizeOf(order, &Node::instructions, stays) <= limits::instructions.value()) return Error::success();
  return createStringError("with its calls inlined, kernel '" + order.back()->getName() + "' exceeds " +
                           limits::instructions.describe());
}

void CallSizes::visit(Function& function, DenseSet<Function*>& seen, Order& order) {
  if (!seen.insert(&function).second) return;
  if (!nodes.contains(&function)) nodes[&function] = describe(function);
  Node& node = nodes[&function];
  for (auto [callee, count] : node.callees) {
    visit(*callee, seen, order);
    node.mustInline |= nodes[callee].mustInline;
  }
  order.push_back(&function);
}

bool asksToStay(const Function& function) {
  return function.hasFnAttribute(Attribute::NoInline) && !function.getName().starts_with(kernelBodyPrefix) &&
         function.getCallingConv() != CallingConv::SPIR_KERNEL;
}

} // namespace weft::compiler
