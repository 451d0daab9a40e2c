#include "compiler/passes/prepare/local_records.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Columns that lie a multiple of this apart share a set of the cache, which holds about so many of them.
constexpr uint64_t cacheWayBytes = 4096;
constexpr uint64_t cacheWays = 8;

/// An access at `constant` plus each index times its scale, in bytes from the array's start.
struct FieldAccess {
  Instruction* access;
  SmallMapVector<Value*, APInt, 4> scales;
  APInt constant;
};

/// Adds the accesses through `address`, which lies at `place`. False if it has any other use.
bool collect(Value& address, const FieldAccess& place, std::vector<FieldAccess>& accesses) {
  return all_of(address.uses(), [&](Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    FieldAccess next = place;
    if (auto* step = dyn_cast<GetElementPtrInst>(user))
      return step->collectOffset(user->getDataLayout(), 64, next.scales, next.constant) &&
             collect(*step, next, accesses);
    if (!isa<LoadInst>(user) && !(isa<StoreInst>(user) && use.getOperandNo() == 1)) return false;
    next.access = user;
    accesses.push_back(std::move(next));
    Type* type = getLoadStoreType(user);
    return type->isIntegerTy() || type->isFloatingPointTy();
  });
}

void separate(Argument& array, Lowering& lowering) {
  std::vector<FieldAccess> accesses;
  if (!collect(array, {nullptr, {}, APInt(64, 0)}, accesses) || accesses.empty()) return;
  const DataLayout& layout = array.getParent()->getDataLayout();
  auto sizeOf = [&](const FieldAccess& one) {
    return static_cast<int64_t>(layout.getTypeStoreSize(getLoadStoreType(one.access)));
  };
  int64_t field = sizeOf(accesses.front());
  auto bytes = static_cast<int64_t>(array.getDereferenceableOrNullBytes());
  int64_t record = 0;
  for (const FieldAccess& one : accesses) {
    if (sizeOf(one) != field || one.constant.srem(field) != 0) return;
    for (const auto& [index, scale] : one.scales) record = std::gcd(record, scale.getSExtValue());
  }
  if (record <= field || record % field != 0 || bytes % record != 0) return;
  int64_t fields = record / field;
  int64_t column = bytes / fields;
  if (bytes / record < fields || (column % cacheWayBytes == 0 && std::cmp_greater(fields, cacheWays))) return;

  for (const FieldAccess& one : accesses) {
    IRBuilder<> builder(one.access);
    int64_t constant = one.constant.getSExtValue();
    int64_t within = mod(constant, record);
    Value* row = builder.getInt64((constant - within) / record);
    for (const auto& [index, scale] : one.scales)
      row = builder.CreateAdd(row, builder.CreateMul(builder.CreateSExt(index, builder.getInt64Ty()),
                                                     builder.getInt(scale.sdiv(record))));
    Value* start = builder.CreateInBoundsPtrAdd(&array, builder.getInt64(within / field * column));
    one.access->setOperand(isa<StoreInst>(one.access),
                           builder.CreateGEP(builder.getIntNTy(8 * field), start, row));
    setLoadStoreAlignment(one.access, std::min(getLoadStoreAlignment(one.access), Align(field)));
  }
  lowering.decisions.record("local memory", accesses.front().access->getDebugLoc(),
                            "an array of records is kept as " + Twine(fields) + " arrays of fields");
}

} // namespace

void separateLocalFields(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  for (Argument& array : drop_begin(function.args(), function.arg_size() - kernel.localOffsets.size()))
    separate(array, lowering);
}

} // namespace weft::compiler
