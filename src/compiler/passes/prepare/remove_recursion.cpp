#include "compiler/passes/prepare/remove_recursion.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned deepestUnrolling = 64;
constexpr unsigned largestUnrolling = 10'000;
/// A function with two calls of itself has one in a loop by the time that it meets its constants.
constexpr StringLiteral folding = "sroa<modify-cfg>,instsimplify,early-cse,simplifycfg,loop(loop-rotate,loop-"
                                  "unroll-full),instsimplify,simplifycfg";

using Functions = SmallSetVector<Function*, 4>;

/// Those that callers come to later are first.
SmallVector<Functions> cyclesOf(Module& module) {
  CallGraph graph(module);
  SmallVector<Functions> cycles;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    if (component.hasCycle() && component->front()->getFunction())
      cycles.emplace_back(from_range, map_range(*component, std::mem_fn(&CallGraphNode::getFunction)));
  return cycles;
}

/// Inlines the calls that `isWanted` accepts, and then those that this brings in, within limits.
void unroll(Function& caller, function_ref<bool(CallInst&)> isWanted, Optimiser& optimiser) {
  optimiser.run(caller, folding);
  uint64_t added = 0;
  for (unsigned depth = 0; depth < deepestUnrolling; ++depth) {
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(caller))
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction() && isWanted(*call))
        calls.push_back(call);
    if (calls.empty()) return;
    for (CallInst* call : calls) {
      added += call->getCalledFunction()->getInstructionCount();
      if (added > largestUnrolling) return;
      InlineFunctionInfo information;
      InlineFunction(*call, information, false, nullptr, false);
    }
    optimiser.run(caller, folding);
  }
}

} // namespace

Error removeRecursion(Lowering& lowering) {
  Optimiser& optimiser = lowering.optimiser;
  SmallVector<Functions> cycles = cyclesOf(lowering.module);
  if (cycles.empty()) return Error::success();
  for (const Functions& cycle : cycles) {
    for (Function* function : cycle) optimiser.run(*function, (folding + ",tailcallelim").str());
    // With the others inlined, a function calls only itself.
    for (Function* function : cycle) {
      auto isOther = [&](CallInst& call) {
        Function* callee = call.getCalledFunction();
        return callee != function && cycle.contains(callee) && none_of(callee->users(), [&](User* user) {
                 return isa<CallInst>(user) && cast<CallInst>(user)->getFunction() == callee;
               });
      };
      unroll(*function, isOther, optimiser);
      optimiser.run(*function, "tailcallelim");
    }
  }
  for (const Functions& cycle : cyclesOf(lowering.module)) {
    Functions callers;
    for (Function* function : cycle)
      for (User* user : function->users())
        if (auto* call = dyn_cast<CallInst>(user); call && !cycle.contains(call->getFunction()))
          callers.insert(call->getFunction());
    for (Function* caller : callers)
      unroll(
          *caller,
          [&](CallInst& call) {
            return cycle.contains(call.getCalledFunction()) && any_of(call.args(), IsaPred<ConstantData>);
          },
          optimiser);
  }
  return Error::success();
}

} // namespace weft::compiler
