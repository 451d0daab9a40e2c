#include "compiler/divide_kernels.h"

#include "abi/cpu.h"
#include "compiler/analysis/call_graph.h"
#include "compiler/analysis/item_function.h"
#include "compiler/analysis/variants.h"
#include "compiler/common/fpga_dialect.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// Each reads the program's declarations and variables. Large kernels get parts of their own beyond these.
constexpr size_t mostParts = 16;
/// Deferred kernels share their routines, so they are spread only where each part has this much to do.
constexpr uint64_t lightestDeferredPart = 400'000;
constexpr size_t mostDeferredParts = 8;

/// About the microseconds that optimising a kernel takes.
constexpr uint64_t effortPerKernel = 10'000;
constexpr uint64_t effortPerWeight = 60;
/// Kernels that share routines of this weight, and half of their own, are built together.
constexpr uint64_t leastSharedWeight = 2'000;

/// Variables, channels and the sites of their calls are numbered for the whole library.
bool sharesState(const Module& module, ArrayRef<image::KernelInfo> kernels) {
  return module.getNamedGlobal(abi::variableTable) ||
         any_of(kernels, std::mem_fn(&image::KernelInfo::isDeclaredFibre)) ||
         any_of(module.globals(),
                [](const GlobalVariable& variable) { return fpga::channelOf(variable).has_value(); });
}

/// Kernels that go into one part in any case.
struct Group {
  SmallVector<const image::KernelInfo*> kernels;
  /// What they reach through `noinline` functions, and so may share.
  DenseSet<const Function*> shared;
  uint64_t effort = 0;
  /// It would have routines that a small kernel in the same part should not.
  bool isLarge = false;
  /// The size of a sub-group is a choice of the optimiser's.
  bool usesSubGroups = false;
  /// Code for the formats of its launches' image objects will be a third of the size, and faster.
  bool gainsFromFormats = false;
};

class Grouper {
public:
  explicit Grouper(Module& module) : module(module) {}

  /// Returns the effort that the kernel adds.
  uint64_t add(const image::KernelInfo& kernel) {
    CallSizes::Order order = sizes.reachedFrom(module.getFunction(kernel.name));
    DenseSet<const Function*> shared;
    uint64_t distinct = 0;
    for (Function* function : reverse(order)) {
      distinct += sizes[function].weight;
      if (asksToStay(*function) && !sizes[function].mustInline) shared.insert(function);
      if (shared.contains(function)) shared.insert_range(make_first_range(sizes[function].callees));
    }
    uint64_t inlined = sizes.sizeOf(order, &CallSizes::Node::weight, [&](Function& function, uint64_t) {
      return asksToStay(function) && !sizes[&function].mustInline;
    });
    auto weightIn = [&](const Group& group) {
      uint64_t weight = 0;
      for (const Function* function : shared)
        weight += group.shared.contains(function) * sizes[function].weight;
      return weight;
    };
    auto home = shared.empty() ? groups.end() : find_if(groups, [&](const Group& group) {
      return weightIn(group) >= std::max(leastSharedWeight, distinct / 2);
    });
    Group& group = home == groups.end() ? groups.emplace_back() : *home;
    uint64_t weight = std::min(inlined, std::max(smallKernelWeight, 2 * distinct)) - weightIn(group);
    uint64_t effort = effortPerKernel + effortPerWeight * weight;
    group.kernels.push_back(&kernel);
    group.shared.insert_range(shared);
    group.effort += effort;
    group.isLarge |= inlined > smallKernelWeight;
    group.usesSubGroups |= sizes[order.back()].mustInline &&
                           any_of(order, [](Function* function) { return usesSubGroups(*function); });
    group.gainsFromFormats = kernel.takesImages() && none_of(make_pointee_range(order), hasRelaxedMaths);
    return effort;
  }

  std::vector<Group> groups;

private:
  Module& module;
  CallSizes sizes;
};

/// Adds `count` parts, and gives each group to the one that has least so far. The largest come first.
void deal(ArrayRef<const Group*> groups, size_t count, bool isDeferred, Division& division) {
  size_t first = division.parts.size();
  division.parts.resize(first + std::min(count, groups.size()), {{}, isDeferred});
  std::vector<uint64_t> loads(division.parts.size() - first);
  for (const Group* group : groups) {
    auto least = min_element(loads);
    *least += group->effort;
    append_range(division.parts[first + (least - loads.begin())].kernels, make_pointee_range(group->kernels));
  }
}

} // namespace

Division divideKernels(Module& module, ArrayRef<image::KernelInfo> kernels, bool needsOnePart,
                       uint64_t allowance) {
  Division division;
  division.parts = {{kernels, false}};
  if (kernels.empty() || needsOnePart || (kernels.size() == 1 && !allowance)) return division;
  Grouper grouper(module);
  uint64_t total = 0;
  for (const image::KernelInfo& kernel : kernels)
    total += division.efforts[kernel.name] = grouper.add(kernel);
  // Building each on its own later would repeat what a group shares.
  auto isDeferred = [&](const Group& group) {
    return allowance && (total > allowance || group.gainsFromFormats) && group.kernels.size() == 1 &&
           !group.usesSubGroups;
  };
  if (sharesState(module, kernels)) {
    division.parts.front().isDeferred =
        all_of(grouper.groups, isDeferred) && none_of(module.globals(), fpga::channelOf);
    return division;
  }
  division.parts.clear();
  std::ranges::sort(grouper.groups, std::greater(),
                    [](const Group& group) { return std::pair(group.effort, group.kernels.front()); });
  SmallVector<const Group*> large;
  SmallVector<const Group*> small;
  SmallVector<const Group*> deferred;
  for (const Group& group : grouper.groups)
    (isDeferred(group) ? deferred : group.isLarge ? large : small).push_back(&group);
  deal(large, large.size(), false, division);
  deal(small, mostParts, false, division);
  deal(deferred, std::clamp<size_t>(total / lightestDeferredPart, 1, mostDeferredParts), true, division);
  return division;
}

} // namespace weft::compiler
