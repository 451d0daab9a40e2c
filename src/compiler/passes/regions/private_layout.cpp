#include "compiler/passes/regions/private_layout.h"

#include "compiler/common/components.h"
#include "compiler/common/internal_variable.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// In the context each element of an interleaved array is on a page of its own.
constexpr uint64_t mostContextElements = 256;
constexpr uint64_t longestUnrolledCopy = 16;
/// An unaligned access that would fall into more pieces than this keeps its array in one block.
constexpr uint64_t mostPieces = 16;
constexpr Align widestGrain = Align::Constant<8>();

bool derivesPointer(const User* user) {
  return isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(user);
}

/// Everything that a function does with one variable.
struct Uses {
  SetVector<Instruction*> pointers;
  SetVector<Instruction*> accesses;
  bool escapes = false;
  /// What each pointer's offset in the variable is proved to be a multiple of, up to `widestGrain`. The
  /// alignment that an access states is not to be trusted, since kernels cast pointers into arrays of bytes.
  DenseMap<const Value*, Align> alignments;

  Align alignmentOf(const Value* pointer) const { return alignments.lookup_or(pointer, widestGrain); }
};

/// What the amount that `step` adds to its pointer is a multiple of.
Align alignmentOfStep(const GetElementPtrInst& step) {
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  if (step.getType()->isVectorTy() || !step.collectOffset(step.getDataLayout(), 64, terms, constant))
    return {};
  unsigned zeros = std::min(constant.countr_zero(), Log2(widestGrain));
  for (auto& [index, scale] : terms)
    zeros = std::min(zeros, scale.countr_zero() +
                                computeKnownBits(index, step.getDataLayout()).countMinTrailingZeros());
  return Align(uint64_t{1} << zeros);
}

void findAlignments(Uses& uses) {
  SmallVector<std::pair<const User*, Align>> pending;
  for (const Instruction* pointer : uses.pointers)
    if (const auto* step = dyn_cast<GetElementPtrInst>(pointer))
      pending.emplace_back(step, alignmentOfStep(*step));
  while (!pending.empty()) {
    auto [pointer, alignment] = pending.pop_back_val();
    if (alignment >= uses.alignmentOf(pointer)) continue;
    uses.alignments[pointer] = alignment;
    for (const User* user : pointer->users())
      if (derivesPointer(user)) pending.emplace_back(user, alignment);
  }
}

Uses findUses(AllocaInst& variable) {
  Uses uses;
  uses.pointers.insert(&variable);
  for (size_t next = 0; next < uses.pointers.size(); ++next) {
    for (Use& use : uses.pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (derivesPointer(user))
        uses.pointers.insert(user);
      else
        uses.accesses.insert(user);
      bool isAddress =
          isa<LoadInst, MemIntrinsic, ICmpInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1);
      uses.escapes |= !isAddress && !uses.pointers.contains(user);
    }
  }
  findAlignments(uses);
  return uses;
}

/// The type in whose elements a load or store is made: its own, or narrower integers if it may be unaligned.
Type* piecesOf(const Instruction& access, const Uses& uses) {
  Type* type = getLoadStoreType(&access);
  const DataLayout& layout = access.getDataLayout();
  uint64_t piece = uses.alignmentOf(getLoadStorePointerOperand(&access)).value();
  if (layout.getTypeStoreSize(type->getScalarType()) <= piece) return type;
  return FixedVectorType::get(IntegerType::get(type->getContext(), 8 * piece),
                              layout.getTypeStoreSize(type) / piece);
}

/// Whether some path leads from one use, through a barrier, to another.
bool lastsAcrossBarrier(const Uses& uses, ArrayRef<Instruction*> barriers) {
  if (barriers.empty() || uses.escapes) return !barriers.empty();
  SetVector<BasicBlock*> after;
  SetVector<BasicBlock*> before;
  auto note = [&](Instruction* use) {
    after.insert(use->getParent());
    before.insert(use->getParent());
  };
  for_each(uses.accesses, note);
  for_each(make_filter_range(uses.pointers, IsaPred<PHINode>), note);
  for (size_t next = 0; next < after.size(); ++next) after.insert_range(successors(after[next]));
  for (size_t next = 0; next < before.size(); ++next) before.insert_range(predecessors(before[next]));
  return any_of(barriers, [&](Instruction* barrier) {
    return after.contains(barrier->getParent()) && before.contains(barrier->getParent());
  });
}

/// The size of the pieces in which work-items can take turns, such that no access straddles two; or zero.
uint64_t interleavingGrain(const Uses& uses) {
  auto isOwn = [&](Value* pointer) {
    return isa<Instruction>(pointer) && uses.pointers.contains(cast<Instruction>(pointer));
  };
  if (uses.escapes) return 0;
  for (Instruction* pointer : uses.pointers) {
    if (pointer->getType()->isVectorTy()) return 0;
    if (isa<PHINode, SelectInst>(pointer) &&
        !all_of(drop_begin(pointer->operand_values(), isa<SelectInst>(pointer)), isOwn))
      return 0;
  }
  uint64_t grain = 0;
  for (Instruction* access : uses.accesses) {
    if (isa<MemIntrinsic>(access)) continue;
    if (isa<ICmpInst>(access)) {
      if (!all_of(access->operand_values(), isOwn)) return 0;
      continue;
    }
    Type* element = getLoadStoreType(access)->getScalarType();
    uint64_t bits = access->getDataLayout().getTypeSizeInBits(element);
    if (element->isAggregateType() || bits < 8 || bits > 64 || !isPowerOf2_64(bits)) return 0;
    Type* pieces = piecesOf(*access, uses);
    if (componentCount(pieces) > mostPieces) return 0;
    grain = std::max<uint64_t>(grain, access->getDataLayout().getTypeStoreSize(pieces->getScalarType()));
  }
  for (Instruction* access : uses.accesses)
    if (isa<MemIntrinsic>(access) &&
        (isa<MemMoveInst>(access) || !isa<ConstantInt>(cast<MemIntrinsic>(access)->getLength())))
      return 0;
  return grain;
}

/// Replaces a `memset` or `memcpy` by loads and stores of at most `grain` bytes.
void expand(MemIntrinsic& bulk, uint64_t grain) {
  auto* copy = dyn_cast<MemCpyInst>(&bulk);
  uint64_t length = cast<ConstantInt>(bulk.getLength())->getZExtValue();
  Align piece = commonAlignment(std::min(Align(grain), bulk.getDestAlign().valueOrOne()), length);
  if (copy) piece = std::min(piece, copy->getSourceAlign().valueOrOne());
  IRBuilder<> builder(&bulk);
  IntegerType* type = builder.getIntNTy(8 * piece.value());
  auto move = [&](Value* index) {
    Value* value =
        copy ? builder.CreateAlignedLoad(type, builder.CreateInBoundsGEP(type, copy->getRawSource(), index),
                                         piece)
             : builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(bulk).getValue(), type),
                                 builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, bulk.getRawDest(), index), piece);
  };
  uint64_t count = length / piece.value();
  if (count <= longestUnrolledCopy) {
    for (uint64_t index = 0; index < count; ++index) move(builder.getInt64(index));
  } else {
    auto [inside, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), bulk.getIterator());
    builder.SetInsertPoint(inside);
    move(index);
  }
  bulk.eraseFromParent();
}

/// Byte `offset` of a work-item's array is at `start + offset / grain * pitch + offset % grain`.
class Interleaver {
public:
  Interleaver(AllocaInst& variable, const Uses& uses, uint64_t grain, Value* start, Value* pitch)
      : builder(variable.getContext()), uses(uses), grain(grain), start(start), pitch(pitch) {
    offsets[&variable] = builder.getInt64(0);
  }

  void rewrite() {
    for (Instruction* access : uses.accesses) {
      Value* offset = offsetOf(access->getOperand(isa<StoreInst>(access)));
      Value* other = isa<ICmpInst>(access) ? offsetOf(access->getOperand(1)) : nullptr;
      builder.SetInsertPoint(access);
      if (other)
        access->replaceAllUsesWith(
            builder.CreateICmp(cast<ICmpInst>(access)->getSignedPredicate(), offset, other));
      else
        rewriteAccess(*access, offset);
      access->eraseFromParent();
    }
    for (Instruction* pointer : drop_begin(uses.pointers)) {
      pointer->replaceAllUsesWith(PoisonValue::get(pointer->getType()));
      pointer->eraseFromParent();
    }
  }

private:
  Value* offsetOf(Value* pointer) {
    if (Value* known = offsets.lookup(pointer)) return known;
    auto* instruction = cast<Instruction>(pointer);
    if (auto* phi = dyn_cast<PHINode>(pointer)) {
      PHINode* offset =
          PHINode::Create(builder.getInt64Ty(), phi->getNumIncomingValues(), "", phi->getIterator());
      offsets[pointer] = offset;
      for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks()))
        offset->addIncoming(offsetOf(incoming), block);
      return offset;
    }
    Value* offset = offsetOf(instruction->getOperand(isa<SelectInst>(pointer)));
    Value* other = isa<SelectInst>(pointer) ? offsetOf(instruction->getOperand(2)) : nullptr;
    if (Value* known = offsets.lookup(pointer)) return known;
    builder.SetInsertPoint(instruction);
    if (other)
      offset = builder.CreateSelect(instruction->getOperand(0), offset, other);
    else if (isa<GetElementPtrInst>(pointer))
      offset = builder.CreateAdd(offset, emitGEPOffset(&builder, instruction->getDataLayout(), instruction));
    return offsets[pointer] = offset;
  }

  Value* reinterpret(Value* value, Type* type) {
    if (value->getType() == type) return value;
    auto bitsOf = [&](Type* form) {
      return form->isPtrOrPtrVectorTy() ? form->getWithNewType(builder.getInt64Ty()) : form;
    };
    Value* bits = builder.CreateBitOrPointerCast(value, bitsOf(value->getType()));
    return builder.CreateBitOrPointerCast(builder.CreateBitCast(bits, bitsOf(type)), type);
  }

  void rewriteAccess(Instruction& access, Value* first) {
    Type* type = piecesOf(access, uses);
    bool isVector = type->isVectorTy();
    Align size(access.getDataLayout().getTypeStoreSize(type->getScalarType()));
    Value* stored = isa<StoreInst>(access) ? reinterpret(access.getOperand(0), type) : nullptr;
    Value* loaded = PoisonValue::get(type);
    for (unsigned index = 0; index < componentCount(type); ++index) {
      Value* offset = builder.CreateAdd(first, builder.getInt64(index * size.value()));
      Value* row = builder.CreateAShr(offset, Log2_64(grain), "", size == grain);
      Value* address = builder.CreateInBoundsPtrAdd(start, builder.CreateNSWMul(row, pitch));
      if (size < grain) address = builder.CreateInBoundsPtrAdd(address, builder.CreateAnd(offset, grain - 1));
      if (stored) {
        builder.CreateAlignedStore(isVector ? builder.CreateExtractElement(stored, index) : stored, address,
                                   size);
      } else {
        Value* element = builder.CreateAlignedLoad(type->getScalarType(), address, size);
        loaded = isVector ? builder.CreateInsertElement(loaded, element, index) : element;
      }
    }
    if (!stored) access.replaceAllUsesWith(reinterpret(loaded, access.getType()));
  }

  IRBuilder<> builder;
  const Uses& uses;
  uint64_t grain;
  Value* start;
  Value* pitch;
  DenseMap<Value*, Value*> offsets;
};

void layOut(AllocaInst& variable, ArrayRef<Instruction*> barriers, ContextLayout& context,
            Decisions& decisions) {
  Function& function = *variable.getFunction();
  Uses uses = findUses(variable);
  bool isKept = lastsAcrossBarrier(uses, barriers);
  uint64_t grain = interleavingGrain(uses);
  uint64_t size = alignTo(*variable.getAllocationSize(function.getDataLayout()),
                          std::max(variable.getAlign(), Align(grain ? grain : 1)));
  if (grain && isKept && size / grain > mostContextElements) grain = 0;
  if (!uses.accesses.empty())
    decisions.record("private memory", uses.accesses.front()->getDebugLoc(),
                     Twine(size) + " bytes, " +
                         (grain ? "interleaved across work-items" : "one block for each work-item") +
                         (isKept ? ", kept across barriers" : ""));
  if (!grain && !uses.accesses.empty() && !variable.hasMetadata(internalVariableTag))
    decisions.add(Problem{placeOf(*uses.accesses.front()), Cause::PrivateBlock,
                          "each work-item has a block of its own, so vectors gather from it",
                          static_cast<double>(uses.accesses.size())});
  if (grain) {
    for (Instruction* access : uses.accesses)
      if (auto* bulk = dyn_cast<MemIntrinsic>(access)) expand(*bulk, grain);
    uses = findUses(variable);
  }

  IRBuilder<> builder(variable.getNextNode());
  uint64_t own = grain ? grain : size;
  Value* storage = nullptr;
  if (isKept) {
    uint64_t offset = context.allocate(own, variable.getAlign(), grain ? size / grain : 1);
    storage = builder.CreateInBoundsPtrAdd(paramOf(function, Param::Context), builder.getInt64(offset));
  } else {
    storage = new AllocaInst(ArrayType::get(builder.getInt8Ty(), size), 0, nullptr,
                             std::max(variable.getAlign(), Align(8)), variable.getName(),
                             function.getEntryBlock().begin());
  }
  Value* start = builder.CreateInBoundsPtrAdd(
      storage,
      builder.CreateNUWMul(paramOf(function, isKept ? Param::Item : Param::Lane), builder.getInt64(own)));
  if (grain) {
    Value* pitch = isKept
                       ? builder.getInt64(context.pitch(grain))
                       : builder.CreateNUWMul(paramOf(function, Param::LaneCount), builder.getInt64(grain));
    Interleaver(variable, uses, grain, start, pitch).rewrite();
  }
  variable.replaceAllUsesWith(start);
  variable.eraseFromParent();
}

} // namespace

void layOutPrivateMemory(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;

  SmallVector<Instruction*> barriers;
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : instructions(function)) {
    if (isBarrier(instruction)) barriers.push_back(&instruction);
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  }
  for (AllocaInst* variable : variables) layOut(*variable, barriers, kernel.context, lowering.decisions);
  if (!variables.empty()) lowering.optimiser.run(function, "combine,early-cse,adce");
}

} // namespace weft::compiler
