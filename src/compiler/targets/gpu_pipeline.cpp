#include "compiler/targets/gpu_pipeline.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/variants.h"
#include "compiler/fpga_dialect.h"
#include "compiler/frontend/retype.h"
#include "compiler/transform/collectives.h"
#include "compiler/transform/gpu/explain_warps.h"
#include "compiler/transform/gpu/gpu_entry.h"
#include "compiler/transform/inline_calls.h"
#include "compiler/transform/normalise.h"
#include "compiler/transform/private_layout.h"
#include "compiler/transform/reciprocal_roots.h"
#include "image/gpu_abi.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral afterInlining = "lower-expect,sroa<modify-cfg>,early-cse,simplifycfg";
constexpr StringLiteral simplifyKernel =
    "sroa<modify-cfg>,infer-address-spaces,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm<allowspeculation>),loop(loop-unroll-full),sroa<modify-cfg>,infer-address-"
    "spaces,"
    "gvn<no-pre;no-load-pre>,instcombine<no-verify-fixpoint>,simplifycfg,infer-alignment,load-store-"
    "vectorizer";

/// Both back ends number global and local memory as SPIR does, and generic memory 0. Private pointers are
/// generic until the back end finds out better, and constant memory is global.
void renumberAddressSpaces(Module& module) {
  replaceTypes(module, [](Type* type) -> Type* {
    if (!type->isPointerTy()) return nullptr;
    unsigned space = type->getPointerAddressSpace();
    return PointerType::get(type->getContext(), space == ConstantSpace  ? GlobalSpace
                                                : space == GenericSpace ? 0
                                                                        : space);
  });
}

/// AMD's variables must lie in an address space of their own.
void moveVariablesToStackSpace(Function& function) {
  unsigned space = function.getDataLayout().getAllocaAddrSpace();
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (isa<LifetimeIntrinsic>(instruction) && space != 0) instruction.eraseFromParent();
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* old = dyn_cast<AllocaInst>(&instruction);
    if (!old || old->getAddressSpace() == space) continue;
    IRBuilder<> builder(old);
    AllocaInst* variable = builder.CreateAlloca(old->getAllocatedType(), old->getArraySize());
    variable->setAlignment(old->getAlign());
    old->replaceAllUsesWith(builder.CreateAddrSpaceCast(variable, old->getType()));
    old->eraseFromParent();
  }
}

void prepareFunction(Function& function, const TargetMachine& machine) {
  if (function.isDeclaration()) return;
  for (auto kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::AlwaysInline, Attribute::Memory})
    function.removeFnAttr(kind);
  function.addFnAttr("target-cpu", machine.getTargetCPU());
  function.addFnAttr(Attribute::NoUnwind);
  if (function.getName().starts_with((gpuOverlay + "__weft_math_rare_").str())) {
    function.addFnAttr(outOfLineTag);
    function.addFnAttr(Attribute::NoInline);
  } else {
    function.addFnAttr(Attribute::Convergent);
  }
  divideForReciprocalRoots(function);
}

void explain(Function& item, const GpuOperations& operations, Optimiser& optimiser, Decisions& decisions) {
  ValueToValueMapTy clones;
  Function* copy = CloneFunction(&item, clones);
  normalise(*copy, optimiser);
  explainWarps(ShapeAnalysis(*copy, {.dimension = 0, .isBeforeLayout = true}), operations.warpSize(),
               decisions);
  copy->eraseFromParent();
}

Expected<image::KernelCode> lowerKernel(Function& source, const image::KernelInfo& info,
                                        const GpuOperations& operations, const CodeOptions& options,
                                        Optimiser& optimiser, Decisions& decisions) {
  decisions.enterKernel(info.name, source);
  defineGroupAccumulator(source, abi::maxGpuGroupSize / operations.warpSize());
  ItemKernel kernel = makeItemFunction(source, info, options.variant);
  source.eraseFromParent();
  Function& item = *kernel.function;
  // Other work-items write through the same pointers before a sub-group's barrier.
  if (any_of(instructions(item),
             [](const Instruction& call) { return crossLaneKind(call) == CrossLane::Barrier; }))
    for (unsigned parameter : kernel.restricted) item.removeParamAttr(parameter, Attribute::NoAlias);
  operations.lowerPrimitives(item);
  optimiser.run(item, options.optimise ? simplifyKernel : afterInlining);
  for (const Instruction& call : instructions(item))
    if (StringRef name = calleeName(call); name.consume_front("__weft_import_"))
      return createStringError("kernel '" + info.name + "' needs '" + name +
                               "', which this target does not have");
  if (decisions.isDetailed()) explain(item, operations, optimiser, decisions);

  image::KernelCode code{.name = info.name,
                         .maxWorkGroupSize = abi::maxGpuGroupSize,
                         .vectorWidth = operations.warpSize(),
                         .hasRelaxedMaths = hasRelaxedMaths(item),
                         .localBytes = kernel.localBytes,
                         .privateBytes = privateMemorySize(item),
                         .subGroupSize = operations.warpSize()};
  decisions.kernel().symbol = buildGpuEntryPoint(kernel, operations)->getName();
  return code;
}

} // namespace

Error lowerForGpu(Module& module, ArrayRef<image::KernelInfo> kernels, TargetMachine& machine,
                  const CodeOptions& options, image::NativeCode& code, Decisions& decisions) {
  Optimiser optimiser(machine);
  GpuOperations operations(machine);
  if (any_of(module.globals(), fpga::channelOf))
    return createStringError("a GPU has no channels; use the FPGA device");
  renumberAddressSpaces(module);
  answerFmaQuery(module, true);
  for (Function& function : module) {
    prepareFunction(function, machine);
    moveVariablesToStackSpace(function);
  }
  auto sources = to_vector(
      map_range(kernels, [&](const image::KernelInfo& info) { return module.getFunction(info.name); }));
  // The user's own names might not be valid in assembly, or might be an entry point's.
  for (GlobalValue& value : module.global_values())
    if (value.hasLocalLinkage() && isa<GlobalVariable>(value) && value.getAddressSpace() != LocalSpace)
      value.setName("variable." + value.getName().str());
  if (Error error = inlineCalls(sources, [&](Function& function) { optimiser.run(function, afterInlining); }))
    return error;
  optimiser.run(module, "globaldce");
  for (Function* source : sources) source->setName("source." + source->getName().str());
  for (auto [source, info] : zip(sources, kernels))
    if (Error error = lowerKernel(*source, info, operations, options, optimiser, decisions)
                          .moveInto(code.kernels.emplace_back()))
      return error;
  optimiser.run(module, options.optimise ? "default<O3>" : "function(sroa<modify-cfg>),globaldce");
  return Error::success();
}

} // namespace weft::compiler
