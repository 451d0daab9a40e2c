#include "compiler/passes/vectorise/lane_builder.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

unsigned memberCount(const Type* type) {
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Value* buildAggregate(LaneBuilder& builder, Type* type, function_ref<Value*(unsigned)> member) {
  Value* result = PoisonValue::get(type);
  for (unsigned index = 0; index < memberCount(type); ++index)
    result = builder.CreateInsertValue(result, member(index), index);
  return result;
}

/// One component of eight work-items' vectors of four. The four components share all but the last step, and
/// only the first step, which folds into loads, crosses the halves of a register.
Value* transposedColumn(LaneBuilder& builder, Value* wide, unsigned firstLane, int index) {
  auto paired = [&](unsigned lane) {
    SmallVector<int> picks = to_vector(createSequentialMask(4 * (firstLane + lane), 4, 0));
    append_range(picks, createSequentialMask(4 * (firstLane + lane + 4), 4, 0));
    return builder.CreateShuffleVector(wide, picks);
  };
  auto zipped = [&](unsigned lane) {
    int at = index & 2;
    return builder.CreateShuffleVector(paired(lane), paired(lane + 1),
                                       {at, at + 8, at + 1, at + 9, at + 4, at + 12, at + 5, at + 13});
  };
  int at = 2 * (index & 1);
  return builder.CreateShuffleVector(zipped(0), zipped(2),
                                     {at, at + 1, at + 8, at + 9, at + 4, at + 5, at + 12, at + 13});
}

constexpr unsigned wordBits = 32;

/// How many components to handle as one word, or 1. The back end takes seconds to find the shuffles that
/// transpose long vectors of bytes, and shifts within words run faster than those.
unsigned componentsPerWord(const Type* type, unsigned count) {
  unsigned bits = type->getScalarSizeInBits();
  bool isNarrow = bits == 8 || bits == 16;
  return isNarrow && count >= 8 && isPowerOf2_32(count) ? wordBits / bits : 1;
}

/// A wide value in memory, where a lane can be chosen at run time.
class LaneArray {
public:
  LaneArray(LaneBuilder& builder, Type* type) : builder(&builder), type(type), stored(type) {
    if (type->isAggregateType()) {
      for (unsigned index = 0; index < memberCount(type); ++index)
        members.emplace_back(builder, ExtractValueInst::getIndexedType(type, index));
      return;
    }
    // Vectors pack their elements, which leaves odd integers without an address.
    if (type->isIntOrIntVectorTy())
      stored = type->getWithNewBitWidth(std::max<unsigned>(8, PowerOf2Ceil(type->getScalarSizeInBits())));
    memory = builder.newVariable(builder.wideType(stored), "lanes");
  }

  /// Writes one lane, or all of them if `lane` is null.
  void write(Value* value, Value* lane) const {
    for (auto [index, member] : enumerate(members))
      member.write(builder->CreateExtractValue(value, index), lane);
    if (!memory) return;
    Type* form = lane ? stored : builder->wideType(stored);
    builder->CreateAlignedStore(stored == type ? value : builder->CreateZExt(value, form), address(lane),
                                alignment(lane));
  }

  Value* read(Value* lane) const {
    Type* result = lane ? type : builder->wideType(type);
    if (!memory)
      return buildAggregate(*builder, result, [&](unsigned index) { return members[index].read(lane); });
    Value* value =
        builder->CreateAlignedLoad(lane ? stored : builder->wideType(stored), address(lane), alignment(lane));
    return stored == type ? value : builder->CreateTrunc(value, result);
  }

private:
  Value* address(Value* lane) const {
    if (!lane) return memory;
    Value* first = builder->CreateMul(lane, ConstantInt::get(lane->getType(), componentCount(type)));
    return builder->CreateInBoundsGEP(stored->getScalarType(), memory, first);
  }

  Align alignment(const Value* lane) const { return lane ? Align(1) : memory->getAlign(); }

  LaneBuilder* builder;
  Type* type;
  Type* stored;
  AllocaInst* memory = nullptr;
  std::vector<LaneArray> members;
};

} // namespace

Type* LaneBuilder::wideType(Type* type) const {
  if (type->isVoidTy()) return type;
  if (type->isArrayTy()) return ArrayType::get(wideType(type->getArrayElementType()), memberCount(type));
  if (type->isStructTy())
    return StructType::get(
        Context, to_vector(map_range(type->subtypes(), [&](Type* member) { return wideType(member); })));
  return FixedVectorType::get(type->getScalarType(), lanes * componentCount(type));
}

Value* LaneBuilder::splat(Value* value) {
  Type* type = value->getType();
  if (type->isAggregateType())
    return buildAggregate(*this, wideType(type),
                          [&](unsigned index) { return splat(CreateExtractValue(value, index)); });
  if (!type->isVectorTy()) return CreateVectorSplat(lanes, value);
  unsigned count = componentCount(type);
  SmallVector<int> mask;
  for (unsigned index = 0; index < lanes * count; ++index) mask.push_back(static_cast<int>(index % count));
  return CreateShuffleVector(value, mask);
}

Constant* LaneBuilder::steps(Type* type, int64_t stride) const {
  SmallVector<Constant*> elements;
  for (unsigned lane = 0; lane < lanes; ++lane)
    elements.push_back(
        ConstantInt::get(type, APInt(64, stride * lane, true).trunc(type->getIntegerBitWidth())));
  return ConstantVector::get(elements);
}

Value* LaneBuilder::repeat(Value* wide, unsigned count) {
  return count == 1 ? wide : CreateShuffleVector(wide, createReplicatedMask(count, lanes));
}

Value* LaneBuilder::component(Value* wide, unsigned index) {
  Type* element = wide->getType()->getScalarType();
  unsigned count = componentCount(wide->getType()) / lanes;
  if (unsigned packed = componentsPerWord(element, count); packed > 1) {
    unsigned bits = element->getScalarSizeInBits();
    // Poison in one component would spoil its neighbours.
    Value* words =
        CreateBitCast(CreateFreeze(wide), FixedVectorType::get(getIntNTy(wordBits), lanes * count / packed));
    Value* shifted = CreateLShr(component(words, index / packed), uint64_t{index % packed} * bits);
    return CreateBitCast(CreateTrunc(shifted, wideType(getIntNTy(bits))), wideType(element));
  }
  if (lanes % 8 == 0 && count == 4 && element->getScalarSizeInBits() == wordBits) {
    SmallVector<Value*> parts;
    for (unsigned first = 0; first < lanes; first += 8)
      parts.push_back(transposedColumn(*this, wide, first, static_cast<int>(index)));
    return parts.size() == 1 ? parts.front() : concatenateVectors(*this, parts);
  }
  return CreateShuffleVector(wide, createStrideMask(index, count, lanes));
}

Value* LaneBuilder::interleave(ArrayRef<Value*> components) {
  if (components.size() == 1) return components.front();
  Type* element = components.front()->getType()->getScalarType();
  if (unsigned packed = componentsPerWord(element, components.size()); packed > 1) {
    unsigned bits = element->getScalarSizeInBits();
    Type* wordType = wideType(getIntNTy(wordBits));
    SmallVector<Value*> words(components.size() / packed, Constant::getNullValue(wordType));
    for (auto [index, part] : enumerate(components)) {
      Value* widened = CreateZExt(CreateBitCast(CreateFreeze(part), wideType(getIntNTy(bits))), wordType);
      words[index / packed] = CreateOr(CreateShl(widened, index % packed * bits), words[index / packed]);
    }
    return CreateBitCast(interleave(words), FixedVectorType::get(element, lanes * components.size()));
  }
  return CreateShuffleVector(concatenateVectors(*this, components),
                             createInterleaveMask(lanes, components.size()));
}

Value* LaneBuilder::blend(Value* mask, Value* active, Value* idle) {
  if (!mask) return active;
  Type* type = active->getType();
  if (!type->isAggregateType()) return CreateSelect(repeat(mask, componentCount(type) / lanes), active, idle);
  return buildAggregate(*this, type, [&](unsigned index) {
    return blend(mask, CreateExtractValue(active, index), CreateExtractValue(idle, index));
  });
}

Value* LaneBuilder::narrow(Value* mask, Value* condition) {
  return mask ? CreateLogicalAnd(mask, condition) : condition;
}

Value* LaneBuilder::explicitMask(Value* mask) { return mask ? mask : Constant::getAllOnesValue(maskType()); }

Value* LaneBuilder::bitsOf(Value* mask) { return CreateBitCast(explicitMask(mask), getIntNTy(lanes)); }

Value* LaneBuilder::any(Value* mask) { return CreateIsNotNull(bitsOf(mask)); }

Value* LaneBuilder::all(Value* mask) {
  return mask ? CreateICmpEQ(bitsOf(mask), Constant::getAllOnesValue(getIntNTy(lanes))) : nullptr;
}

Value* LaneBuilder::firstLane(Value* mask) {
  if (!mask) return getInt64(0);
  return CreateBinaryIntrinsic(Intrinsic::cttz, CreateZExt(bitsOf(mask), getInt64Ty()), getTrue());
}

Value* LaneBuilder::both(Value* first, Value* second) {
  return first && second ? CreateLogicalAnd(first, second) : first ? first : second;
}

Value* LaneBuilder::either(Value* condition, function_ref<Value*()> likely, function_ref<Value*()> otherwise,
                           bool isLikely) {
  if (!condition) return likely();
  std::array<BasicBlock*, 2> arms{newBlock("likely"), newBlock("otherwise")};
  BasicBlock* join = newBlock("either");
  CreateCondBr(CreateFreeze(condition), arms[0], arms[1],
               isLikely ? MDBuilder(Context).createBranchWeights(63, 1) : nullptr);
  std::array<Value*, 2> values{};
  for (unsigned arm : {0, 1}) {
    SetInsertPoint(arms[arm]);
    values[arm] = arm == 0 ? likely() : otherwise();
    arms[arm] = GetInsertBlock();
    CreateBr(join);
  }
  SetInsertPoint(join);
  if (!values[0]) return nullptr;
  PHINode* phi = CreatePHI(values[0]->getType(), 2);
  for (unsigned arm : {0, 1}) phi->addIncoming(values[arm], arms[arm]);
  return phi;
}

void LaneBuilder::branch(Value* condition, function_ref<void()> likely, function_ref<void()> otherwise) {
  auto withoutValue = [](function_ref<void()> arm) {
    return [arm] {
      arm();
      return nullptr;
    };
  };
  either(condition, withoutValue(likely), withoutValue(otherwise));
}

Value* LaneBuilder::forEachLane(Value* mask, ArrayRef<Operand> operands, Type* result,
                                function_ref<Value*(ArrayRef<Value*>)> body) {
  SmallVector<std::optional<LaneArray>> inputs(operands.size());
  for (auto [operand, input] : zip(operands, inputs))
    if (operand.value->getType() != operand.type)
      input.emplace(*this, operand.type).write(operand.value, nullptr);
  std::optional<LaneArray> output;
  if (!result->isVoidTy()) output.emplace(*this, result);
  // Idle lanes would keep what was on the stack, which may be denormal and slow the arithmetic of all.
  if (output && mask) output->write(Constant::getNullValue(wideType(result)), nullptr);

  // With a mask the counter is the set of lanes still to run, and without one it is the lane itself.
  Value* start = mask ? CreateZExt(bitsOf(mask), getInt64Ty()) : getInt64(0);
  BasicBlock* before = GetInsertBlock();
  BasicBlock* loop = newBlock("lane");
  BasicBlock* after = newBlock("lanes.done");
  CreateBr(loop);
  SetInsertPoint(loop);
  PHINode* counter = CreatePHI(getInt64Ty(), 2);
  Value* lane = mask ? CreateBinaryIntrinsic(Intrinsic::cttz, counter, getTrue()) : counter;
  SmallVector<Value*> values;
  for (auto [operand, input] : zip(operands, inputs))
    values.push_back(input ? input->read(lane) : operand.value);
  Value* value = body(values);
  if (output) output->write(value, lane);
  Value* next = mask ? CreateAnd(counter, CreateSub(counter, getInt64(1))) : CreateAdd(counter, getInt64(1));
  counter->addIncoming(start, before);
  counter->addIncoming(next, GetInsertBlock());
  BranchInst* latch = CreateCondBr(CreateICmpNE(next, getInt64(mask ? 0 : lanes)), loop, after);
  MDNode* keepRolled = MDNode::getDistinct(
      Context, {nullptr, MDNode::get(Context, MDString::get(Context, "llvm.loop.disable_nonforced"))});
  keepRolled->replaceOperandWith(0, keepRolled);
  latch->setMetadata(LLVMContext::MD_loop, keepRolled);
  SetInsertPoint(after);
  return output ? output->read(nullptr) : nullptr;
}

BasicBlock* LaneBuilder::newBlock(const Twine& name) {
  return BasicBlock::Create(Context, name, GetInsertBlock()->getParent());
}

AllocaInst* LaneBuilder::newVariable(Type* type, const Twine& name) {
  BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  Align alignment = std::min(entry.getDataLayout().getPrefTypeAlign(type), Align(64));
  auto* variable = new AllocaInst(type, 0, nullptr, alignment, name);
  variable->insertInto(&entry, entry.begin());
  return variable;
}

} // namespace weft::compiler
