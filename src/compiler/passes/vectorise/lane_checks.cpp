#include "compiler/passes/vectorise/lane_checks.h"

#include "abi/checks.h"
#include "compiler/analysis/checks.h"
#include "compiler/passes/check/provenance.h"

using namespace llvm;

namespace weft::compiler {
namespace {

class LaneCheck {
public:
  LaneCheck(CallInst& check, Value* mask, const ShapeAnalysis& shapes, LaneValues& values,
            LaneBuilder& builder)
      : check(check), mask(mask), shapes(shapes), values(values), builder(builder) {}

  void emitBounds() {
    Value* passed = check.getArgOperand(BoundsOperand::Passed);
    auto nothing = [] {};
    auto reportFailed = [&] {
      LaneValues::Rematerialise rematerialised(values, passed, mask);
      Value* failed = builder.narrow(mask, builder.CreateNot(values.wide(passed)));
      builder.branch(builder.CreateNot(builder.any(failed)), nothing, [&] { callForLanes(failed); });
    };
    if (!isGuard(passed, shapes)) return reportFailed();
    Agreement agreement = values.agreement(passed, false);
    builder.branch(builder.CreateFreeze(builder.both(agreement.holds, agreement.value)), nothing,
                   reportFailed);
  }

  /// Covers what the runtime's own routine does where it finds nothing.
  void emitStamps() {
    auto slowly = [&] { callForLanes(mask); };
    StampForm form = stampFormOf(check, shapes);
    if (form == StampForm::ByLane) return slowly();
    Value* address = check.getArgOperand(StampOperand::Address);
    Value* offset = builder.CreateSub(builder.CreatePtrToInt(values.scalar(address), builder.getInt64Ty()),
                                      field(builder.getInt64Ty(), offsetof(abi::Checks, localStart)));
    Value* applies = builder.both(
        values.get(address).holds,
        builder.CreateICmpULT(offset, field(builder.getInt64Ty(), offsetof(abi::Checks, localBytes))));
    bool isShared = form == StampForm::Shared;
    if (isShared && mask)
      applies = builder.both(
          applies, builder.CreateICmpUGT(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, builder.bitsOf(mask)),
                                         builder.getIntN(builder.width(), 1)));
    Value* isDone = builder.either(
        builder.CreateFreeze(applies), [&] { return renewStamps(offset, isShared); },
        [&] { return builder.getFalse(); });
    builder.branch(isDone, [] {}, slowly);
  }

private:
  Value* field(Type* type, size_t offset) {
    return loadFixedField(builder, type, values.scalar(check.getArgOperand(CheckOperand::Host)), offset);
  }
  uint64_t number(unsigned operand) const {
    return cast<ConstantInt>(check.getArgOperand(operand))->getZExtValue();
  }

  Value* callForLanes(Value* lanes) {
    std::array<std::optional<LaneValues::Rematerialise>, 2> rematerialised;
    rematerialised[0].emplace(values, check.getArgOperand(CheckOperand::Offset), mask);
    if (isStampCheck(check))
      rematerialised[1].emplace(values, check.getArgOperand(StampOperand::Address), mask);
    auto operands =
        to_vector(map_range(check.operands(), [&](Value* value) { return values.operand(value); }));
    if (isBoundsCheck(check)) operands[BoundsOperand::Passed].value = builder.getFalse();
    return builder.forEachLane(lanes, operands, builder.getVoidTy(), [&](ArrayRef<Value*> each) {
      auto* call = cast<CallInst>(values.copy(check, each));
      if (isStampCheck(check)) call->removeFnAttr(Attribute::Memory);
      return call;
    });
  }

  /// Returns false, having changed nothing, if some lane may be at fault.
  Value* renewStamps(Value* offset, bool isShared) {
    unsigned each = number(CheckOperand::Length) / number(StampOperand::StampedBytes);
    unsigned count = isShared ? each : each * builder.width();
    auto* type = FixedVectorType::get(builder.getInt32Ty(), count);
    auto constant = [&](uint32_t value) { return ConstantInt::get(type, value); };
    Value* index = builder.CreateLShr(offset, Log2_64(number(StampOperand::StampedBytes)));
    auto stampsAt = [&](size_t member) {
      return builder.CreateGEP(builder.getInt32Ty(), field(builder.getPtrTy(), member), index);
    };
    Value* writersAt = stampsAt(offsetof(abi::Checks, lastWriters));
    Value* readersAt = stampsAt(offsetof(abi::Checks, lastReaders));
    Value* writers = builder.CreateAlignedLoad(type, writersAt, Align(4));
    Value* readers = builder.CreateAlignedLoad(type, readersAt, Align(4));

    Value* who = check.getArgOperand(StampOperand::Who);
    Value* epoch = builder.CreateVectorSplat(count, values.scalar(check.getArgOperand(StampOperand::Epoch)));
    Value* several = builder.CreateOr(epoch, constant(abi::stamp::several));
    bool isSeveral = isShared && !shapes(who).isUniform();
    Value* own = isSeveral
                     ? several
                     : builder.CreateOr(epoch, isShared ? builder.CreateVectorSplat(count, values.scalar(who))
                                                        : builder.repeat(values.wide(who), each));
    auto isAnothers = [&](Value* stamps) {
      Value* difference = builder.CreateAnd(builder.CreateXor(stamps, own), constant(~abi::stamp::atomic));
      Value* isRecent = builder.CreateIsNull(builder.CreateAnd(difference, constant(abi::stamp::lastEpoch)));
      return isSeveral ? isRecent : builder.CreateAnd(isRecent, builder.CreateIsNotNull(difference));
    };
    uint64_t flags = number(CheckOperand::Flags);
    bool writes = flags & abi::Writes;
    // Where there may be gaps, it is enough that the first bytes were written.
    auto mustBeWritten = to_vector(map_range(seq(count), [&](unsigned stamp) -> Constant* {
      return builder.getInt1(flags & abi::Reads && (stamp % each == 0 || !(flags & abi::MayHaveGaps)));
    }));
    Value* suspect =
        writes ? isAnothers(readers)
               : builder.CreateAnd(builder.CreateIsNull(writers), ConstantVector::get(mustBeWritten));
    if (!(flags & abi::OnlyProbes)) suspect = builder.CreateOr(isAnothers(writers), suspect);
    // `several` is nobody's own stamp, so it counts as another's.
    Value* renewed = writes || isSeveral ? own : builder.CreateSelect(isAnothers(readers), several, own);
    if (mask && !isShared) {
      Value* active = builder.repeat(mask, each);
      suspect = builder.CreateLogicalAnd(active, suspect);
      renewed = builder.CreateSelect(active, renewed, writes ? writers : readers);
    }
    Value* isClean = builder.CreateIsNull(builder.CreateBitCast(suspect, builder.getIntNTy(count)));
    if (flags & abi::OnlyProbes) return isClean;
    builder.branch(
        isClean, [&] { builder.CreateAlignedStore(renewed, writes ? writersAt : readersAt, Align(4)); },
        [] {});
    return isClean;
  }

  CallInst& check;
  Value* mask;
  const ShapeAnalysis& shapes;
  LaneValues& values;
  LaneBuilder& builder;
};

} // namespace

void emitCheck(CallInst& check, Value* mask, const ShapeAnalysis& shapes, LaneValues& values,
               LaneBuilder& builder) {
  LaneCheck lanes(check, mask, shapes, values, builder);
  isBoundsCheck(check) ? lanes.emitBounds() : lanes.emitStamps();
}

} // namespace weft::compiler
