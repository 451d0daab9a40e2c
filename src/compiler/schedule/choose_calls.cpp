#include "compiler/schedule/choose_calls.h"

#include "compiler/analysis/call_graph.h"
#include "compiler/analysis/routines.h"
#include "compiler/common/source_names.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// In place of `smallKernelWeight`, since a GPU's calls cost more, and checked code knows less across them.
constexpr uint64_t roomElsewhere = 40'000;
/// A larger kernel lets the copies of one function add no more than one of these, and takes the first that
/// gives little more code than the last.
constexpr std::array<uint64_t, 3> growths{4000, 1000, 250};
constexpr double littleMore = 1.5;
/// A call costs about as much as this.
constexpr uint64_t lightestRoutine = 40;
constexpr uint64_t lightestUnoptimisedRoutine = 16;

using Node = CallSizes::Node;

class Chooser {
public:
  explicit Chooser(Lowering& lowering) : lowering(lowering) {}

  Error run() {
    auto kernels =
        to_vector(map_range(lowering.kernels, [](const Kernel& kernel) { return kernel.function; }));
    auto orders = to_vector(map_range(kernels, [&](Function* kernel) { return graph.reachedFrom(kernel); }));
    bool isCpu = !lowering.machine.getTargetTriple().isGPU() && !lowering.options.variant.isChecked;
    if (isCpu && !lowering.options.optimise) {
      graph.reachedFrom(kernels);
      lightest = lightestUnoptimisedRoutine;
    }
    if (!hasFibres())
      for (auto [index, order] : enumerate(orders)) {
        lowering.selectKernel(index);
        mark(order, isCpu && !lowering.options.optimise
                        ? 0
                        : growthFor(order, isCpu ? smallKernelWeight : roomElsewhere));
      }
    for (const CallSizes::Order& order : orders)
      if (Error error = graph.checkInlinedSize(order)) return error;
    return Error::success();
  }

private:
  /// A fibre's stack is small, and its loops must be in sight to be paced.
  bool hasFibres() const {
    return !lowering.native.channels.empty() ||
           any_of(lowering.kernels, [](const Kernel& kernel) { return kernel.info.isDeclaredFibre(); });
  }

  bool stays(Function& function, uint64_t weight, uint64_t growth) const {
    const Node& node = graph[&function];
    if (node.mustInline || function.hasFnAttribute(Attribute::AlwaysInline) || function.isVarArg() ||
        function.getCallingConv() == CallingConv::SPIR_KERNEL)
      return false;
    return isRoutine(function) || asksToStay(function) ||
           (weight >= lightest && SaturatingMultiply(weight, node.calls - 1) > growth);
  }

  uint64_t growthFor(const CallSizes::Order& order, uint64_t room) {
    auto weightAt = [&](uint64_t growth) {
      return graph.sizeOf(order, &Node::weight, [&](Function& function, uint64_t weight) {
        return stays(function, weight, growth);
      });
    };
    uint64_t whole = weightAt(UINT64_MAX);
    if (whole <= room) return UINT64_MAX;
    double enough = std::max<double>(room, littleMore * weightAt(growths.back()));
    if (whole <= enough) return UINT64_MAX;
    return *find_if(growths, [&](uint64_t growth) { return weightAt(growth) <= enough; });
  }

  void mark(const CallSizes::Order& order, uint64_t growth) {
    graph.sizeOf(order, &Node::weight, [&](Function& function, uint64_t weight) {
      bool result = stays(function, weight, growth);
      if (result) function.addFnAttr(routineTag);
      if (result || asksToStay(function)) explain(function, weight);
      return result;
    });
  }

  void explain(Function& function, uint64_t weight) {
    if (!lowering.decisions.isDetailed()) return;
    DISubprogram* definition = function.getSubprogram();
    std::string text = !isRoutine(function)
                           ? "is inlined in spite of 'noinline', since work-items meet or may wait in it"
                       : asksToStay(function)
                           ? "stays a call, as 'noinline' asks"
                           : formatv("stays a call: it has about {0} operations, and is called in {1} places",
                                     weight, graph[&function].calls)
                                 .str();
    lowering.decisions.record(
        "call",
        definition ? DILocation::get(function.getContext(), definition->getLine(), 0, definition) : nullptr,
        "'" + sourceNameOf(function) + "' " + text);
  }

  Lowering& lowering;
  CallSizes graph;
  uint64_t lightest = lightestRoutine;
};

} // namespace

Error chooseCalls(Lowering& lowering) { return Chooser(lowering).run(); }

} // namespace weft::compiler
