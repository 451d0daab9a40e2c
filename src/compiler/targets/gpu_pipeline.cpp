#include "compiler/targets/gpu_pipeline.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/variants.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/retype.h"
#include "compiler/transform/gpu/approximate_maths.h"
#include "compiler/transform/gpu/batch_loads.h"
#include "compiler/transform/gpu/explain_warps.h"
#include "compiler/transform/gpu/gpu_entry.h"
#include "compiler/transform/gpu/read_only_loads.h"
#include "compiler/transform/normalise.h"
#include "compiler/transform/prepare/collectives.h"
#include "compiler/transform/prepare/inline_calls.h"
#include "compiler/transform/prepare/order_locks.h"
#include "image/gpu_abi.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral simplifyKernel =
    "sroa<modify-cfg>,infer-address-spaces,early-cse<memssa>,combine,simplifycfg,"
    "loop-mssa(loop-rotate,licm<allowspeculation>),loop(loop-unroll-full),sroa<modify-cfg>,"
    "infer-address-spaces,gvn<no-pre;no-load-pre>,combine,simplifycfg,"
    "infer-alignment,load-store-vectorizer";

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
  if (function.hasFnAttribute(Attribute::Cold) && function.getName().starts_with(gpuOverlay) &&
      !function.getSubprogram()) {
    function.addFnAttr(outOfLineTag);
    function.addFnAttr(Attribute::NoInline);
  } else {
    function.addFnAttr(Attribute::Convergent);
  }
}

void explain(Function& item, unsigned dimension, const GpuOperations& operations, Optimiser& optimiser,
             Decisions& decisions) {
  NormalCopy copy(item, optimiser);
  explainWarps(ShapeAnalysis(*copy.function, {.dimension = dimension, .isBeforeLayout = true}),
               operations.warpSize(), dimension, decisions);
}

/// Returns how many work-items a thread of the second entry point runs, or 1 if there is none.
unsigned addCoarseEntryPoint(const ItemKernel& kernel, const GpuOperations& operations,
                             Optimiser& optimiser) {
  CoarseBody coarse = makeCoarseBody(*kernel.function, optimiser);
  if (!coarse.function) return 1;
  Function* entry = buildGpuEntryPoint(kernel, operations, coarse);
  coarse.function->eraseFromParent();
  optimiser.run(*entry, "early-cse,combine,simplifycfg,infer-alignment");
  if (hasOnlyAlignedVectors(*entry)) return coarse.items;
  entry->eraseFromParent();
  return 1;
}

Expected<image::KernelCode> lowerKernel(Function& source, const image::KernelInfo& info,
                                        const GpuOperations& operations, const CodeOptions& options,
                                        Optimiser& optimiser, Decisions& decisions) {
  if (info.requiredSubGroupSize && info.requiredSubGroupSize != operations.warpSize())
    return createStringError("kernel '" + info.name +
                             "' requires a sub-group size that this GPU does not have; it has " +
                             Twine(operations.warpSize()));
  decisions.enterKernel(info.name, source);
  defineGroupAccumulator(source, abi::maxGpuGroupSize / operations.warpSize());
  ItemKernel kernel = makeItemFunction(source, info, options.variant);
  source.eraseFromParent();
  Function& item = *kernel.function;
  orderLocks(kernel, optimiser);
  // Other work-items write through the same pointers before a sub-group's barrier.
  if (any_of(instructions(item), isSubGroupBarrier))
    for (unsigned parameter : kernel.restricted) item.removeParamAttr(parameter, Attribute::NoAlias);
  for (auto [index, argument] : enumerate(info.arguments))
    if (is_contained({image::ArgumentKind::Global, image::ArgumentKind::Constant}, argument.kind) &&
        !options.variant.hasUnalignedPointers)
      paramOf(item, Param::FirstArgument, index)
          ->addAttr(Attribute::getWithAlignment(item.getContext(), Align(abi::gpuPointerAlignment)));
  bool mayRegroup =
      options.optimise && kernel.sharesNothing() && !usesSubGroups(item) && !kernel.localSize[0];
  operations.lowerPrimitives(item, optimiser);
  optimiser.run(item, options.optimise ? simplifyKernel : afterInlining);
  for (const Instruction& call : instructions(item))
    if (StringRef name = calleeName(call); name.consume_front("__weft_import_"))
      return createStringError("kernel '" + info.name + "' needs '" + name +
                               "', which this target does not have");
  if (mayRegroup) {
    preferGlobalIds(kernel);
    optimiser.run(item, "adce");
  }
  bool regroups = mayRegroup && ignoresGroups(item);
  unsigned dimension = regroups ? chooseWarpDimension(item, optimiser) : 0;
  markReadOnlyLoads(kernel);
  if (decisions.isDetailed()) explain(item, dimension, operations, optimiser, decisions);

  image::KernelCode code{.name = info.name,
                         .maxWorkGroupSize = abi::maxGpuGroupSize,
                         .vectorDimension = dimension,
                         .vectorWidth = operations.warpSize(),
                         .fusesGroups = regroups,
                         .hasRelaxedMaths = hasRelaxedMaths(item),
                         .localBytes = kernel.localBytes,
                         .privateBytes = privateMemorySize(item),
                         .subGroupSize = operations.warpSize()};
  code.prints = !paramOf(item, Param::Host)->use_empty();
  if (regroups)
    decisions.record("blocks", {},
                     "chosen by the runtime whatever the local size, since the kernel cannot tell");
  if (regroups && dimension == 0 && options.width != 1)
    code.itemsPerThread = addCoarseEntryPoint(kernel, operations, optimiser);
  if (code.itemsPerThread > 1)
    decisions.record("threads", {},
                     "in a large launch each runs " + Twine(code.itemsPerThread) +
                         " neighbouring work-items, with wider accesses");
  if (options.optimise) unrollReadingLoops(item, optimiser);
  decisions.kernel().symbol = buildGpuEntryPoint(kernel, operations)->getName();
  item.eraseFromParent();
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
    lowerApproximations(function, operations);
    moveVariablesToStackSpace(function);
  }
  auto sources = to_vector(
      map_range(kernels, [&](const image::KernelInfo& info) { return module.getFunction(info.name); }));
  // The user's own names might not be valid in assembly, or might be an entry point's.
  for (GlobalValue& value : module.global_values())
    if (value.hasLocalLinkage() && isa<GlobalVariable>(value) && value.getAddressSpace() != LocalSpace &&
        value.getName() != abi::variableTable)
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
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // NVIDIA's driver keeps a loop's counter once for the warp even if threads entered by different ways.
    makeReducible(function, optimiser);
    if (options.optimise) hoistLoadsInReadingLoops(function);
    if (operations.isNvidia()) shortenDivisions(function);
  }
  return Error::success();
}

} // namespace weft::compiler
