#include "compiler/passes/simplify.h"

#include "compiler/analysis/routines.h"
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

constexpr StringLiteral onScalarLoops =
    "instsimplify,loop-mssa(sparing-licm,simple-loop-unswitch<nontrivial>),simplifycfg,"
    "loop(indvars,loop-deletion,loop-unroll-full),sroa<modify-cfg>,combine";
constexpr StringLiteral onScalarCode = "gvn,jump-threading,dse,loop-mssa(sparing-licm),simplifycfg";

void useOneLane(Function& function) {
  for (auto [param, value] : {std::pair{Param::Lane, 0}, {Param::LaneCount, 1}})
    paramOf(function, param)
        ->replaceAllUsesWith(ConstantInt::get(paramOf(function, param)->getType(), value));
}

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

bool hasScalarBody(const Region& region) { return region.schedule.hasScalarBody(); }

bool hasScalarLoops(const Region& region, Lowering& lowering) {
  return hasScalarBody(region) && lowering.options.optimise && !isHuge(*region.function) &&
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

/// The passes that follow know only vectors of a fixed length.
void forbidScalableVectors(Function& entry, Lowering& lowering) {
  for (Loop* loop : lowering.optimiser.analyses().getResult<LoopAnalysis>(entry).getLoopsInPreorder())
    addStringMetadataToLoop(loop, "llvm.loop.vectorize.scalable.enable", 0);
}

/// For an entry point or a routine.
void finish(Function& function, bool hasScalarCode, Lowering& lowering) {
  constexpr StringLiteral usual =
      "sroa<modify-cfg>,early-cse<memssa>,combine,simplifycfg,"
      "loop-mssa(sparing-licm),loop(indvars,loop-deletion),early-cse<memssa>,vector-combine,"
      "combine,adce,simplifycfg";
  constexpr StringLiteral linear = "sroa<modify-cfg>,early-cse,combine,adce,simplifycfg";
  if (!lowering.options.optimise) return lowering.optimiser.run(function, afterInlining);
  lowering.optimiser.run(function, isHuge(function) ? linear : usual);
  if (lowering.options.width == 1 || !hasScalarCode) return;
  // The search for vectors in straight code takes the square of a block's length.
  constexpr size_t longestSearchedBlock = 600;
  bool hasLongBlock =
      any_of(function, [](const BasicBlock& block) { return block.size() > longestSearchedBlock; });
  excludeScatteredLoops(function, lowering);
  if (lowering.unit.isSve) forbidScalableVectors(function, lowering);
  lowering.optimiser.run(function, hasLongBlock ? "loop-vectorize,combine,simplifycfg"
                                                : "loop-vectorize,slp-vectorizer,combine,simplifycfg");
}

} // namespace

void simplifyItem(Function& function, Lowering& lowering) {
  constexpr StringLiteral passes =
      "sroa<modify-cfg>,infer-named-spaces,early-cse<memssa>,combine,simplifycfg,loop(loop-rotate)";
  lowering.optimiser.run(function, lowering.options.optimise ? passes : afterInlining);
}

void hoistInvariants(Function& function, Lowering& lowering) {
  lowering.optimiser.run(function, "loop-mssa(licm<allowspeculation>),simplifycfg,combine");
}

void removeRedundancy(Function& function, Lowering& lowering) {
  bool forwardsStores = !hasManyBranchingStores(function, lowering);
  lowering.optimiser.run(
      function, forwardsStores ? "infer-named-spaces,gvn<no-pre;no-load-pre>,sccp,dse,adce,simplifycfg"
                               : "infer-named-spaces,gvn<no-pre;no-memdep>,sccp,dse,adce,simplifycfg");
}

void normaliseItem(Function& function, Lowering& lowering) { normalise(function, lowering.optimiser); }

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
    useOneLane(*region.function);
    lowering.optimiser.run(*region.function, onScalarLoops);
    normalise(*region.function, lowering.optimiser);
  }
}

void simplifyBodies(Kernel& kernel, Lowering& lowering) {
  for (const Region& region : kernel.regions) {
    if (hasScalarLoops(region, lowering) && !hasManyBranchingStores(*region.function, lowering))
      lowering.optimiser.run(*region.function, onScalarCode);
    for (Function* body : {region.main, region.masked, region.jammed}) {
      if (!body || body == region.function) continue;
      verify(*body);
      lowering.optimiser.run(*body, "adce,simplifycfg,early-cse,loop-mssa(licm<allowspeculation>)");
    }
  }
}

void simplifyEntry(Kernel& kernel, Lowering& lowering) {
  finish(*kernel.function, any_of(kernel.regions, hasScalarBody), lowering);
}

Error simplifyRoutines(Lowering& lowering) {
  auto routines = to_vector(make_pointer_range(make_filter_range(lowering.module, isRoutine)));
  auto isScalar = [](Function* routine) { return !routine->hasFnAttribute(vectorRoutineTag); };
  for (Function* routine : routines) {
    verify(*routine);
    if (isScalar(routine)) useOneLane(*routine);
  }
  if (routines.empty() || !lowering.options.optimise) return Error::success();
  lowering.optimiser.run(lowering.module, "ipsccp<no-func-spec>");
  for (Function* routine : routines) {
    bool hasLoops = !lowering.optimiser.analyses().getResult<LoopAnalysis>(*routine).empty();
    if (isScalar(routine) && hasLoops && !isHuge(*routine)) lowering.optimiser.run(*routine, onScalarLoops);
    finish(*routine, isScalar(routine), lowering);
  }
  return Error::success();
}

Error dropUnusedParameters(Lowering& lowering) {
  if (any_of(lowering.module, isRoutine)) lowering.optimiser.run(lowering.module, "globaldce,deadargelim");
  return Error::success();
}

Error dropUnused(Lowering& lowering) {
  Module& module = lowering.module;
  for (GlobalValue& value : module.global_values())
    if (!value.isDeclaration() && !value.getName().starts_with(abi::entryPrefix) &&
        !value.getName().starts_with(abi::countersPrefix) && !value.getName().starts_with("llvm."))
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
