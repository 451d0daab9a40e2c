#include "compiler/backends/rtl/lower/calls.h"

#include "abi/hardware.h"
#include "compiler/analysis/item_function.h"
#include "compiler/common/address_space.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/primitives.h"
#include "compiler/report/report.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// In bytes, for one load or store.
constexpr uint64_t longestCopy = 256;

CallInst* callPrimitive(IRBuilder<>& builder, StringRef prefix, unsigned bits, Type* result,
                        ArrayRef<Value*> operands) {
  auto types = to_vector(map_range(operands, [](const Value* operand) { return operand->getType(); }));
  auto* callee = cast<Function>(
      builder.GetInsertBlock()
          ->getModule()
          ->getOrInsertFunction((prefix + Twine(bits)).str(), FunctionType::get(result, types, false))
          .getCallee());
  callee->setDoesNotThrow();
  if (prefix == primitive::controlPrefix) {
    callee->setDoesNotAccessMemory();
    callee->setWillReturn();
    callee->setSpeculatable();
  } else {
    callee->setOnlyAccessesInaccessibleMemory();
  }
  return builder.CreateCall(callee, operands);
}

void replace(Instruction& old, Value* value) {
  if (value) old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

Error lowerChannelCall(CallInst& call, StringRef name) {
  Value* channel = call.getArgOperand(0);
  Value* packet = call.getArgOperand(1);
  SmallVector<const Value*> arrays;
  getUnderlyingObjects(channel, arrays, nullptr, 0);
  if (!all_of(arrays, [](const Value* array) {
        return isa<GlobalVariable>(array) && fpga::channelOf(*cast<GlobalVariable>(array));
      }))
    return refuse(call, "a channel that is chosen through memory");
  unsigned bits = fpga::channelOf(*cast<GlobalVariable>(arrays.front()))->packetBytes * 8;
  IRBuilder<> builder(&call);
  Type* type = builder.getIntNTy(bits);
  Value* moved = nullptr;
  if (name == primitive::channelRead) {
    builder.CreateAlignedStore(callPrimitive(builder, primitive::takePrefix, bits, type, channel), packet,
                               Align());
  } else if (name == primitive::channelTryRead) {
    Value* both =
        callPrimitive(builder, primitive::tryTakePrefix, bits, builder.getIntNTy(bits + 1), channel);
    moved = builder.CreateTrunc(builder.CreateLShr(both, bits), builder.getInt1Ty());
    builder.CreateAlignedStore(
        builder.CreateSelect(moved, builder.CreateTrunc(both, type), Constant::getNullValue(type)), packet,
        Align());
  } else if (Value* value = builder.CreateAlignedLoad(type, packet, Align());
             name == primitive::channelWrite) {
    callPrimitive(builder, primitive::givePrefix, bits, builder.getVoidTy(), {channel, value});
  } else {
    moved = callPrimitive(builder, primitive::tryGivePrefix, bits, builder.getInt1Ty(), {channel, value});
  }
  replace(call, moved ? builder.CreateZExt(moved, call.getType()) : nullptr);
  return Error::success();
}

/// One step of a copy or a fill, at a byte offset.
void copyPart(IRBuilder<>& builder, MemIntrinsic& whole, Value* offset, uint64_t bytes) {
  Type* type = builder.getIntNTy(bytes * 8);
  auto at = [&](Value* start) {
    return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), bytes), start, offset);
  };
  Value* value = nullptr;
  if (auto* copy = dyn_cast<MemTransferInst>(&whole))
    value = builder.CreateAlignedLoad(type, at(copy->getRawSource()), Align(), whole.isVolatile());
  else
    value = builder.CreateBitCast(builder.CreateVectorSplat(bytes, cast<MemSetInst>(whole).getValue()), type);
  builder.CreateAlignedStore(value, at(whole.getRawDest()), Align(), whole.isVolatile());
}

bool isShort(const MemIntrinsic& whole) {
  const auto* length = dyn_cast<ConstantInt>(whole.getLength());
  return length && length->getValue().ule(longestCopy);
}

bool isOnChip(const Value* pointer) {
  unsigned space = getUnderlyingObject(pointer, 0)->getType()->getPointerAddressSpace();
  return space == LocalSpace || space == PrivateSpace;
}

/// One memory serves one access at a time, so nothing can come between the two.
void lowerOnChipAtomic(Instruction& atomic, Value* pointer, Type* type) {
  IRBuilder<> builder(&atomic);
  LoadInst* old = builder.CreateLoad(type, pointer);
  Value* result = old;
  Value* updated = nullptr;
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    updated = buildAtomicRMWValue(update->getOperation(), builder, old, update->getValOperand());
  } else {
    Value* isEqual = builder.CreateICmpEQ(old, atomic.getOperand(1));
    updated = builder.CreateSelect(isEqual, atomic.getOperand(2), old);
    result = builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(atomic.getType()), old, 0),
                                       isEqual, 1);
  }
  old->setAtomic(AtomicOrdering::Monotonic);
  builder.CreateStore(updated, pointer)->setAtomic(AtomicOrdering::Monotonic);
  replace(atomic, result);
}

void retryUntilExchanged(AtomicRMWInst& update) {
  BasicBlock* before = update.getParent();
  BasicBlock* loop = SplitBlock(before, &update);
  BasicBlock* after = SplitBlock(loop, update.getNextNode());
  IRBuilder<> builder(&update);
  Type* bits = builder.getIntNTy(update.getDataLayout().getTypeSizeInBits(update.getType()));
  PHINode* guess = builder.CreatePHI(bits, 2);
  Value* old = builder.CreateBitCast(guess, update.getType());
  Value* updated = buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  Value* outcome =
      builder.CreateAtomicCmpXchg(update.getPointerOperand(), guess, builder.CreateBitCast(updated, bits),
                                  update.getAlign(), AtomicOrdering::Monotonic, AtomicOrdering::Monotonic);
  guess->addIncoming(Constant::getNullValue(bits), before);
  guess->addIncoming(builder.CreateExtractValue(outcome, 0), loop);
  ReplaceInstWithInst(loop->getTerminator(),
                      BranchInst::Create(after, loop, builder.CreateExtractValue(outcome, 1)));
  replace(update, old);
}

void lowerAtomic(Instruction& atomic) {
  auto* update = dyn_cast<AtomicRMWInst>(&atomic);
  bool isAccess = isa<LoadInst, StoreInst>(atomic);
  // Locks are made of the operations that can set a flag, whatever order they ask for.
  if (!update || update->getOperation() == AtomicRMWInst::Xchg ||
      isStrongerThanMonotonic(update->getOrdering()))
    for (Instruction* next : {&atomic, atomic.getNextNode()})
      IRBuilder<>(next).CreateFence(AtomicOrdering::AcquireRelease);
  if (isAccess) return;
  if (isOnChip(atomic.getOperand(0)))
    lowerOnChipAtomic(atomic, atomic.getOperand(0), atomic.getOperand(1)->getType());
  else if (update &&
           (update->getOperation() > AtomicRMWInst::UMin || update->getOperation() == AtomicRMWInst::Nand))
    retryUntilExchanged(*update);
}

/// `__weft_sub_group_id` is left for those who know the work-item.
Value* answerForSubGroup(CallInst& call, StringRef name) {
  IRBuilder<> builder(&call);
  if (name.starts_with(primitive::subGroupPrefix))
    return builder.getInt32(name == primitive::subGroupMaxSize);
  return name == primitive::lanesBarrier ? nullptr : builder.CreateZExt(call.getOperand(0), call.getType());
}

Error lowerCall(CallInst& call) {
  StringRef name = calleeName(call);
  if (name.starts_with(primitive::channelPrefix)) return lowerChannelCall(call, name);
  if (name == primitive::printf) return refuse(call, "printf");
  if (readsClock(call)) return refuse(call, "a read of the clock");
  if (name.starts_with(primitive::enqueuePrefix)) return refuse(call, "device-side enqueue");
  if (name.starts_with(primitive::pipePrefix)) return refuse(call, "a pipe; use a channel");
  if (name.starts_with(primitive::importPrefix)) return refuse(call, "a query of a pointer's address space");
  if (name.starts_with(primitive::lanesPrefix) ||
      (name.starts_with(primitive::subGroupPrefix) && name != primitive::subGroupId)) {
    replace(call, answerForSubGroup(call, name));
  } else if (auto* whole = dyn_cast<MemIntrinsic>(&call); whole && isShort(*whole)) {
    IRBuilder<> builder(&call);
    if (uint64_t bytes = cast<ConstantInt>(whole->getLength())->getZExtValue())
      copyPart(builder, *whole, builder.getInt64(0), bytes);
    replace(call, nullptr);
  } else if (isAssumeLikeIntrinsic(&call) && call.use_empty()) {
    replace(call, nullptr);
  }
  return Error::success();
}

Error lowerArgument(Argument& argument, const image::KernelArgument& info) {
  using enum image::ArgumentKind;
  if (argument.use_empty()) return Error::success();
  if (is_contained({Image, Sampler, Pipe}, info.kind))
    return refuse(*cast<Instruction>(argument.user_back()),
                  info.kind == Pipe ? "a pipe; use a channel" : "an image");
  if (!argument.hasByValAttr()) return Error::success();
  IRBuilder<> builder(&argument.getParent()->getEntryBlock().front());
  AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType(), nullptr, argument.getName());
  argument.replaceAllUsesWith(copy);
  builder.CreateAlignedStore(
      readControl(builder, abi::hardware::argumentsRegister + info.offset, info.size * 8), copy, Align());
  return Error::success();
}

} // namespace

Error refuse(const Instruction& instruction, const Twine& what) {
  Place place = placeOf(instruction);
  return createStringError((place.line ? place.file + ":" + std::to_string(place.line) + ": " : "") +
                           "Weft cannot build hardware for " + what);
}

Value* readControl(IRBuilder<>& builder, uint32_t offset, unsigned bits) {
  return callPrimitive(builder, primitive::controlPrefix, bits, builder.getIntNTy(bits),
                       builder.getInt32(offset));
}

Error lowerCalls(Function& kernel, const image::KernelInfo& info) {
  for (auto [argument, description] : zip(kernel.args(), info.arguments))
    if (Error error = lowerArgument(argument, description)) return error;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(kernel)))) {
    if (auto* call = dyn_cast<CallInst>(instruction)) {
      if (Error error = lowerCall(*call)) return error;
    } else if (instruction->isAtomic() && !isa<FenceInst>(instruction)) {
      lowerAtomic(*instruction);
    }
  }
  return Error::success();
}

void lowerLongCopies(Function& kernel) {
  constexpr uint64_t widestStep = 64;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(kernel)))) {
    auto* whole = dyn_cast<MemIntrinsic>(instruction);
    if (!whole) continue;
    Value* length = whole->getLength();
    // The alignment is that of the elements, whose memory should not have to be wider.
    uint64_t step = 1;
    if (const auto* bytes = dyn_cast<ConstantInt>(length))
      step =
          MinAlign(bytes->getZExtValue(), std::min(whole->getDestAlign().valueOrOne().value(), widestStep));
    IRBuilder<> builder(whole);
    Value* steps = builder.CreateUDiv(length, ConstantInt::get(length->getType(), step));
    // The ranges of a move may overlap. It goes backwards if the source comes first.
    Value* isBackward =
        isa<MemMoveInst>(whole)
            ? builder.CreateICmpULT(
                  builder.CreatePtrToInt(cast<MemMoveInst>(whole)->getRawSource(), builder.getInt64Ty()),
                  builder.CreatePtrToInt(whole->getRawDest(), builder.getInt64Ty()))
            : builder.getFalse();
    Instruction* guarded =
        SplitBlockAndInsertIfThen(builder.CreateIsNotNull(steps), whole->getIterator(), false);
    auto [body, index] = SplitBlockAndInsertSimpleForLoop(steps, guarded->getIterator());
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(whole->getDebugLoc());
    copyPart(builder, *whole,
             builder.CreateSelect(isBackward, builder.CreateAdd(steps, builder.CreateNot(index)), index),
             step);
    whole->eraseFromParent();
  }
}

bool isGlobalFence(const Instruction& instruction) {
  const auto* fence = dyn_cast<FenceInst>(&instruction);
  return fence && fence->getSyncScopeID() != SyncScope::SingleThread;
}

bool hasGlobalFence(const Function& kernel) { return any_of(instructions(kernel), isGlobalFence); }

} // namespace weft::compiler::rtl
