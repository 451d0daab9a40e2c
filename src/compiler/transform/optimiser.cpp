#include "compiler/transform/optimiser.h"

#include "compiler/analysis/address_space_aa.h"
#include "compiler/transform/combine.h"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

using namespace llvm;

namespace weft::compiler {

struct Optimiser::Managers {
  explicit Managers(TargetMachine& machine) : builder(&machine), library(machine.getTargetTriple()) {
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
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  /// Weft's passes change functions without telling the managers, so no result outlives a run.
  void forget() {
    loops.clear();
    functions.clear();
    modules.clear();
  }

  PassBuilder builder;
  TargetLibraryInfoImpl library;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  StringMap<FunctionPassManager> pipelines;
};

Optimiser::Optimiser(TargetMachine& machine) : managers(std::make_unique<Managers>(machine)) {}

Optimiser::~Optimiser() = default;

void Optimiser::run(Function& function, StringRef passes) {
  auto [pipeline, isNew] = managers->pipelines.try_emplace(passes);
  if (isNew) cantFail(managers->builder.parsePassPipeline(pipeline->second, passes));
  pipeline->second.run(function, analyses());
  managers->forget();
}

void Optimiser::run(Module& module, StringRef passes) {
  ModulePassManager pipeline;
  cantFail(managers->builder.parsePassPipeline(pipeline, passes));
  managers->forget();
  pipeline.run(module, managers->modules);
  managers->forget();
}

FunctionAnalysisManager& Optimiser::analyses() {
  managers->forget();
  return managers->functions;
}

} // namespace weft::compiler
