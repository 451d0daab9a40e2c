#include "compiler/backends/rtl/lower/lower_kernel.h"

#include "compiler/analysis/item_function.h"
#include "compiler/backends/fpga/unroll.h"
#include "compiler/backends/rtl/lower/calls.h"
#include "compiler/backends/rtl/lower/partial_sums.h"
#include "compiler/backends/rtl/lower/register_arrays.h"
#include "compiler/backends/rtl/lower/shift_registers.h"
#include "compiler/common/address_space.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/finish/dot_products.h"
#include "compiler/passes/finish/reciprocal_roots.h"
#include "compiler/passes/prepare/answer_fma.h"
#include "compiler/passes/prepare/promote_half.h"
#include "compiler/passes/prepare/remove_recursion.h"
#include "compiler/passes/prepare/settle_rounding.h"
#include "compiler/pipeline/pipeline.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include <cmath>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

// Like the report's passes, these leave each access of a buffer as wide as it is.
constexpr StringLiteral simplify = "sroa<modify-cfg>,infer-named-spaces,sccp,instsimplify,early-cse<memssa>,"
                                   "dse,adce,simplifycfg,loop-simplify";

constexpr unsigned longestUnrolledRow = 32;
/// No multiply-add has more levels of logic.
constexpr float levelsInSum = 68;

/// Collectives take their turns by id, as the loop over work-items does.
void defineAccumulator(Module& module) {
  Function* query = module.getFunction(primitive::groupAccumulator);
  if (!query) return;
  Type* type = Type::getInt64Ty(module.getContext());
  auto* accumulator =
      new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, PoisonValue::get(type),
                         "accumulator", nullptr, GlobalValue::NotThreadLocal, LocalSpace);
  for (User* call : make_early_inc_range(query->users())) {
    call->replaceAllUsesWith(accumulator);
    cast<Instruction>(call)->eraseFromParent();
  }
}

/// LLVM turns a subscript of one bit into a choice between two pointers, in which no banks can be seen.
void restoreSubscript(SelectInst& choice) {
  std::array<int64_t, 2> offsets{};
  Value* base = GetPointerBaseWithConstantOffset(choice.getFalseValue(), offsets[0], choice.getDataLayout());
  if (base != GetPointerBaseWithConstantOffset(choice.getTrueValue(), offsets[1], choice.getDataLayout()) ||
      base->getType() != choice.getType() || offsets[1] <= offsets[0])
    return;
  IRBuilder<> builder(&choice);
  Type* pair = ArrayType::get(ArrayType::get(builder.getInt8Ty(), offsets[1] - offsets[0]), 2);
  choice.replaceAllUsesWith(builder.CreateGEP(
      pair, builder.CreateConstGEP1_64(builder.getInt8Ty(), base, offsets[0]),
      {builder.getInt64(0), builder.CreateZExt(choice.getCondition(), builder.getInt64Ty())}));
}

/// An on-chip address is made from its subscripts, which must therefore reach the pipeline of the access.
void sinkSubscripts(Function& kernel) {
  for (Instruction& choice : instructions(kernel))
    if (isa<SelectInst>(choice) && choice.getType()->isPointerTy())
      restoreSubscript(cast<SelectInst>(choice));
  for (Instruction* access : to_vector(make_pointer_range(instructions(kernel)))) {
    const Value* pointer = getLoadStorePointerOperand(access);
    if (!pointer || pointer->getType()->getPointerAddressSpace() == GlobalSpace) continue;
    Use* use = &access->getOperandUse(isa<StoreInst>(access) ? 1 : 0);
    while (isa<GetElementPtrInst, AddrSpaceCastInst>(use->get())) {
      Instruction* copy = cast<Instruction>(use->get())->clone();
      copy->insertBefore(cast<Instruction>(use->getUser())->getIterator());
      use->set(copy);
      use = &copy->getOperandUse(0);
    }
  }
}

/// An extension is only wiring, so each loop gets its own, and sees how few bits its operand has.
void sinkExtensions(Function& kernel, const LoopInfo& loops) {
  for (Instruction* extension : to_vector(make_pointer_range(instructions(kernel)))) {
    if (!isa<SExtInst, ZExtInst>(extension)) continue;
    for (Use& use : make_early_inc_range(extension->uses())) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<PHINode>(user) ||
          loops.getLoopFor(user->getParent()) == loops.getLoopFor(extension->getParent()))
        continue;
      Instruction* copy = extension->clone();
      copy->insertBefore(user->getIterator());
      use.set(copy);
    }
  }
}

} // namespace

Error prepareProgram(Module& module, ArrayRef<image::KernelInfo> kernels, TargetMachine& machine) {
  static constexpr NamedPass passes[] = {
      {"remove-recursion", removeRecursion},      {"answer-fma", answerFmaQuery},
      {"divide-roots", divideForReciprocalRoots}, {"promote-half", promoteHalfMultiplyAdds},
      {"settle-rounding", settleRounding},        {"expand-dot-products", expandDotProducts},
  };
  image::NativeCode code;
  Decisions decisions;
  Lowering lowering{module, machine, {}, {}, code, decisions};
  enterKernels(lowering, kernels);
  defineAccumulator(module);
  return runPipeline(passes, lowering, {});
}

Expected<LaunchLimits> lowerKernel(Function& kernel, const image::KernelInfo& info,
                                   const KernelOutline& outline, const Clock& clock, bool mayReorderSums,
                                   Optimiser& optimiser) {
  if (Error error = lowerCalls(kernel, info)) return error;
  optimiser.forget(kernel);
  optimiser.run(kernel, simplify);
  // A loop that tests at its end has no iteration that only leaves.
  optimiser.run(kernel, "loop(loop-rotate),instsimplify,simplifycfg,loop-simplify");
  // Each row of an array then has a loop of its own that shifts it.
  fpga::unrollImplied(kernel, optimiser, longestUnrolledRow);
  compressShiftRegisters(kernel, optimiser);
  fpga::unrollImplied(kernel, optimiser);
  indexByChoice(kernel);
  optimiser.forget(kernel);
  optimiser.run(kernel, "adce,sroa<modify-cfg>");
  lowerLongCopies(kernel);
  optimiser.forget(kernel);
  optimiser.run(kernel, simplify);
  // In an NDRange kernel, other work-items fill the adder.
  if (outline.isSingleWorkItem)
    interleaveSums(kernel, optimiser,
                   std::ceil(levelsInSum * clock.delays.logic / (clock.period - clock.delays.registers)) + 1,
                   mayReorderSums);
  optimiser.run(kernel, "lower-switch");
  LaunchLimits limits = wrapWorkItems(kernel, info, outline, optimiser);
  optimiser.run(kernel, simplify);
  return limits;
}

void finishCopy(Function& kernel, const std::array<uint32_t, 3>& computeId, Optimiser& optimiser) {
  bool hasIds = false;
  for (Instruction& call : make_early_inc_range(instructions(kernel))) {
    if (calleeName(call) != primitive::computeId) continue;
    IRBuilder<> builder(&call);
    Value* answer = builder.getInt64(0);
    for (auto [dimension, id] : enumerate(computeId))
      answer = builder.CreateSelect(builder.CreateICmpEQ(call.getOperand(0), builder.getInt32(dimension)),
                                    builder.getInt64(id), answer);
    call.replaceAllUsesWith(answer);
    call.eraseFromParent();
    hasIds = true;
  }
  optimiser.forget(kernel);
  if (hasIds) optimiser.run(kernel, simplify);
  optimiser.run(kernel, "lower-switch,fix-irreducible,unreachableblockelim,loop-simplify");
  fpga::hoistInvariants(kernel, optimiser);
  optimiser.forget(kernel);
  optimiser.run(kernel, "early-cse,adce,loop-simplify");
  sinkSubscripts(kernel);
  sinkExtensions(kernel, optimiser.analyses().getResult<LoopAnalysis>(kernel));
  optimiser.forget(kernel);
  optimiser.run(kernel, "dce,lcssa");
}

} // namespace weft::compiler::rtl
