#include "compiler/backends/fpga/analyse_design.h"

#include "compiler/analysis/call_graph.h"
#include "compiler/analysis/item_function.h"
#include "compiler/backends/fpga/channel_ends.h"
#include "compiler/backends/fpga/dependences.h"
#include "compiler/backends/fpga/held_values.h"
#include "compiler/backends/fpga/units.h"
#include "compiler/backends/fpga/unroll.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/prepare/inline_calls.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

void prepareFunction(Function& function) {
  if (function.getName().starts_with(primitive::channelPrefix)) {
    function.setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
    for (Argument& pointer : function.args())
      if (pointer.getType()->isPointerTy())
        pointer.addAttr(Attribute::getWithCaptureInfo(function.getContext(), CaptureInfo::none()));
  }
  if (function.isDeclaration()) return;
  for (auto kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::Memory})
    function.removeFnAttr(kind);
}

KernelDesign describeKernel(const Function& kernel, const image::KernelInfo& info) {
  KernelDesign hardware;
  hardware.isAutorun = kernel.hasFnAttribute(autorunAttribute);
  hardware.computeUnits = numbersOf(kernel, computeUnitsAttribute);
  bool isNdRange = any_of(info.requiredLocalSize, [](uint32_t size) { return size > 1; }) ||
                   any_of(instructions(kernel), [](const Instruction& call) {
                     return is_contained<StringRef>(
                         {primitive::globalId, primitive::localId, primitive::groupId}, calleeName(call));
                   });
  hardware.isSingleWorkItem =
      !isNdRange || kernel.getFnAttribute(maxDimensionsAttribute).getValueAsString() == "0";
  if (!hardware.isSingleWorkItem) hardware.simdWorkItems = numbersOf(kernel, simdAttribute)[0];
  return hardware;
}

/// LLVM would take a barrier to leave `restrict` memory alone, yet other work-items write it there.
void markDistinctArguments(Function& kernel) {
  const Function* barrier = kernel.getParent()->getFunction(primitive::barrier);
  for (Argument& argument : kernel.args()) {
    if (!argument.getType()->isPointerTy() ||
        (!argument.hasNoAliasAttr() && argument.getType()->getPointerAddressSpace() != LocalSpace))
      continue;
    argument.addAttr(Attribute::get(kernel.getContext(), distinctAttribute));
    if (barrier && !barrier->use_empty())
      argument.removeAttr(Attribute::NoAlias);
    else
      argument.addAttr(Attribute::NoAlias);
  }
}

/// Tells the optimiser what holds for every launch.
void assumeLaunch(Function& kernel, const image::KernelInfo& info) {
  for (Instruction& call : instructions(kernel)) {
    if (!is_contained<StringRef>({primitive::localSize, primitive::enqueuedLocalSize}, calleeName(call)))
      continue;
    const auto* dimension = dyn_cast<ConstantInt>(call.getOperand(0));
    if (dimension && dimension->getZExtValue() < dimensionCount && info.requiredLocalSize[0])
      call.replaceAllUsesWith(
          ConstantInt::get(call.getType(), info.requiredLocalSize[dimension->getZExtValue()]));
  }
}

KernelDesign analyseKernel(Function& kernel, const image::KernelInfo& info, Optimiser& optimiser,
                           bool hasStrictVolatile) {
  KernelDesign design = describeKernel(kernel, info);
  assumeLaunch(kernel, info);
  unrollAsRequested(kernel, optimiser, design);

  FunctionAnalysisManager& analyses = optimiser.analyses();
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(kernel);
  Addresses addresses(kernel, loops);
  MemoryAccesses accesses(kernel, loops, addresses, analyses.getResult<AAManager>(kernel));
  accesses.dropRegisters(loops);
  DenseSet<const Access*> awaited = findDependences(
      loops, analyses.getResult<ScalarEvolutionAnalysis>(kernel), addresses, accesses, design);
  findUnits(accesses, addresses, awaited, hasStrictVolatile, design);
  findChannelEnds(kernel, info, analyses.getResult<DominatorTreeAnalysis>(kernel), design);

  return design;
}

} // namespace

std::array<uint32_t, 3> numbersOf(const Function& kernel, StringRef attribute) {
  std::array<uint32_t, 3> numbers{1, 1, 1};
  SmallVector<StringRef> texts;
  kernel.getFnAttribute(attribute).getValueAsString().split(texts, ',');
  for (auto [number, text] : zip(numbers, texts))
    if (text.getAsInteger(10, number) || number == 0) number = 1;
  return numbers;
}

Expected<std::vector<KernelDesign>> analyseDesign(Module& module, ArrayRef<image::KernelInfo> kernels,
                                                  TargetMachine& machine, bool hasStrictVolatile) {
  Optimiser optimiser(machine);
  holdValues(module);
  for (Function& function : module) prepareFunction(function);
  auto functions = to_vector(
      map_range(kernels, [&](const image::KernelInfo& info) { return module.getFunction(info.name); }));
  for (Function* function : functions) markDistinctArguments(*function);
  CallSizes sizes;
  for (Function* function : functions)
    if (Error error = sizes.checkInlinedSize(sizes.reachedFrom(function))) return error;
  auto simplify = [&](Function& function) {
    optimiser.run(function, "lower-expect,sroa<modify-cfg>");
    attachUnitRequests(function);
    optimiser.run(function, "early-cse,simplifycfg");
    if (!function.getSubprogram()) hideLoops(function, optimiser);
  };
  if (Error error = inlineCalls(functions, simplify)) return error;
  std::vector<KernelDesign> designs;
  for (auto [function, info] : zip(functions, kernels))
    designs.push_back(analyseKernel(*function, info, optimiser, hasStrictVolatile));
  return designs;
}

} // namespace weft::compiler::fpga
