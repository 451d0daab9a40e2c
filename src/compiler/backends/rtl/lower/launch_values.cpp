#include "compiler/backends/rtl/lower/launch_values.h"

#include "abi/hardware.h"
#include "compiler/analysis/item_function.h"
#include "compiler/backends/rtl/lower/calls.h"
#include "compiler/common/primitives.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// Ids within a group are below 4,096.
constexpr unsigned itemBits = 13;

Value* read(IRBuilder<>& builder, Value* variable) {
  return builder.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable);
}

Value* readWide(IRBuilder<>& builder, Value* variable) {
  return builder.CreateZExt(read(builder, variable), builder.getInt32Ty());
}

void clear(IRBuilder<>& builder, Value* variable) {
  builder.CreateStore(Constant::getNullValue(cast<AllocaInst>(variable)->getAllocatedType()), variable);
}

/// Adds `step` if the counter `moves`, or goes back to zero if it also `wraps`.
void advance(IRBuilder<>& builder, Value* variable, Value* step, Value* moves, Value* wraps) {
  Value* old = read(builder, variable);
  Value* next = builder.CreateSelect(wraps, Constant::getNullValue(old->getType()),
                                     builder.CreateAdd(old, builder.CreateTrunc(step, old->getType())));
  builder.CreateStore(builder.CreateSelect(moves, next, old), variable);
}

Value* isLast(IRBuilder<>& builder, Value* variable, Value* count) {
  if (count == builder.getInt32(1)) return builder.getTrue();
  Value* value = read(builder, variable);
  return builder.CreateICmpEQ(
      value, builder.CreateTrunc(builder.CreateSub(count, builder.getInt32(1)), value->getType()));
}

} // namespace

bool isLaunchQuery(const Instruction& instruction) {
  using namespace primitive;
  return is_contained<StringRef>({localId, globalId, groupId, globalOffset, globalSize, localSize,
                                  enqueuedLocalSize, groupCount, workDim, subGroupId},
                                 calleeName(instruction));
}

LaunchValues::LaunchValues(IRBuilder<>& builder, const image::KernelInfo& info, unsigned dimensions,
                           unsigned lanes)
    : lanes(lanes), hasShortGroups(info.allowsNonUniformGroups) {
  using namespace abi::hardware;
  bool isAutorun = info.autorunCopies[0] != 0;
  auto variable = [&](unsigned bits, const Twine& name) {
    return builder.CreateAlloca(builder.getIntNTy(bits), nullptr, name);
  };
  workDimensions = isAutorun ? builder.getInt32(3) : readControl(builder, dimensionsRegister);
  linear = variable(itemBits, "item");
  for (unsigned dimension : seq(3U)) {
    auto control = [&](uint32_t first, uint32_t fixed, unsigned bits = 32) -> Value* {
      if (isAutorun || dimension >= dimensions) return builder.getInt32(fixed);
      return builder.CreateZExt(readControl(builder, first + 4 * dimension, bits), builder.getInt32Ty());
    };
    uint32_t required = info.requiredLocalSize[dimension];
    offsets[dimension] =
        isAutorun ? builder.getInt32(0) : readControl(builder, offsetRegister + 4 * dimension);
    globalSizes[dimension] = control(globalSizeRegister, std::max(required, 1U));
    enqueuedSizes[dimension] =
        required ? builder.getInt32(required) : control(localSizeRegister, 1, itemBits);
    groupCounts[dimension] = control(groupCountRegister, 1);
    groups[dimension] = variable(32, "group" + Twine(dimension));
    starts[dimension] = variable(32, "group_start" + Twine(dimension));
    items[dimension] = variable(required ? Log2_32(required) + 1 : itemBits, "local_id" + Twine(dimension));
  }
}

void LaunchValues::startGroups(IRBuilder<>& builder) const {
  for (Value* variable : concat<Value* const>(groups, starts)) clear(builder, variable);
}

void LaunchValues::startItems(IRBuilder<>& builder) const {
  for (Value* variable : items) clear(builder, variable);
  clear(builder, linear);
}

Value* LaunchValues::nextGroup(IRBuilder<>& builder) const {
  Value* moves = builder.getTrue();
  for (unsigned dimension : seq(3U)) {
    Value* wraps = isLast(builder, groups[dimension], groupCounts[dimension]);
    advance(builder, groups[dimension], builder.getInt32(1), moves, wraps);
    advance(builder, starts[dimension], enqueuedSizes[dimension], moves, wraps);
    moves = builder.CreateAnd(moves, wraps);
  }
  return moves;
}

Value* LaunchValues::nextItems(IRBuilder<>& builder) const {
  Value* moves = builder.getTrue();
  advance(builder, linear, builder.getInt32(1), moves, builder.getFalse());
  for (unsigned dimension : seq(3U)) {
    Value* wraps =
        isLast(builder, items[dimension],
               builder.CreateUDiv(localSize(builder, dimension), builder.getInt32(dimension ? 1 : lanes)));
    advance(builder, items[dimension], builder.getInt32(1), moves, wraps);
    moves = builder.CreateAnd(moves, wraps);
  }
  return moves;
}

Value* LaunchValues::linearId(IRBuilder<>& builder, unsigned lane) const {
  return builder.CreateAdd(builder.CreateMul(readWide(builder, linear), builder.getInt32(lanes)),
                           builder.getInt32(lane));
}

Value* LaunchValues::localSize(IRBuilder<>& builder, unsigned dimension) const {
  if (!hasShortGroups) return enqueuedSizes[dimension];
  return builder.CreateBinaryIntrinsic(
      Intrinsic::umin, enqueuedSizes[dimension],
      builder.CreateSub(globalSizes[dimension], read(builder, starts[dimension])));
}

Value* LaunchValues::answer(IRBuilder<>& builder, StringRef name, unsigned dimension, unsigned lane) const {
  bool isId = is_contained<StringRef>(
      {primitive::localId, primitive::globalId, primitive::groupId, primitive::globalOffset}, name);
  if (dimension >= 3) return builder.getInt32(!isId);
  if (name == primitive::globalOffset) return offsets[dimension];
  if (name == primitive::globalSize) return globalSizes[dimension];
  if (name == primitive::enqueuedLocalSize) return enqueuedSizes[dimension];
  if (name == primitive::localSize) return localSize(builder, dimension);
  if (name == primitive::groupCount) return groupCounts[dimension];
  if (name == primitive::groupId) return read(builder, groups[dimension]);
  Value* id = builder.CreateMul(readWide(builder, items[dimension]), builder.getInt32(dimension ? 1 : lanes));
  if (name == primitive::globalId)
    id = builder.CreateAdd(builder.CreateAdd(offsets[dimension], read(builder, starts[dimension])), id,
                           "global_id");
  return builder.CreateAdd(id, builder.getInt32(dimension ? 0 : lane));
}

void LaunchValues::answer(CallInst& query, unsigned lane) const {
  IRBuilder<> builder(&query);
  StringRef name = calleeName(query);
  Value* result = nullptr;
  if (query.arg_empty()) {
    result = name == primitive::workDim ? workDimensions : linearId(builder, lane);
  } else if (const auto* known = dyn_cast<ConstantInt>(query.getArgOperand(0))) {
    result = answer(builder, name, known->getLimitedValue(3), lane);
  } else {
    result = answer(builder, name, 3, lane);
    for (unsigned dimension : seq(3U))
      result = builder.CreateSelect(builder.CreateICmpEQ(query.getArgOperand(0), builder.getInt32(dimension)),
                                    answer(builder, name, dimension, lane), result);
  }
  query.replaceAllUsesWith(builder.CreateZExt(result, query.getType()));
  query.eraseFromParent();
}

} // namespace weft::compiler::rtl
