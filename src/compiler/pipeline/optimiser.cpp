#include "compiler/pipeline/optimiser.h"

#include "compiler/analysis/address_space_aa.h"
#include "compiler/analysis/item_function.h"
#include "compiler/pipeline/combine.h"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/LICM.h>

#include <map>
#include <set>

using namespace llvm;

namespace weft::compiler {

struct Optimiser::Managers {
  explicit Managers(TargetMachine& machine)
      : builder(&machine, {}, {}, &hooks), library(machine.getTargetTriple()) {
    // It would take wide loads apart, and forget which memory they read.
    if (machine.getTargetTriple().isGPU())
      hooks.registerShouldRunOptionalPassCallback(
          [](StringRef pass, const Any&) { return pass != "VectorCombinePass"; });
    // Kernels have no C library: a user's `malloc` or `sinf` is an ordinary function.
    library.disableAllFunctions();
    functions.registerPass([&] { return TargetLibraryAnalysis(library); });
    functions.registerPass([] { return AddressSpaceAA(); });
    functions.registerPass([&] {
      if (machine.getTargetTriple().isGPU()) return builder.buildDefaultAAPipeline();
      AAManager aliases;
      aliases.registerFunctionAnalysis<AddressSpaceAA>();
      aliases.registerFunctionAnalysis<BasicAA>();
      aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
      return aliases;
    });
    builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager& passes, auto) {
      if (name == "infer-named-spaces")
        passes.addPass(InferAddressSpacesPass(GenericSpace));
      else if (name == "combine")
        passes.addPass(CombinePass());
      else
        return false;
      return true;
    });
    builder.registerPipelineParsingCallback([](StringRef name, LoopPassManager& passes, auto) {
      // LICM that keeps memory in registers only in loops with few accesses. More would be spilled, and
      // copied at every join.
      constexpr unsigned mostAccesses = 32;
      if (name == "sparing-licm")
        passes.addPass(LICMPass(SetLicmMssaOptCap, mostAccesses, /*AllowSpeculation=*/true));
      return name == "sparing-licm";
    });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  PassInstrumentationCallbacks hooks;
  PassBuilder builder;
  TargetLibraryInfoImpl library;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  StringMap<FunctionPassManager> pipelines;
  DenseMap<const Function*, std::map<Scope, ShapeAnalysis>> shapes;
  DenseMap<const Function*, std::set<Scope>> callScopes;
};

Optimiser::Optimiser(TargetMachine& machine) : managers(std::make_unique<Managers>(machine)) {}

Optimiser::~Optimiser() = default;

void Optimiser::run(Function& function, StringRef passes) {
  auto [pipeline, isNew] = managers->pipelines.try_emplace(passes);
  if (isNew) cantFail(managers->builder.parsePassPipeline(pipeline->second, passes));
  forget(function);
  pipeline->second.run(function, analyses());
  forget(function);
}

void Optimiser::run(Module& module, StringRef passes) {
  ModulePassManager pipeline;
  cantFail(managers->builder.parsePassPipeline(pipeline, passes));
  forgetAll();
  pipeline.run(module, managers->modules);
  forgetAll();
}

FunctionAnalysisManager& Optimiser::analyses() { return managers->functions; }

const ShapeAnalysis& Optimiser::shapes(Function& function, const Scope& scope) {
  return managers->shapes[&function].try_emplace(scope, function, scope).first->second;
}

Scope Optimiser::scopeOfCall(const CallInst& call, const ShapeAnalysis& caller) {
  constexpr size_t mostScopes = 6;
  const Function& routine = *call.getCalledFunction();
  Scope scope{caller.dimension()};
  for (const Argument& parameter : routine.args()) {
    Shape shape = caller(call.getArgOperand(parameter.getArgNo()));
    // Other strides of integers seldom end in a better access.
    bool isKept =
        shape.isAffine() && !shape.guessed && (shape.stride == 1 || parameter.getType()->isPointerTy());
    scope.parameters.push_back(shape.isUniform() || parameter.use_empty() ? Shape::uniform()
                               : isKept                                   ? shape
                                                                          : Shape::varying());
  }
  std::set<Scope>& known = managers->callScopes[&routine];
  if (known.size() < mostScopes) known.insert(scope);
  if (!known.contains(scope))
    std::ranges::fill(drop_begin(scope.parameters, indexOf(Param::FirstArgument)), Shape::varying());
  return scope;
}

void Optimiser::forget(Function& function) {
  managers->functions.clear(function, function.getName());
  managers->shapes.erase(&function);
}

void Optimiser::forgetAll() {
  managers->loops.clear();
  managers->functions.clear();
  managers->modules.clear();
  managers->shapes.clear();
  managers->callScopes.clear();
}

void Optimiser::erase(Function& function) {
  forget(function);
  function.eraseFromParent();
}

} // namespace weft::compiler
