#include "compiler/passes/simplify.h"

#include "compiler/analysis/row_walks.h"
#include "compiler/common/address_space.h"
#include "compiler/passes/prepare/inline_calls.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// LLVM's passes take broken IR on trust, and could turn it into a wrong result.
void verify(const Function& function) {
  if (verifyFunction(function, &errs()))
    reportFatalInternalError("Weft made invalid code for " + function.getName());
}

/// Whether a loop stores to many fixed places under conditions. GVN would carry them all in registers, though
/// few iterations may need them.
bool hasManyBranchingStores(Function& function, Lowering& lowering) {
  constexpr unsigned mostStores = 24;
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  DenseMap<const Loop*, unsigned> counts;
  return any_of(instructions(function), [&](Instruction& store) {
    const Loop* loop = isa<StoreInst>(store) ? loops.getLoopFor(store.getParent()) : nullptr;
    if (!loop || getLoadStoreAddressSpace(&store) != GlobalSpace || !loop->getLoopLatch() ||
        analyses.getResult<DominatorTreeAnalysis>(function).dominates(store.getParent(),
                                                                      loop->getLoopLatch()))
      return false;
    auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    return evolution.isLoopInvariant(evolution.getSCEV(getLoadStorePointerOperand(&store)), loop) &&
           ++counts[loop] > mostStores;
  });
}

bool isScalar(const Region& region) { return region.schedule.isScalar(); }

bool hasScalarLoops(const Region& region, Lowering& lowering) {
  return isScalar(region) && lowering.options.optimise && !isHuge(*region.function) &&
         !lowering.optimiser.analyses().getResult<LoopAnalysis>(*region.function).empty();
}

/// LLVM's vectoriser underrates gathers and shuffles: over records or columns its loops run at half the speed
/// of scalar ones, and take far longer to build.
void excludeScatteredLoops(Function& entry, Lowering& lowering) {
  FunctionAnalysisManager& analyses = lowering.optimiser.analyses();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(entry);
  for (Loop* loop : analyses.getResult<LoopAnalysis>(entry).getLoopsInPreorder())
    if (loop->isInnermost() && isBoundByScatteredAccesses(*loop, evolution))
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
}

} // namespace

void simplifyKernel(Kernel& kernel, Lowering& lowering) {
  constexpr StringLiteral passes =
      "sroa<modify-cfg>,infer-named-spaces,early-cse<memssa>,combine,simplifycfg,loop(loop-rotate)";
  lowering.optimiser.run(*kernel.function, lowering.options.optimise ? passes : afterInlining);
}

void hoistInvariants(Kernel& kernel, Lowering& lowering) {
  lowering.optimiser.run(*kernel.function, "loop-mssa(licm<allowspeculation>),simplifycfg,combine");
}

void removeRedundancy(Kernel& kernel, Lowering& lowering) {
  bool forwardsStores = !hasManyBranchingStores(*kernel.function, lowering);
  lowering.optimiser.run(*kernel.function,
                         forwardsStores
                             ? "infer-named-spaces,gvn<no-pre;no-load-pre>,sccp,dse,adce,simplifycfg"
                             : "infer-named-spaces,gvn<no-pre;no-memdep>,sccp,dse,adce,simplifycfg");
}

void normaliseKernel(Kernel& kernel, Lowering& lowering) { normalise(*kernel.function, lowering.optimiser); }

void simplifyRegions(Kernel& kernel, Lowering& lowering) {
  for (const Region& region : kernel.regions) {
    verify(*region.function);
    if (kernel.regions.size() > 1)
      lowering.optimiser.run(*region.function, "simplifycfg,early-cse,combine,adce");
  }
}

void simplifyScalarLoops(Kernel& kernel, Lowering& lowering) {
  for (const Region& region : kernel.regions) {
    if (!hasScalarLoops(region, lowering)) continue;
    Function& function = *region.function;
    for (auto [param, value] : {std::pair{Param::Lane, 0}, {Param::LaneCount, 1}})
      paramOf(function, param)->replaceAllUsesWith(ConstantInt::get(paramOf(function, param)->getType(), value));
    lowering.optimiser.run(function,
                           "instsimplify,loop-mssa(sparing-licm,simple-loop-unswitch<nontrivial>),simplifycfg,"
                           "loop(indvars,loop-deletion,loop-unroll-full),sroa<modify-cfg>,combine");
    normalise(function, lowering.optimiser);
  }
}

void simplifyBodies(Kernel& kernel, Lowering& lowering) {
  for (const Region& region : kernel.regions) {
    if (hasScalarLoops(region, lowering) && !hasManyBranchingStores(*region.function, lowering))
      lowering.optimiser.run(*region.function, "gvn,jump-threading,dse,loop-mssa(sparing-licm),simplifycfg");
    for (Function* body : {region.main, region.masked, region.jammed}) {
      if (!body || body == region.function) continue;
      verify(*body);
      lowering.optimiser.run(*body, "adce,simplifycfg,early-cse,loop-mssa(licm<allowspeculation>)");
    }
  }
}

void simplifyEntry(Kernel& kernel, Lowering& lowering) {
  constexpr StringLiteral usual =
      "sroa<modify-cfg>,early-cse<memssa>,combine,simplifycfg,"
      "loop-mssa(sparing-licm),loop(indvars,loop-deletion),early-cse<memssa>,vector-combine,"
      "combine,adce,simplifycfg";
  constexpr StringLiteral linear = "sroa<modify-cfg>,early-cse,combine,adce,simplifycfg";
  Function& entry = *kernel.function;
  if (!lowering.options.optimise) return lowering.optimiser.run(entry, afterInlining);
  lowering.optimiser.run(entry, isHuge(entry) ? linear : usual);
  if (lowering.options.width == 1 || none_of(kernel.regions, isScalar)) return;
  // The search for vectors in straight code takes the square of a block's length.
  constexpr size_t longestSearchedBlock = 600;
  bool hasLongBlock =
      any_of(entry, [](const BasicBlock& block) { return block.size() > longestSearchedBlock; });
  excludeScatteredLoops(entry, lowering);
  lowering.optimiser.run(entry, hasLongBlock ? "loop-vectorize,combine,simplifycfg"
                                             : "loop-vectorize,slp-vectorizer,combine,simplifycfg");
}

Error dropUnused(Lowering& lowering) {
  Module& module = lowering.module;
  for (GlobalValue& value : module.global_values())
    if (!value.isDeclaration() && !value.getName().starts_with(abi::entryPrefix) &&
        !value.getName().starts_with("llvm."))
      value.setLinkage(GlobalValue::InternalLinkage);
  lowering.optimiser.run(module, "globaldce");
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
  }
  return Error::success();
}

} // namespace weft::compiler
