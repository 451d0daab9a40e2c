#include "compiler/backends/gpu/make_tile.h"

#include "abi/gpu.h"
#include "compiler/backends/gpu/choose_tile.h"
#include "compiler/backends/gpu/separate_buffers.h"
#include "compiler/backends/gpu/share_bases.h"
#include "compiler/passes/regions/jam_items.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

void jam(Function& body, unsigned dimension, unsigned count, uint64_t distance) {
  if (count == 1) return;
  ShapeAnalysis shapes(body, {dimension, true});
  SmallVector<Instruction*> affine;
  for (Instruction& access : instructions(body))
    if (const Value* pointer = getLoadStorePointerOperand(&access);
        pointer && shapes(pointer).isAffine() && !shapes(pointer).guessed)
      affine.push_back(&access);
  Value* id = paramOf(body, Param::GlobalId, dimension);
  auto offsetId = [&](IRBuilder<>& builder, uint64_t number, JammedItem& item) {
    item[id] = builder.CreateAdd(id, builder.getInt64(number * distance), "", true, true);
  };
  std::vector<JammedItem> others = jamItems(shapes, count, offsetId);
  // One address then serves them all, with offsets in the instructions.
  for (Instruction* access : affine)
    for (auto [index, item] : enumerate(others))
      if (auto* copy = cast_if_present<Instruction>(item.lookup(access))) {
        IRBuilder<> builder(copy);
        Value* first = getLoadStorePointerOperand(access);
        Value* offset = builder.getInt64(shapes(first).stride * (index + 1) * distance);
        copy->setOperand(isa<StoreInst>(copy), builder.CreatePtrAdd(first, offset));
      }
}

/// Each access that is not merged touches as many lines of the cache as the merged one would.
bool mergesEnough(const Function& body, const Kernel& kernel, Optimiser& optimiser) {
  auto count = [](const Function& function, auto isCounted) {
    return count_if(instructions(function), isCounted);
  };
  int64_t rows = kernel.code.gpu.rowsPerThread;
  Function& item = *kernel.function;
  return count(body, IsaPred<StoreInst>) <= count(item, IsaPred<StoreInst>) * rows &&
         (!optimiser.analyses().getResult<LoopAnalysis>(item).empty() ||
          2 * count(body, IsaPred<LoadInst>) <= 3 * count(item, IsaPred<LoadInst>) * rows);
}

Function* jamTile(const Kernel& kernel, Lowering& lowering) {
  const image::GpuCode& tile = kernel.code.gpu;
  unsigned along = kernel.code.vectorDimension;
  Function* body = copyForTile(*kernel.function, lowering.optimiser);
  jam(*body, abi::rowDimension(along), tile.rowsPerThread, 1);
  jam(*body, along, tile.itemsPerThread, tile.itemStride);
  if (tile.itemStride == 1) {
    // The mask changes nothing, but shows the alignment.
    Argument* id = paramOf(*body, Param::GlobalId, along);
    auto* aligned =
        BinaryOperator::CreateAnd(id, ConstantInt::getSigned(id->getType(), -int64_t{tile.itemsPerThread}),
                                  "", body->getEntryBlock().begin());
    id->replaceUsesWithIf(aligned, [&](const Use& use) { return use.getUser() != aligned; });
  }
  describeBuffers(*body, kernel, lowering);
  lowering.optimiser.run(*body, "adce,early-cse<memssa>,infer-alignment");
  shareBases(*body, lowering);
  lowering.optimiser.run(*body,
                         "early-cse<memssa>,gvn<no-pre;no-load-pre>,infer-alignment,load-store-vectorizer");
  return body;
}

/// A block that calls the kernel's own function for each work-item.
BasicBlock* addOneByOne(Function& body, const Kernel& kernel) {
  const image::GpuCode& tile = kernel.code.gpu;
  LLVMContext& context = body.getContext();
  BasicBlock* start = BasicBlock::Create(context, "parted", &body);
  IRBuilder<> builder(ReturnInst::Create(context, start));
  auto [inside, index] = SplitBlockAndInsertSimpleForLoop(
      builder.getInt64(uint64_t{tile.itemsPerThread} * tile.rowsPerThread), builder.GetInsertPoint());
  builder.SetInsertPoint(inside);
  SmallVector<Value*> parameters(make_pointer_range(body.args()));
  auto offset = [&](unsigned dimension, Value* distance) {
    Value*& id = parameters[indexOf(Param::GlobalId, dimension)];
    id = builder.CreateAdd(id, distance, "", true, true);
  };
  Value* items = builder.getInt64(tile.itemsPerThread);
  offset(kernel.code.vectorDimension,
         builder.CreateMul(builder.CreateURem(index, items), builder.getInt64(tile.itemStride)));
  offset(abi::rowDimension(kernel.code.vectorDimension), builder.CreateUDiv(index, items));
  MDNode* loop = MDNode::getDistinct(
      context, {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
  loop->replaceOperandWith(0, loop);
  inside->getParent()->getTerminator()->setMetadata(LLVMContext::MD_loop, loop);
  InlineFunctionInfo information;
  [[maybe_unused]] InlineResult result =
      InlineFunction(*builder.CreateCall(kernel.function, parameters), information, false, nullptr, false);
  assert(result.isSuccess());
  return start;
}

} // namespace

Function* makeTile(Kernel& kernel, Lowering& lowering) {
  image::GpuCode& tile = kernel.code.gpu;
  Function* body = jamTile(kernel, lowering);
  unsigned warp = warpSizeOf(lowering.machine);
  if (tile.itemsPerThread > 1 && !mergesEnough(*body, kernel, lowering.optimiser)) {
    lowering.optimiser.erase(*body);
    bool divides = kernel.globalSize[kernel.code.vectorDimension] % (tile.itemsPerThread * warp) == 0;
    divides ? tile.itemStride = warp : tile.itemsPerThread = 1;
    if (!tile.hasTiles()) return nullptr;
    body = jamTile(kernel, lowering);
  }
  auto tests = to_vector(make_filter_range(make_pointer_range(instructions(*body)),
                                           [](const Instruction* call) { return isGiveUp(*call); }));
  BasicBlock* parted = tests.empty() ? nullptr : addOneByOne(*body, kernel);
  for (Instruction* test : tests) {
    SplitBlockAndInsertIfThen(test->getOperand(0), test->getIterator(), false,
                              MDBuilder(body->getContext()).createUnlikelyBranchWeights(), nullptr, nullptr,
                              parted);
    test->eraseFromParent();
  }
  lowering.optimiser.run(*body, "combine,simplifycfg,loop-simplify,lcssa");
  describeBuffers(*body, kernel, lowering);
  return body;
}

} // namespace weft::compiler
