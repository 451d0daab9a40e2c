#include "compiler/passes/check/insert_checks.h"

#include "abi/checks.h"
#include "compiler/analysis/checks.h"
#include "compiler/analysis/routines.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/common/primitives.h"
#include "compiler/passes/check/checked_routines.h"
#include "compiler/passes/check/keep_faults.h"
#include "compiler/passes/check/provenance.h"
#include "compiler/passes/check/used_parts.h"
#include "compiler/report/decisions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <list>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr Align widestStamp = Align::Constant<4>();
/// A longer copy that fails its test is cut to nothing, rather than turned aside.
constexpr uint64_t longestDivertedCopy = 4096;

struct CheckedAccess {
  Use* address;
  /// A number, or the operand that holds it.
  Value* length;
  Align alignment;
  unsigned flags;

  Instruction& instruction() const { return *cast<Instruction>(address->getUser()); }
};

void addAccesses(Instruction& instruction, SmallVectorImpl<CheckedAccess>& accesses) {
  auto add = [&](unsigned operand, Type* type, Align alignment, unsigned flags) {
    Value* length = ConstantInt::get(Type::getInt64Ty(type->getContext()),
                                     instruction.getDataLayout().getTypeStoreSize(type));
    if (instruction.isAtomic()) flags |= abi::IsAtomic;
    accesses.push_back({&instruction.getOperandUse(operand), length, alignment, flags});
  };
  if (auto* load = dyn_cast<LoadInst>(&instruction))
    add(0, load->getType(), load->getAlign(), abi::Reads | (load->isVolatile() ? abi::IsPolling : 0));
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    add(1, store->getValueOperand()->getType(), store->getAlign(), abi::Writes);
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    add(0, update->getType(), update->getAlign(),
        abi::Writes |
            (update->getOperation() == AtomicRMWInst::Xchg && update->use_empty() ? 0 : abi::Reads));
  if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    add(0, exchange->getCompareOperand()->getType(), exchange->getAlign(), abi::Reads | abi::Writes);
  // This may be just the padding of a larger copy, so it is the probe that looks for unwritten memory.
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    accesses.push_back({&copy->getRawSourceUse(), copy->getLength(), copy->getSourceAlign().valueOrOne(), 0});
  if (isProbe(instruction))
    accesses.push_back({&instruction.getOperandUse(0), instruction.getOperand(1), Align(1),
                        abi::Reads | abi::MayHaveGaps | abi::OnlyProbes});
  if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction))
    accesses.push_back(
        {&bulk->getRawDestUse(), bulk->getLength(), bulk->getDestAlign().valueOrOne(), abi::Writes});
  if (calleeName(instruction).starts_with(primitive::pipeTransferPrefix)) {
    // The second operand is the pipe's end, 0 for reading, and the last two are the packet.
    auto& call = cast<CallInst>(instruction);
    bool fillsPacket = cast<Constant>(call.getArgOperand(1))->isNullValue();
    accesses.push_back({&call.getArgOperandUse(call.arg_size() - 2), call.getArgOperand(call.arg_size() - 1),
                        Align(1), fillsPacket ? unsigned{abi::Writes} : abi::Reads | abi::MayHaveGaps});
  }
}

class Checker {
public:
  Checker(Function& function, const image::KernelInfo& info, image::KernelCode& code)
      : function(function), code(code), usedParts(function),
        builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()), host(*askForHost()),
        provenance(host, info, code.checked.objects) {}

  /// All is found out, in the kernel and its routines, before any address is turned aside.
  void examine(bool findsRaces) {
    for (Instruction& instruction : instructions(function)) addAccesses(instruction, accesses);
    erase_if(accesses, [&](const CheckedAccess& access) { return provenance.isTrusted(*access.address); });
    countEpochs(isRoutine(function)
                    ? static_cast<Value*>(function.getArg(function.arg_size() - 1))
                    : builder.getInt32(findsRaces ? abi::stamp::firstEpoch : abi::stamp::lastEpoch));
    for (const CheckedAccess& access : accesses) findings.push_back(examine(access));
    for (Instruction* instruction :
         to_vector(make_pointer_range(make_filter_range(instructions(function), calledRoutine)))) {
      auto& call = cast<CallInst>(*instruction);
      provenance.spreadDistrust(call);
      provenance.handOn(call);
      builder.SetInsertPoint(&call);
      call.setArgOperand(call.arg_size() - 1, builder.CreateLoad(builder.getInt32Ty(), epoch));
    }
  }

  void insert() {
    for (auto [access, finding] : zip(accesses, findings)) check(access, finding);
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (isProbe(instruction)) instruction.eraseFromParent();
    for (auto [variable, bytes] : spareBytes) {
      Type* type = ArrayType::get(builder.getInt8Ty(), spareOffset(*variable) + bytes);
      variable->setAllocatedType(type);
      variable->setOperand(0, builder.getInt32(1));
    }
  }

private:
  struct Finding {
    Origin origin;
    /// The private variable that is sure to be the object.
    AllocaInst* variable;
    bool isStamped;
    /// Nothing if the access is stamped as a whole.
    std::optional<SmallVector<Part>> parts;
  };

  /// The library's declaration returns a generic pointer.
  Instruction* askForHost() {
    FunctionCallee query =
        function.getParent()->getOrInsertFunction(primitive::host, builder.getPtrTy(GenericSpace));
    return cast<Instruction>(builder.CreateAddrSpaceCast(builder.CreateCall(query), builder.getPtrTy()));
  }

  void countEpochs(Value* first) {
    builder.SetInsertPoint(&*function.getEntryBlock().begin());
    epoch = builder.CreateAlloca(builder.getInt32Ty());
    builder.SetInsertPoint(&host);
    builder.CreateStore(first, epoch);
    for (Instruction& barrier : instructions(function)) {
      if (!isBarrier(barrier)) continue;
      barrier.setMetadata(checkedBarrierTag, MDNode::get(function.getContext(), {}));
      builder.SetInsertPoint(&barrier);
      Value* now =
          builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateLoad(builder.getInt32Ty(), epoch),
                                        builder.getInt32(abi::stamp::lastEpoch - abi::stamp::firstEpoch));
      builder.CreateStore(builder.CreateAdd(now, builder.getInt32(abi::stamp::firstEpoch)), epoch);
    }
  }

  Finding examine(const CheckedAccess& access) {
    SmallVector<const Value*> roots = rootsOf(*access.address);
    auto* variable = roots.size() == 1 ? dyn_cast<AllocaInst>(const_cast<Value*>(roots.front())) : nullptr;
    Finding finding{provenance.of(*access.address, access.instruction()),
                    variable && variable->isStaticAlloca() ? variable : nullptr,
                    mayBeLocal(*access.address),
                    {}};
    // A probe changes no stamp, so it can do with those that others need.
    if (!finding.isStamped || isProbe(access.instruction())) return finding;
    if (auto* load = dyn_cast<LoadInst>(&access.instruction())) finding.parts = usedParts.of(*load);
    const auto* length = dyn_cast<ConstantInt>(access.length);
    Align grain =
        commonAlignment(std::min(access.alignment, widestStamp), length ? length->getZExtValue() : 1);
    if (finding.parts)
      for (const Part& part : *finding.parts) grain = commonAlignment(grain, part.offset | part.length);
    code.checked.stampedBytes =
        std::min<uint32_t>(code.checked.stampedBytes ? code.checked.stampedBytes : UINT32_MAX, grain.value());
    return finding;
  }

  Value* isAligned(const Origin& origin, Align alignment) {
    bool addsNothing =
        computeKnownBits(origin.offset, function.getDataLayout()).countMinTrailingZeros() >= Log2(alignment);
    return builder.CreateIsNull(
        builder.CreateAnd(addsNothing ? origin.before : builder.CreateAdd(origin.before, origin.offset),
                          alignment.value() - 1));
  }

  CallInst* callCheck(StringRef name, ArrayRef<Value*> operands) {
    SmallVector<Value*> all{&host};
    all.append(dimensionCount, builder.getInt64(0));
    append_range(all, operands);
    auto types = to_vector(map_range(all, std::mem_fn(&Value::getType)));
    CallInst* call = builder.CreateCall(
        function.getParent()->getOrInsertFunction(name, FunctionType::get(builder.getVoidTy(), types, false)),
        all);
    call->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
    for (auto attribute : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoMerge})
      call->addFnAttr(attribute);
    return call;
  }

  void check(const CheckedAccess& access, const Finding& finding) {
    builder.SetInsertPoint(&access.instruction());
    const Origin& origin = finding.origin;
    Value* length = builder.CreateZExt(access.length, builder.getInt64Ty());
    Value* offset = builder.CreateAdd(origin.offset, origin.before);
    Value* bytes = access.flags & abi::Writes ? origin.writableBytes : origin.readableBytes;
    Value* limit = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat,
                                                 builder.CreateAdd(bytes, builder.getInt64(1)), length);
    Value* passed =
        builder.CreateAnd(builder.CreateICmpULT(offset, limit), isAligned(origin, access.alignment));
    if (!isa<Constant>(length)) passed = builder.CreateOr(passed, builder.CreateIsNull(length));
    bool isSafe = passed == builder.getTrue();
    if (isSafe && !finding.isStamped) return;

    Value* site = builder.getInt32(addCheckedSite(access.instruction().getDebugLoc(), code));
    if (!isSafe) {
      Value* flags = builder.CreateSelect(builder.CreateICmpEQ(bytes, origin.readableBytes),
                                          builder.getInt32(access.flags),
                                          builder.getInt32(access.flags | abi::IsForbidden));
      callCheck(primitive::checkBounds,
                {site, flags, origin.object, offset, length, passed, origin.readableBytes});
      divert(access, finding.variable, passed);
    }
    if (!finding.isStamped) return;
    builder.SetInsertPoint(&access.instruction());
    Value* now = builder.CreateLoad(builder.getInt32Ty(), epoch);
    if (!finding.parts) return stamp(access, site, origin.object, offset, *access.address, length, now);
    for (const Part& part : *finding.parts) {
      builder.SetInsertPoint(part.place);
      builder.SetCurrentDebugLocation(access.instruction().getDebugLoc());
      Value* size = builder.getInt64(part.length);
      Value* step = part.index ? builder.CreateMul(builder.CreateZExt(part.index, builder.getInt64Ty()), size)
                               : builder.getInt64(part.offset);
      CheckedAccess own = access;
      own.flags = (access.flags & ~abi::Reads) | part.flags;
      stamp(own, site, origin.object, builder.CreateAdd(offset, step),
            builder.CreatePtrAdd(*access.address, step), size, now);
    }
  }

  void stamp(const CheckedAccess& access, Value* site, Value* object, Value* offset, Value* address,
             Value* length, Value* now) {
    auto* store = dyn_cast<StoreInst>(&access.instruction());
    Type* type = store ? store->getValueOperand()->getType() : nullptr;
    bool hasValue = type && (type->isIntegerTy() || type->isFloatingPointTy());
    Value* bytes = builder.getInt64(0);
    if (hasValue)
      bytes = builder.CreateZExtOrTrunc(
          builder.CreateBitCast(store->getValueOperand(), builder.getIntNTy(type->getScalarSizeInBits())),
          builder.getInt64Ty());
    CallInst* call =
        callCheck(primitive::checkStamps,
                  {site, builder.getInt32(access.flags | (hasValue ? abi::HasValue : 0)), object, offset,
                   length, builder.CreateAddrSpaceCast(address, builder.getPtrTy(GenericSpace)), now,
                   builder.getInt32(0), bytes, builder.getInt32(code.checked.stampedBytes)});
    // It makes the store ahead of time, for the next work-item of the vector to compare with.
    if (hasValue) call->setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
  }

  uint64_t spareOffset(const AllocaInst& variable) const {
    return alignTo(*variable.getAllocationSize(function.getDataLayout()), variable.getAlign());
  }

  /// Zeros to read, or room to write.
  Constant* harmlessMemory(bool isWritten, uint64_t bytes) {
    std::string name = (Twine(isWritten ? "weft.sink." : "weft.zeros.") + Twine(PowerOf2Ceil(bytes))).str();
    if (GlobalVariable* known = function.getParent()->getNamedGlobal(name)) return known;
    Type* type = ArrayType::get(builder.getInt8Ty(), PowerOf2Ceil(bytes));
    auto* memory = new GlobalVariable(*function.getParent(), type, !isWritten, GlobalValue::InternalLinkage,
                                      Constant::getNullValue(type), name, nullptr,
                                      GlobalValue::NotThreadLocal, GlobalSpace);
    memory->setAlignment(Align(abi::maxAlignment));
    return memory;
  }

  void divert(const CheckedAccess& access, AllocaInst* variable, Value* passed) {
    Instruction& instruction = access.instruction();
    const auto* length = dyn_cast<ConstantInt>(access.length);
    if (isa<CallInst>(instruction) && (!length || length->getZExtValue() > longestDivertedCopy)) {
      Use& count = isa<MemIntrinsic>(instruction) ? cast<MemIntrinsic>(instruction).getLengthUse()
                                                  : *std::next(access.address);
      count = builder.CreateSelect(passed, count, Constant::getNullValue(count->getType()));
      return;
    }
    Value* aside = nullptr;
    // Only a variable whose pointers all stay within it can be interleaved.
    if (variable && access.alignment <= variable->getAlign()) {
      spareBytes[variable] = std::max(spareBytes[variable], length->getZExtValue());
      aside = builder.CreatePtrAdd(variable, builder.getInt64(spareOffset(*variable)));
    } else {
      aside = harmlessMemory(access.flags & abi::Writes, length->getZExtValue());
    }
    *access.address = builder.CreateSelect(passed, *access.address,
                                           builder.CreateAddrSpaceCast(aside, (*access.address)->getType()));
    if (!variable || !isa<LoadInst>(instruction)) return;
    auto* value = SelectInst::Create(passed, &instruction, Constant::getNullValue(instruction.getType()), "",
                                     std::next(instruction.getIterator()));
    instruction.replaceUsesWithIf(value, [&](Use& use) { return use.getUser() != value; });
  }

  Function& function;
  image::KernelCode& code;
  UsedParts usedParts;
  IRBuilder<> builder;
  Instruction& host;
  Provenance provenance;
  SmallVector<CheckedAccess> accesses;
  SmallVector<Finding> findings;
  AllocaInst* epoch = nullptr;
  MapVector<AllocaInst*, uint64_t> spareBytes;
};

} // namespace

uint32_t addCheckedSite(const DebugLoc& location, image::KernelCode& code) {
  Place place = placeOf(location);
  code.checked.sites.push_back(place.line ? place.file + ':' + std::to_string(place.line) : "unknown line");
  return code.checked.sites.size() - 1;
}

void insertChecks(Kernel& kernel, Lowering& lowering) {
  SmallVector<Function*> functions = copyRoutinesForChecks(*kernel.function);
  functions.insert(functions.begin(), kernel.function);
  for (Function* function : functions) {
    lowering.optimiser.run(*function, "infer-named-spaces,adce");
    revealFaults(*function);
    dropNeedlessProbes(*function);
  }
  // A lock orders accesses without a barrier.
  bool findsRaces = !findSpinWait(lowering.optimiser.analyses().getResult<LoopAnalysis>(*kernel.function));
  std::list<Checker> checkers;
  for (Function* function : functions)
    checkers.emplace_back(*function, kernel.info, kernel.code).examine(findsRaces);
  for (Checker& checker : checkers) checker.insert();
}

} // namespace weft::compiler
