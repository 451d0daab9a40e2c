#include "compiler/passes/regions/interleave_private.h"

#include "compiler/common/components.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr uint64_t longestUnrolledCopy = 16;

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

class Interleaver {
public:
  Interleaver(const Uses& uses, uint64_t grain, Value* start, Value* pitch)
      : builder(start->getContext()), uses(uses), grain(grain), start(start), pitch(pitch) {
    offsets[uses.pointers.front()] = builder.getInt64(0);
  }

  void rewrite() {
    for (Use* operand : uses.passed) {
      Value* offset = offsetOf(*operand);
      builder.SetInsertPoint(cast<Instruction>(operand->getUser()));
      *operand = builder.CreateAddrSpaceCast(grainAt(offset, /*isExact=*/true, /*isInside=*/false),
                                             (*operand)->getType());
    }
    for (Instruction* access : uses.accesses) {
      if (isa<CallInst>(access)) continue;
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
    for (Value* pointer : drop_begin(uses.pointers)) {
      pointer->replaceAllUsesWith(PoisonValue::get(pointer->getType()));
      cast<Instruction>(pointer)->eraseFromParent();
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

  /// A pointer that is only passed on may lie beyond the variable, as one past its end does in all lanes but
  /// the first.
  Value* grainAt(Value* offset, bool isExact, bool isInside) {
    Value* row = builder.CreateAShr(offset, Log2_64(grain), "", isExact);
    return builder.CreatePtrAdd(start, builder.CreateNSWMul(row, pitch), "",
                                isInside ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none());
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
      Value* address = grainAt(offset, size == grain, /*isInside=*/!isa<Argument>(start));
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

} // namespace

void expandBulkAccesses(const Uses& uses, uint64_t grain) {
  for (Instruction* access : uses.accesses)
    if (auto* bulk = dyn_cast<MemIntrinsic>(access)) expand(*bulk, grain);
}

void interleave(const Uses& uses, uint64_t grain, Value* start, Value* pitch) {
  Interleaver(uses, grain, start, pitch).rewrite();
}

} // namespace weft::compiler
