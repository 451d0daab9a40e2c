#include "compiler/passes/vectorise/lane_memory.h"

#include "compiler/passes/vectorise/stream_stores.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Only the last steps towards an address are taken apart. In a chain of accesses, each would otherwise
/// repeat the steps of all before it.
constexpr unsigned mostAddressSteps = 6;

uint64_t elementBits(const Instruction& access) {
  return access.getDataLayout().getTypeSizeInBits(getLoadStoreType(&access)->getScalarType());
}

/// The alignment of lane 0's address, which holds even if that lane is idle.
Align spanAlignment(const Instruction& access) {
  return commonAlignment(getLoadStoreAlignment(&access),
                         access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

/// How the updates of several lanes combine into one.
std::optional<Intrinsic::ID> reductionFor(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
  case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
  case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
  case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
  case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
  case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
  case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
  case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
  default: return {};
  }
}

/// As a histogram in global memory does. Local memory needs no lock, and so gains nothing.
bool countsByAddress(const AtomicRMWInst& update, const ShapeAnalysis& shapes) {
  return reductionFor(update.getOperation()) == Intrinsic::vector_reduce_add && update.use_empty() &&
         update.getPointerAddressSpace() == GlobalSpace && shapes(update.getValOperand()).isUniform() &&
         shapes(update.getPointerOperand()).kind == Shape::Varying;
}

} // namespace

Value* LaneMemory::load(LoadInst& load, Value* mask) {
  Access access = classifyAccess(load, shapes);
  if (access.pattern == AccessPattern::Serial) return values.serialise(load, mask);
  if (access.pattern >= AccessPattern::Strided) return gather(load, mask);
  bool masksSpan = canMaskSpan(load, access.pattern);
  Value* isSpan =
      builder.both(values.get(load.getPointerOperand()).holds, masksSpan ? nullptr : builder.all(mask));
  return builder.either(
      isSpan, [&] { return loadSpan(load, access.pattern, masksSpan ? mask : nullptr); },
      [&] { return accessRarely(load, mask); });
}

void LaneMemory::store(StoreInst& store, Value* mask) {
  Access access = classifyAccess(store, shapes);
  Value* stored = store.getValueOperand();
  if (access.pattern == AccessPattern::Uniform && shapes(stored).isUniform()) {
    values.emit(store, mask);
  } else if (access.pattern == AccessPattern::Uniform && VectorType::isValidElementType(stored->getType())) {
    // The stores race, so any one of them may win.
    values.copy(store, {builder.CreateExtractElement(values.wide(stored), builder.firstLane(mask)),
                        values.scalar(store.getPointerOperand())});
  } else if (access.pattern == AccessPattern::Uniform || access.pattern == AccessPattern::Serial) {
    values.serialise(store, mask);
  } else if (access.pattern >= AccessPattern::Strided) {
    scatter(store, mask);
  } else {
    bool masksSpan = canMaskSpan(store, access.pattern);
    Value* isSpan =
        builder.both(values.get(store.getPointerOperand()).holds, masksSpan ? nullptr : builder.all(mask));
    builder.branch(
        isSpan, [&] { storeSpan(store, access.pattern, masksSpan ? mask : nullptr); },
        [&] { accessRarely(store, mask); });
  }
}

Value* LaneMemory::update(AtomicRMWInst& update, Value* mask) {
  std::optional<Intrinsic::ID> reduction = reductionFor(update.getOperation());
  bool canFold = reduction && (update.use_empty() || reduction == Intrinsic::vector_reduce_add);
  if (countsByAddress(update, shapes)) return countByAddress(update, mask), nullptr;
  if (!canFold || !shapes(update.getPointerOperand()).isUniform()) return values.serialise(update, mask);

  Value* identity = builder.splat(getReductionIdentity(*reduction, update.getType(), {}));
  Value* operands = builder.blend(mask, values.wide(update.getValOperand()), identity);
  Value* before = values.copy(update, {values.scalar(update.getPointerOperand()),
                                       builder.CreateUnaryIntrinsic(*reduction, operands)});
  if (update.use_empty()) return nullptr;
  // Each lane sees the old value plus the operands of the lanes before it.
  Value* sums = operands;
  for (unsigned distance = 1; distance < builder.width(); distance *= 2)
    sums = builder.CreateAdd(
        sums, builder.CreateShuffleVector(
                  identity, sums, createSequentialMask(builder.width() - distance, builder.width(), 0)));
  return builder.CreateBinOp(update.getOperation() == AtomicRMWInst::Add ? Instruction::Add
                                                                         : Instruction::Sub,
                             builder.splat(before), builder.CreateSub(sums, operands));
}

void LaneMemory::countByAddress(AtomicRMWInst& update, Value* mask) {
  Value* addresses = builder.CreateFreeze(values.wide(update.getPointerOperand()));
  AllocaInst* list = builder.newVariable(addresses->getType());
  builder.CreateStore(addresses, list);
  Value* start = builder.CreateZExt(builder.bitsOf(builder.explicitMask(mask)), builder.getInt64Ty());
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = builder.newBlock("address");
  BasicBlock* after = builder.newBlock("addresses.done");
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode* left = builder.CreatePHI(start->getType(), 2);
  Type* pointer = update.getPointerOperand()->getType();
  Value* lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue());
  Value* address = builder.CreateLoad(pointer, builder.CreateGEP(pointer, list, lane));
  Value* same = builder.bitsOf(builder.CreateICmpEQ(addresses, builder.splat(address)));
  same = builder.CreateAnd(left, builder.CreateZExt(same, left->getType()));
  Value* count = builder.CreateUnaryIntrinsic(Intrinsic::ctpop, same);
  values.copy(update, {address, builder.CreateMul(builder.CreateTrunc(count, update.getType()),
                                                  values.scalar(update.getValOperand()))});
  Value* rest = builder.CreateXor(left, same);
  left->addIncoming(start, before);
  left->addIncoming(rest, loop);
  // Once a lane is alone at its address, the others are likely to be too, and the search would only cost.
  Value* wasShared = builder.CreateICmpUGT(count, builder.getInt64(1));
  builder.CreateCondBr(builder.CreateAnd(wasShared, builder.CreateIsNotNull(rest)), loop, after);
  builder.SetInsertPoint(after);
  Value* others = builder.CreateBitCast(builder.CreateTrunc(rest, builder.getIntNTy(builder.width())),
                                        builder.maskType());
  builder.branch(builder.CreateIsNotNull(rest), [&] { values.serialise(update, others); }, [] {});
}

bool LaneMemory::canMaskSpan(const Instruction& access, AccessPattern pattern) const {
  if (pattern == AccessPattern::Interleaved) return false;
  return pattern == AccessPattern::Uniform || unit.masksEveryAccess() ||
         (unit.hasMaskedAccess && elementBits(access) >= 32) ||
         isOwnPaddedMemory(getLoadStorePointerOperand(&access), shapes);
}

Value* LaneMemory::spanStart(Value* pointer, AccessPattern pattern) {
  return values.inLane(pointer, pattern == AccessPattern::Reversed ? builder.width() - 1 : 0);
}

Value* LaneMemory::inMemoryOrder(Value* wide, AccessPattern pattern) {
  if (pattern != AccessPattern::Reversed) return wide;
  unsigned count = componentCount(wide->getType()) / builder.width();
  SmallVector<int> picks;
  for (unsigned lane = builder.width(); lane-- > 0;)
    append_range(picks, createSequentialMask(lane * count, count, 0));
  return builder.CreateShuffleVector(wide, picks);
}

Value* LaneMemory::loadSpan(LoadInst& load, AccessPattern pattern, Value* mask) {
  if (pattern == AccessPattern::Interleaved) return loadInterleaved(load);
  Value* start = spanStart(load.getPointerOperand(), pattern);
  if (pattern == AccessPattern::Uniform) return builder.splat(values.copy(load, {start}));
  Type* type = builder.wideType(load.getType());
  if (!mask || isOwnPaddedMemory(load.getPointerOperand(), shapes)) {
    LoadInst* span = builder.CreateAlignedLoad(type, start, spanAlignment(load));
    span->copyMetadata(load, {LLVMContext::MD_invariant_load});
    // Old contents may be denormal, which slows the arithmetic of all lanes.
    bool mayBeStale = mask && type->isFPOrFPVectorTy();
    return builder.blend(mayBeStale ? mask : nullptr, inMemoryOrder(span, pattern),
                         Constant::getNullValue(type));
  }
  Value* elements = builder.repeat(inMemoryOrder(mask, pattern), componentCount(load.getType()));
  return inMemoryOrder(
      builder.CreateMaskedLoad(type, start, spanAlignment(load), elements, Constant::getNullValue(type)),
      pattern);
}

Value* LaneMemory::loadInterleaved(LoadInst& load) {
  // Two halves, of which the second ends exactly where the last lane does.
  Value* pointer = load.getPointerOperand();
  uint64_t elementSize = elementBits(load) / 8;
  unsigned period = shapes(pointer).stride / elementSize;
  unsigned count = componentCount(load.getType());
  unsigned half = builder.width() / 2 * period;
  unsigned gap = period - count;
  Type* type = FixedVectorType::get(load.getType()->getScalarType(), half);
  Align alignment = commonAlignment(load.getAlign(), elementSize);
  Value* start = values.scalar(pointer);
  Value* low = builder.CreateAlignedLoad(type, start, alignment);
  Value* high = builder.CreateAlignedLoad(
      type, builder.CreatePtrAdd(start, builder.getInt64((half - gap) * elementSize)), alignment);
  SmallVector<int> picks;
  for (unsigned first = 0; first < 2 * half; first += period)
    append_range(picks, createSequentialMask(first < half ? first : first + gap, count, 0));
  return builder.CreateShuffleVector(low, high, picks);
}

void LaneMemory::storeSpan(StoreInst& store, AccessPattern pattern, Value* mask) {
  Value* start = spanStart(store.getPointerOperand(), pattern);
  Value* wide = inMemoryOrder(values.wide(store.getValueOperand()), pattern);
  Align alignment = spanAlignment(store);
  auto storeAll = [&](Value* value) { builder.CreateAlignedStore(value, start, alignment); };
  if (!mask) {
    Align registerSize(unit.registerBits / 8);
    if (!store.hasMetadata(streamingTag) ||
        !isAligned(registerSize, store.getDataLayout().getTypeStoreSize(wide->getType()))) {
      storeAll(wide);
      return;
    }
    auto stream = [&] {
      builder.CreateAlignedStore(wide, start, registerSize)
          ->setMetadata(LLVMContext::MD_nontemporal,
                        MDNode::get(store.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
      // Without something between them, the two stores would be merged into a plain one.
      builder.CreateFence(AtomicOrdering::Release, SyncScope::SingleThread);
    };
    Value* offset =
        builder.CreateAnd(builder.CreatePtrToInt(start, builder.getInt64Ty()), registerSize.value() - 1);
    builder.branch(builder.CreateIsNull(offset), stream, [&] { storeAll(wide); });
    return;
  }
  mask = inMemoryOrder(mask, pattern);
  if (isOwnPaddedMemory(store.getPointerOperand(), shapes)) {
    storeAll(builder.blend(
        mask, wide, builder.CreateFreeze(builder.CreateAlignedLoad(wide->getType(), start, alignment))));
    return;
  }
  auto storeSome = [&] {
    builder.CreateMaskedStore(wide, start, alignment,
                              builder.repeat(mask, componentCount(wide->getType()) / builder.width()));
  };
  // Without mask registers a masked store is many times slower than a plain one.
  if (unit.masksEveryAccess())
    storeSome();
  else
    builder.branch(builder.all(mask), [&] { storeAll(wide); }, storeSome);
}

Value* LaneMemory::accessRarely(Instruction& access, Value* mask) {
  Value* pointer = getLoadStorePointerOperand(&access);
  LaneValues::Rematerialise rematerialised(values, pointer, mask);
  bool isUsual = classifyAccess(access, shapes).pattern >= AccessPattern::Strided;
  if (unit.gathers(access) && (isa<LoadInst>(access) || isUsual)) return accessByInstruction(access, mask);
  return values.serialise(access, mask);
}

Value* LaneMemory::accessByInstruction(Instruction& access, Value* mask) {
  Value* pointers = addresses(getLoadStorePointerOperand(&access));
  Align alignment = getLoadStoreAlignment(&access);
  if (isa<StoreInst>(access)) {
    builder.CreateMaskedScatter(values.wide(access.getOperand(0)), pointers, alignment, mask);
    return nullptr;
  }
  Type* type = builder.wideType(access.getType());
  return builder.CreateMaskedGather(type, pointers, alignment, mask, Constant::getNullValue(type));
}

Value* LaneMemory::addresses(Value* pointer) {
  // Hardware gathers take a scalar base and one vector of scaled indices, so move uniform terms into the
  // base.
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  Value* base = pointer;
  for (unsigned steps = 0; !shapes(base).isUniform(); ++steps) {
    auto* step = dyn_cast<GEPOperator>(base);
    if (!step || steps == mostAddressSteps ||
        !step->collectOffset(shapes.function().getDataLayout(), 64, terms, constant))
      return values.wide(pointer);
    base = step->getPointerOperand();
  }
  auto ordered = terms.takeVector();
  partition(ordered, [&](const auto& term) { return shapes(term.first).isUniform(); });
  Value* address = builder.CreatePtrAdd(values.scalar(base), builder.getInt(constant));
  for (auto& [index, scale] : ordered)
    address = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale.getZExtValue()), address,
                                values.operand(index).value);
  return address->getType()->isVectorTy() ? address : builder.splat(address);
}

Value* LaneMemory::addressInLane(Value* part, unsigned lane, unsigned steps) {
  // Scalar arithmetic is cheaper than taking 64-bit addresses out of vectors.
  Shape shape = shapes(part);
  if (!shape.needsVector()) return values.inLane(part, lane);
  if (steps == mostAddressSteps || !isa<GetElementPtrInst, SExtInst, ZExtInst>(part))
    return builder.CreateExtractElement(values.wide(part), lane);
  auto* step = cast<Instruction>(part);
  Instruction* copy = values.copy(*step, to_vector(map_range(step->operands(), [&](Value* operand) {
    return addressInLane(operand, lane, steps + 1);
  })));
  copy->dropPoisonGeneratingFlags();
  return copy;
}

Value* LaneMemory::gather(LoadInst& load, Value* mask) {
  Value* pointer = load.getPointerOperand();
  Type* type = load.getType();
  if (unit.prefersInstruction(load, classifyAccess(load, shapes).pattern))
    return accessByInstruction(load, mask);
  auto loadEach = [&] {
    SmallVector<Value*> loaded;
    for (unsigned lane = 0; lane < builder.width(); ++lane)
      loaded.push_back(values.copy(load, {addressInLane(pointer, lane)}));
    if (type->isVectorTy()) return concatenateVectors(builder, loaded);
    Value* wide = PoisonValue::get(builder.wideType(type));
    for (auto [lane, value] : enumerate(loaded)) wide = builder.CreateInsertElement(wide, value, lane);
    return wide;
  };
  return builder.either(builder.all(mask), loadEach, [&] { return accessRarely(load, mask); });
}

void LaneMemory::scatter(StoreInst& store, Value* mask) {
  Value* pointer = store.getPointerOperand();
  Type* type = store.getValueOperand()->getType();
  Value* wide = values.wide(store.getValueOperand());
  if (unit.prefersInstruction(store, classifyAccess(store, shapes).pattern)) {
    accessByInstruction(store, mask);
    return;
  }
  auto storeEach = [&] {
    unsigned count = componentCount(type);
    for (unsigned lane = 0; lane < builder.width(); ++lane) {
      Value* value = type->isVectorTy()
                         ? builder.CreateShuffleVector(wide, createSequentialMask(lane * count, count, 0))
                         : builder.CreateExtractElement(wide, lane);
      values.copy(store, {value, addressInLane(pointer, lane)});
    }
  };
  builder.branch(builder.all(mask), storeEach, [&] { accessRarely(store, mask); });
}

} // namespace weft::compiler
