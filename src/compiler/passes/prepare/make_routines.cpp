#include "compiler/passes/prepare/make_routines.h"

#include "compiler/analysis/routines.h"
#include "compiler/passes/prepare/make_item_function.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/IPO/FunctionAttrs.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Only `restrict` is kept of what the source says about parameters. The rest would not hold once private
/// memory is interleaved, or a parameter is poison.
void moveArguments(Function& source, Function& routine) {
  IRBuilder<> builder(&routine.front().front());
  for (Argument& argument : source.args()) {
    Argument* parameter = paramOf(routine, Param::FirstArgument, argument.getArgNo());
    parameter->takeName(&argument);
    Value* replacement = parameter;
    if (Type* type = argument.getParamByValType()) {
      Align alignment = argument.getParamAlign().valueOrOne();
      AllocaInst* copy = builder.CreateAlloca(type);
      copy->setAlignment(alignment);
      builder.CreateMemCpy(copy, alignment, parameter, alignment,
                           routine.getDataLayout().getTypeAllocSize(type));
      replacement = builder.CreateAddrSpaceCast(copy, parameter->getType());
    } else if (argument.hasNoAliasAttr() && !argument.hasStructRetAttr()) {
      parameter->addAttr(Attribute::NoAlias);
    }
    argument.replaceAllUsesWith(replacement);
  }
}

void redirectCalls(Function& source, Function& routine) {
  for (User* user : make_early_inc_range(source.users())) {
    auto* call = dyn_cast<CallInst>(user);
    if (!call || call->getCalledFunction() != &source) continue;
    SmallVector<Value*> arguments;
    for (Type* type : routine.getFunctionType()->params().take_front(indexOf(Param::FirstArgument)))
      arguments.push_back(PoisonValue::get(type));
    append_range(arguments, call->args());
    call->replaceAllUsesWith(IRBuilder<>(call).CreateCall(&routine, arguments));
    call->eraseFromParent();
  }
}

void describeEffects(Function& routine, Optimiser& optimiser) {
  FunctionAnalysisManager& analyses = optimiser.analyses();
  routine.removeFnAttr(Attribute::Memory);
  routine.removeFnAttr(Attribute::Convergent);
  routine.setDoesNotThrow();
  // Nothing finer, since vectors pass their pointers in other forms.
  routine.setMemoryEffects(MemoryEffects(
      computeFunctionBodyMemoryAccess(routine, analyses.getResult<AAManager>(routine)).getModRef()));
  optimiser.forget(routine);
}

} // namespace

Error makeRoutines(Lowering& lowering) {
  auto kernels = to_vector_of<const Function*>(
      map_range(lowering.kernels, [](const Kernel& kernel) { return kernel.function; }));
  for (Function* source : routinesOf(kernels)) {
    Function* routine = declareItemFunction(*source, 0);
    routine->takeName(source);
    routine->splice(routine->begin(), source);
    routine->setSubprogram(source->getSubprogram());
    source->setSubprogram(nullptr);
    for (Instruction& instruction : instructions(*routine)) instruction.dropDbgRecords();
    moveArguments(*source, *routine);
    lowerRoutineQueries(*routine, lowering.options.variant);
    describeEffects(*routine, lowering.optimiser);
    redirectCalls(*source, *routine);
    source->setLinkage(GlobalValue::ExternalLinkage);
    if (source->use_empty()) lowering.optimiser.erase(*source);
  }
  return Error::success();
}

} // namespace weft::compiler
