#include "compiler/backends/gpu/separate_buffers.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/routines.h"
#include "compiler/backends/gpu/inline_ptx.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using Roots = SmallPtrSet<const Value*, 8>;

/// Each store that waits holds its value in a register.
constexpr size_t mostWaitingStores = 12;

SmallVector<const Value*> objectsOf(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects;
}

void markLoads(Function& item, Roots readOnly, const image::KernelInfo& info) {
  bool hasPtx = hasInlinePtx(item);
  for (const Instruction& write : instructions(item)) {
    if (!write.mayWriteToMemory()) continue;
    // It may get an address as an integer.
    if (const auto* call = dyn_cast<CallBase>(&write);
        call && (call->isInlineAsm() || calledRoutine(write)) && hasPtx)
      readOnly.clear();
    for (const Value* operand : write.operands()) {
      if (!operand->getType()->isPointerTy() || isa<Function>(operand) ||
          operand->getType()->getPointerAddressSpace() == LocalSpace)
        continue;
      for (const Value* object : objectsOf(operand))
        isa<Argument, AllocaInst, GlobalVariable>(object) ? void(readOnly.erase(object)) : readOnly.clear();
    }
  }
  for (auto [index, argument] : enumerate(info.arguments))
    // An image's descriptor is not its texels.
    if (argument.kind == image::ArgumentKind::Constant || argument.kind == image::ArgumentKind::Image)
      readOnly.insert(paramOf(item, Param::FirstArgument, index));
  for (Instruction& access : instructions(item))
    if (auto* load = dyn_cast<LoadInst>(&access);
        load && load->isSimple() && load->getPointerAddressSpace() == GlobalSpace &&
        all_of(objectsOf(load->getPointerOperand()),
               [&](const Value* object) { return readOnly.contains(object); }))
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(item.getContext(), {}));
}

void addScopes(Function& item, const Roots& separate) {
  if (separate.empty()) return;
  MDBuilder builder(item.getContext());
  MDNode* domain = builder.createAnonymousAliasScopeDomain();
  MapVector<const Value*, MDNode*> scopes;
  for (const Argument& parameter : drop_begin(item.args(), indexOf(Param::FirstArgument)))
    if (parameter.getType()->isPointerTy() && !parameter.use_empty())
      scopes[&parameter] = builder.createAnonymousAliasScope(domain);
  for (Instruction& access : instructions(item)) {
    // Volatile and atomic accesses are left to order all others.
    if (!isa<LoadInst, StoreInst>(access) || access.isVolatile() || access.isAtomic()) continue;
    SmallVector<const Value*> objects = objectsOf(getLoadStorePointerOperand(&access));
    if (!all_of(objects, [&](const Value* object) { return scopes.contains(object); })) continue;
    SmallVector<Metadata*> own;
    SmallVector<Metadata*> others;
    for (auto [parameter, scope] : scopes)
      if (is_contained(objects, parameter))
        own.push_back(scope);
      else if (separate.contains(parameter))
        others.push_back(scope);
    access.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(item.getContext(), own));
    access.setMetadata(LLVMContext::MD_noalias, MDNode::get(item.getContext(), others));
  }
}

Roots separatePointers(const Function& item, const Kernel& kernel, const Lowering& lowering) {
  Roots separate;
  for (unsigned parameter : kernel.restricted) separate.insert(item.getArg(parameter));
  for (auto [index, argument] : enumerate(kernel.info.arguments))
    if (argument.kind == image::ArgumentKind::Constant ||
        (argument.kind == image::ArgumentKind::Global && lowering.options.variant.distinctBuffers))
      separate.insert(paramOf(item, Param::FirstArgument, index));
  return separate;
}

} // namespace

void markReadOnlyLoads(Kernel& kernel, Lowering& lowering) {
  markLoads(*kernel.function, separatePointers(*kernel.function, kernel, lowering), kernel.info);
}

void separateBuffers(Kernel& kernel, Lowering& lowering) {
  addScopes(*kernel.function, separatePointers(*kernel.function, kernel, lowering));
}

void describeBuffers(Function& item, const Kernel& kernel, const Lowering& lowering) {
  Roots separate = separatePointers(item, kernel, lowering);
  markLoads(item, separate, kernel.info);
  addScopes(item, separate);
}

void sinkStores(Function& function, Lowering& lowering) {
  BatchAAResults aliases(lowering.optimiser.analyses().getResult<AAManager>(function));
  for (BasicBlock& block : function) {
    SmallVector<StoreInst*> waiting;
    for (Instruction* step : to_vector(make_pointer_range(block))) {
      auto* load = dyn_cast<LoadInst>(step);
      if (auto* store = dyn_cast<StoreInst>(step); store && store->isSimple()) {
        if (waiting.size() == mostWaitingStores) waiting.clear();
        waiting.push_back(store);
      } else if (load && load->isSimple()) {
        auto meets = [&](StoreInst* store) {
          return !aliases.isNoAlias(MemoryLocation::get(store), MemoryLocation::get(load));
        };
        waiting.erase(waiting.begin(), find_if(reverse(waiting), meets).base());
        if (load->getPointerAddressSpace() == GlobalSpace)
          for (StoreInst* store : reverse(waiting)) store->moveAfter(load);
      } else if (step->mayReadOrWriteMemory() || step->mayHaveSideEffects()) {
        waiting.clear();
      }
    }
  }
}

} // namespace weft::compiler
