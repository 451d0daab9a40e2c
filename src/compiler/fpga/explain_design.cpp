#include "compiler/fpga/explain_design.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/fpga/channel_ends.h"
#include "compiler/fpga/explain_loops.h"
#include "compiler/fpga/units.h"
#include "compiler/fpga/unroll.h"
#include "compiler/transform/prepare/inline_calls.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

void prepareFunction(Function& function) {
  if (function.getName().starts_with(channelPrefix)) {
    function.setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
    for (Argument& pointer : function.args())
      if (pointer.getType()->isPointerTy())
        pointer.addAttr(Attribute::getWithCaptureInfo(function.getContext(), CaptureInfo::none()));
  }
  if (function.isDeclaration()) return;
  for (auto kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::Memory})
    function.removeFnAttr(kind);
}

/// One for each number that is missing.
std::array<uint32_t, 3> numbersOf(const Function& kernel, StringRef attribute) {
  std::array<uint32_t, 3> numbers{1, 1, 1};
  SmallVector<StringRef> texts;
  kernel.getFnAttribute(attribute).getValueAsString().split(texts, ',');
  for (auto [number, text] : zip(numbers, texts))
    if (text.getAsInteger(10, number) || number == 0) number = 1;
  return numbers;
}

HardwareReport describeKernel(const Function& kernel, const image::KernelInfo& info) {
  HardwareReport hardware;
  hardware.isAutorun = kernel.hasFnAttribute(autorunAttribute);
  hardware.computeUnits = numbersOf(kernel, computeUnitsAttribute);
  bool isNdRange =
      any_of(info.requiredLocalSize, [](uint32_t size) { return size > 1; }) ||
      any_of(instructions(kernel), [](const Instruction& call) {
        return is_contained({"__weft_global_id", "__weft_local_id", "__weft_group_id"}, calleeName(call));
      });
  hardware.isSingleWorkItem =
      !isNdRange || kernel.getFnAttribute(maxDimensionsAttribute).getValueAsString() == "0";
  if (!hardware.isSingleWorkItem) hardware.simdWorkItems = numbersOf(kernel, simdAttribute)[0];
  return hardware;
}

/// Tells the optimiser what holds for every launch.
void assumeLaunch(Function& kernel, const image::KernelInfo& info) {
  for (Argument& argument : kernel.args())
    if (argument.getType()->isPointerTy() && argument.getType()->getPointerAddressSpace() == LocalSpace)
      argument.addAttr(Attribute::NoAlias);
  for (Instruction& call : instructions(kernel)) {
    if (!is_contained({"__weft_local_size", "__weft_enqueued_local_size"}, calleeName(call))) continue;
    const auto* dimension = dyn_cast<ConstantInt>(call.getOperand(0));
    if (dimension && dimension->getZExtValue() < dimensionCount && info.requiredLocalSize[0])
      call.replaceAllUsesWith(
          ConstantInt::get(call.getType(), info.requiredLocalSize[dimension->getZExtValue()]));
  }
}

void explainKernel(Function& kernel, const image::KernelInfo& info, Optimiser& optimiser,
                   bool hasStrictVolatile, Decisions& decisions) {
  decisions.enterKernel(info.name, kernel);
  KernelReport& report = decisions.kernel();
  report.target = "fpga";
  report.variant = "general";
  report.hardware = describeKernel(kernel, info);
  assumeLaunch(kernel, info);
  unrollAsRequested(kernel, optimiser, report);

  FunctionAnalysisManager& analyses = optimiser.analyses();
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(kernel);
  Addresses addresses(kernel, loops);
  MemoryAccesses accesses(kernel, loops, addresses, analyses.getResult<AAManager>(kernel));
  DenseSet<const Access*> awaited =
      explainLoops(loops, analyses.getResult<ScalarEvolutionAnalysis>(kernel), addresses, accesses, report);
  explainUnits(accesses, addresses, awaited, hasStrictVolatile, report);
  findChannelEnds(kernel, info, analyses.getResult<DominatorTreeAnalysis>(kernel), *report.hardware);

  // Problems that repeat become one, and rank by how many units or loops have them.
  for (Problem& problem : std::exchange(report.problems, {})) decisions.add(std::move(problem));
  for (Problem& problem : report.problems)
    if (problem.cycles > 1) problem.text += formatv(" ({0:f0} times)", problem.cycles).str();
  sort(report.problems);
  sort(report.accesses, [](const AccessReport& left, const AccessReport& right) {
    return std::tie(left.place, left.kind, left.buffer, left.bits, left.reason, left.pattern, left.unit,
                    left.eligible) < std::tie(right.place, right.kind, right.buffer, right.bits, right.reason,
                                              right.pattern, right.unit, right.eligible);
  });
}

} // namespace

Error explainDesign(Module& module, ArrayRef<image::KernelInfo> kernels, TargetMachine& machine,
                    bool hasStrictVolatile, Decisions& decisions) {
  Optimiser optimiser(machine);
  for (Function& function : module) prepareFunction(function);
  auto functions = to_vector(
      map_range(kernels, [&](const image::KernelInfo& info) { return module.getFunction(info.name); }));
  auto simplify = [&](Function& function) {
    optimiser.run(function, "lower-expect,sroa<modify-cfg>");
    attachUnitRequests(function);
    optimiser.run(function, "early-cse,simplifycfg");
    if (!function.getSubprogram()) hideLoops(function, optimiser);
  };
  if (Error error = inlineCalls(functions, simplify)) return error;
  for (auto [function, info] : zip(functions, kernels))
    explainKernel(*function, info, optimiser, hasStrictVolatile, decisions);
  return Error::success();
}

} // namespace weft::compiler::fpga
