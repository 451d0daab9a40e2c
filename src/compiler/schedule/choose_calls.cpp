#include "compiler/schedule/choose_calls.h"

#include "base/limits.h"
#include "compiler/analysis/routines.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/common/source_names.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A kernel of up to this weight has all of its calls inlined. A GPU's calls cost more, and so do those of checked
/// code.
constexpr uint64_t roomOnCpu = 8'000;
constexpr uint64_t roomElsewhere = 40'000;
/// A larger kernel lets the copies of one function add no more than one of these, and takes the first that gives
/// little more code than the last.
constexpr std::array<uint64_t, 3> growths{4000, 1000, 250};
constexpr double littleMore = 1.5;
/// A call costs about as much as this.
constexpr uint64_t lightestRoutine = 40;
constexpr uint64_t lightestUnoptimisedRoutine = 16;

bool namesLocalVariable(const Value* value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(value)) return variable->getAddressSpace() == LocalSpace;
  const auto* expression = dyn_cast<ConstantExpr>(value);
  return expression && any_of(expression->operand_values(), namesLocalVariable);
}

/// Whether the passes that cut, order and lay out a kernel must see the instruction in it.
bool belongsInKernel(const Instruction& instruction) {
  StringRef name = calleeName(instruction);
  const auto* variable = dyn_cast<AllocaInst>(&instruction);
  return isBarrier(instruction) || crossLaneKind(instruction) != CrossLane::None ||
         name.starts_with(primitive::subGroupPrefix) || name == primitive::groupAccumulator ||
         isPipeCall(instruction) || isa<FenceInst>(instruction) || (variable && !variable->isStaticAlloca()) ||
         any_of(instruction.operand_values(), namesLocalVariable);
}

/// Whether the instruction is likely to outlast the first simplification.
bool hasWeight(const Instruction& instruction) {
  if (isa<LoadInst, StoreInst>(instruction)) return !isa<AllocaInst>(getLoadStorePointerOperand(&instruction));
  const auto* branch = dyn_cast<BranchInst>(&instruction);
  return !isa<AllocaInst, LifetimeIntrinsic, ReturnInst, AddrSpaceCastInst, BitCastInst>(instruction) &&
         (!branch || branch->isConditional());
}

struct Node {
  uint64_t instructions = 0;
  uint64_t weight = 0;
  SmallMapVector<Function*, unsigned, 4> callees;
  bool mustInline = false;
  /// Without optimisation, the calls in all kernels; else the most in one.
  uint64_t calls = 0;
};

class CallGraph {
public:
  /// Callees come before their callers.
  using Order = SmallVector<Function*>;

  Order reachedFrom(ArrayRef<Function*> roots) {
    DenseSet<Function*> seen;
    Order order;
    for (Function* root : roots) visit(*root, seen, order);
    DenseMap<Function*, uint64_t> calls;
    for (Function* function : order)
      for (auto [callee, count] : nodes[function].callees) calls[callee] += count;
    for (auto [function, count] : calls) nodes[function].calls = std::max(nodes[function].calls, count);
    return order;
  }

  /// The size of the last function with what is inlined into it, and of each routine. `stays` is given each
  /// function and its own such size.
  uint64_t sizeOf(const Order& order, uint64_t Node::* measure,
                  function_ref<bool(Function&, const Node&, uint64_t)> stays) {
    DenseMap<Function*, uint64_t> inlined;
    uint64_t total = 0;
    for (Function* function : order) {
      const Node& node = nodes[function];
      uint64_t size = node.*measure;
      for (auto [callee, count] : node.callees)
        size = SaturatingMultiplyAdd(uint64_t{count}, inlined.lookup(callee), size);
      if (function == order.back() || stays(*function, node, size))
        total = SaturatingAdd(total, size);
      else
        inlined[function] = size;
    }
    return total;
  }

private:
  void visit(Function& function, DenseSet<Function*>& seen, Order& order) {
    if (!seen.insert(&function).second) return;
    if (!nodes.contains(&function)) nodes[&function] = describe(function);
    Node& node = nodes[&function];
    for (auto [callee, count] : node.callees) {
      visit(*callee, seen, order);
      node.mustInline |= nodes[callee].mustInline;
    }
    order.push_back(&function);
  }

  static Node describe(Function& function) {
    Node node;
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

  /// Its elements stay where they are.
  std::map<const Function*, Node> nodes;
};

class Chooser {
public:
  explicit Chooser(Lowering& lowering) : lowering(lowering) {}

  Error run() {
    auto kernels = to_vector(map_range(lowering.kernels, [](const Kernel& kernel) { return kernel.function; }));
    auto orders = to_vector(map_range(kernels, [&](Function* kernel) { return graph.reachedFrom(kernel); }));
    bool isCpu = !lowering.machine.getTargetTriple().isGPU() && !lowering.options.variant.isChecked;
    if (isCpu && !lowering.options.optimise) {
      graph.reachedFrom(kernels);
      lightest = lightestUnoptimisedRoutine;
    }
    for (auto [index, order] : enumerate(orders)) {
      lowering.selectKernel(index);
      if (!hasFibres())
        mark(order, isCpu && !lowering.options.optimise ? 0 : growthFor(order, isCpu ? roomOnCpu : roomElsewhere));
    }
    for (auto [kernel, order] : zip(lowering.kernels, orders))
      if (graph.sizeOf(order, &Node::instructions,
                       [](Function& function, const Node&, uint64_t) { return isRoutine(function); }) >
          limits::instructions.value())
        return createStringError("with its calls inlined, kernel '" + kernel.info.name + "' exceeds " +
                                 limits::instructions.describe());
    return Error::success();
  }

private:
  /// A fibre's stack is small, and its loops must be in sight to be paced.
  bool hasFibres() const {
    return !lowering.native.channels.empty() || any_of(lowering.kernels, [](const Kernel& kernel) {
             return kernel.info.autorunCopies[0] ||
                    any_of(kernel.info.arguments, std::mem_fn(&image::KernelArgument::isBlocking));
           });
  }

  static bool asksToStay(const Function& function) {
    return function.hasFnAttribute(Attribute::NoInline) && !function.getName().starts_with(kernelBodyPrefix);
  }

  bool stays(Function& function, const Node& node, uint64_t weight, uint64_t growth) const {
    if (node.mustInline || function.hasFnAttribute(Attribute::AlwaysInline) || function.isVarArg() ||
        function.getCallingConv() == CallingConv::SPIR_KERNEL)
      return false;
    return isRoutine(function) || asksToStay(function) ||
           (weight >= lightest && SaturatingMultiply(weight, node.calls - 1) > growth);
  }

  uint64_t growthFor(const CallGraph::Order& order, uint64_t room) {
    auto weightAt = [&](uint64_t growth) {
      return graph.sizeOf(order, &Node::weight, [&](Function& function, const Node& node, uint64_t weight) {
        return stays(function, node, weight, growth);
      });
    };
    uint64_t whole = weightAt(UINT64_MAX);
    if (whole <= room) return UINT64_MAX;
    double enough = std::max<double>(room, littleMore * weightAt(growths.back()));
    if (whole <= enough) return UINT64_MAX;
    return *find_if(growths, [&](uint64_t growth) { return weightAt(growth) <= enough; });
  }

  void mark(const CallGraph::Order& order, uint64_t growth) {
    graph.sizeOf(order, &Node::weight, [&](Function& function, const Node& node, uint64_t weight) {
      bool result = stays(function, node, weight, growth);
      if (result) function.addFnAttr(routineTag);
      if (result || asksToStay(function)) explain(function, node, weight);
      return result;
    });
  }

  void explain(Function& function, const Node& node, uint64_t weight) {
    if (!lowering.decisions.isDetailed()) return;
    DISubprogram* definition = function.getSubprogram();
    std::string text =
        !isRoutine(function)   ? "is inlined in spite of 'noinline', since work-items meet or may wait in it"
        : asksToStay(function) ? "stays a call, as 'noinline' asks"
                               : formatv("stays a call: it has about {0} operations, and is called in {1} places",
                                         weight, node.calls)
                                     .str();
    lowering.decisions.record(
        "call",
        definition ? DILocation::get(function.getContext(), definition->getLine(), 0, definition) : nullptr,
        "'" + sourceNameOf(function) + "' " + text);
  }

  Lowering& lowering;
  CallGraph graph;
  uint64_t lightest = lightestRoutine;
};

} // namespace

Error chooseCalls(Lowering& lowering) { return Chooser(lowering).run(); }

} // namespace weft::compiler
