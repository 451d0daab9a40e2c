#include "compiler/backends/rtl/lower/register_arrays.h"

#include "compiler/backends/rtl/lower/array_uses.h"
#include "compiler/common/fpga_dialect.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

#include <numeric>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

constexpr uint64_t fewElements = 16;
/// Of all accesses together.
constexpr uint64_t mostChoices = 1 << 16;

/// An access at `constant + sum(index * scale)`, so at `first + step * k` for some `k` below `count`.
struct Indexed {
  Instruction* access;
  SmallMapVector<Value*, APInt, 4> scales;
  int64_t constant = 0;
  int64_t first = 0;
  int64_t step = 0;
  uint64_t count = 0;
};

Indexed describe(Instruction& access, Value* address, uint64_t arrayBytes) {
  const DataLayout& layout = access.getDataLayout();
  Indexed result{&access, {}};
  APInt constant(64, 0);
  for (; auto* step = dyn_cast<GetElementPtrInst>(address); address = step->getPointerOperand())
    step->collectOffset(layout, 64, result.scales, constant);
  result.constant = constant.getSExtValue();
  for (const APInt& scale : make_second_range(result.scales))
    result.step = std::gcd(result.step, scale.getSExtValue());
  if (!result.step) return result;
  result.first = mod(result.constant, result.step);
  uint64_t end = result.first + layout.getTypeStoreSize(getLoadStoreType(&access));
  result.count = end > arrayBytes ? 0 : (arrayBytes - end) / result.step + 1;
  return result;
}

Value* choose(IRBuilder<>& builder, Value* index, ArrayRef<Value*> choices) {
  if (choices.size() == 1) return choices.front();
  unsigned bit = Log2_64_Ceil(choices.size()) - 1;
  Value* low = choose(builder, index, choices.take_front(1 << bit));
  Value* high = choose(builder, index, choices.drop_front(1 << bit));
  return builder.CreateSelect(builder.CreateTrunc(builder.CreateLShr(index, bit), builder.getInt1Ty()), high,
                              low);
}

void rewrite(const Indexed& indexed, AllocaInst& array) {
  IRBuilder<> builder(indexed.access);
  Type* type = getLoadStoreType(indexed.access);
  IntegerType* indexType = builder.getIntNTy(std::max(Log2_64_Ceil(indexed.count), 1U));
  auto number = [&](int64_t value) {
    return ConstantInt::get(indexType, value, true, /*ImplicitTrunc=*/true);
  };
  Value* index = number((indexed.constant - indexed.first) / indexed.step);
  for (const auto& [value, scale] : indexed.scales)
    index = builder.CreateAdd(index, builder.CreateMul(builder.CreateSExtOrTrunc(value, indexType),
                                                       number(scale.getSExtValue() / indexed.step)));
  index = builder.CreateFreeze(index);
  SmallVector<Value*> olds;
  for (int64_t count : seq<int64_t>(static_cast<int64_t>(indexed.count))) {
    Value* address =
        builder.CreateConstGEP1_64(builder.getInt8Ty(), &array, indexed.first + indexed.step * count);
    olds.push_back(builder.CreateAlignedLoad(type, address, Align()));
    if (auto* store = dyn_cast<StoreInst>(indexed.access))
      builder.CreateAlignedStore(builder.CreateSelect(builder.CreateICmpEQ(index, number(count)),
                                                      store->getValueOperand(), olds.back()),
                                 address, Align());
  }
  if (isa<LoadInst>(indexed.access)) indexed.access->replaceAllUsesWith(choose(builder, index, olds));
  indexed.access->eraseFromParent();
}

void considerArray(AllocaInst& array) {
  auto accesses = accessesOf(array);
  const MDNode* attributes = array.getMetadata(fpga::memoryTag);
  if (!accesses || fpga::memoryAttribute(attributes, "memory") ||
      fpga::memoryAttribute(attributes, "numbanks"))
    return;
  uint64_t bytes = *array.getAllocationSize(array.getDataLayout());
  std::vector<Indexed> indexed;
  uint64_t widest = 0;
  uint64_t choices = 0;
  for (auto [access, address] : *accesses) {
    if (isa<MemSetInst>(access) && !isa<AllocaInst>(address->stripInBoundsConstantOffsets())) return;
    Indexed description = isa<MemSetInst>(access) ? Indexed() : describe(*access, address, bytes);
    if (!description.step) continue;
    if (!description.count) return;
    widest = std::max(widest, description.count);
    choices += description.count;
    indexed.push_back(std::move(description));
  }
  bool isWanted = widest <= fewElements || accesses->size() - indexed.size() >= widest ||
                  fpga::memoryAttribute(attributes, "register");
  if (!isWanted || choices > mostChoices) return;
  // An index may be loaded by another of these accesses, so each is described when its turn comes.
  for (const Indexed& one : indexed)
    rewrite(describe(*one.access, getLoadStorePointerOperand(one.access), bytes), array);
}

} // namespace

void indexByChoice(Function& kernel) {
  for (AllocaInst* array : arraysOf(kernel)) considerArray(*array);
}

} // namespace weft::compiler::rtl
