#include "compiler/backends/fpga/memory_accesses.h"

#include "compiler/analysis/explain_access.h"
#include "compiler/analysis/item_function.h"
#include "compiler/backends/fpga/unroll.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/primitives.h"
#include "compiler/common/source_names.h"
#include "compiler/report/report.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

constexpr StringLiteral requestTag = "weft.unit";

const Value* objectOf(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects.size() == 1 ? objects.front() : getUnderlyingObject(pointer, 0);
}

void orderBlocks(ArrayRef<const BasicBlock*> all, const Loop* loop, const LoopInfo& loops,
                 std::vector<const BasicBlock*>& order) {
  for (auto [index, block] : enumerate(all)) {
    const Loop* own = loops.getLoopFor(block);
    if (own == loop)
      order.push_back(block);
    else if (own && own->getHeader() == block && own->getParentLoop() == loop)
      orderBlocks(all.drop_front(index), own, loops, order);
  }
}

const Loop* hardwareLoopOf(const BasicBlock* block, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(block);
  while (loop && isImplied(*loop)) loop = loop->getParentLoop();
  return loop;
}

bool isDistinctFrom(const Value* object, const Value* other) {
  const auto* argument = dyn_cast<Argument>(object);
  return argument && isa<Argument, GlobalVariable, AllocaInst>(other) &&
         argument->getParent()->getAttributes().hasParamAttr(argument->getArgNo(), distinctAttribute);
}

bool areOfOtherWorkItems(const Access& first, const Access& second) {
  const MDNode* left = first.instruction->getMetadata(laneTag);
  const MDNode* right = left ? second.instruction->getMetadata(laneTag) : nullptr;
  return right && !first.spansLanes && !second.spansLanes && left != right &&
         left->getOperand(0) == right->getOperand(0);
}

bool hasRunTimeIndex(const Access& access, const LoopInfo& loops) {
  return access.address.has([&](const Value* factor) {
    const auto* header = dyn_cast<BasicBlock>(factor);
    const auto* instruction = dyn_cast<Instruction>(factor);
    const Loop* loop = loops.getLoopFor(instruction ? instruction->getParent() : header);
    return factor != access.object && !(loop && isImplied(*loop));
  });
}

} // namespace

bool Access::isOnChip() const { return space == LocalSpace || space == PrivateSpace; }

std::string Access::buffer() const {
  return isa<AllocaInst>(object) ? sourceNameOf(*object) : bufferOf(object);
}

void attachUnitRequests(Function& function) {
  for (Instruction& call : make_early_inc_range(instructions(function))) {
    if (calleeName(call) != primitive::unitRequest) continue;
    StringRef kind;
    getConstantStringInfo(call.getOperand(1)->stripPointerCasts(), kind);
    auto isPointer = [&](const Value* operand) {
      return operand->stripPointerCasts() == call.getOperand(0)->stripPointerCasts();
    };
    for (Instruction* next = call.getNextNode(); next; next = next->getNextNode()) {
      if (!isa<LoadInst, StoreInst, MemIntrinsic>(next) || none_of(next->operand_values(), isPointer))
        continue;
      next->setMetadata(requestTag, MDNode::get(call.getContext(), MDString::get(call.getContext(), kind)));
      break;
    }
    call.eraseFromParent();
  }
}

std::vector<const BasicBlock*> blocksInOrder(const Function& kernel, const LoopInfo& loops) {
  std::vector<const BasicBlock*> order;
  orderBlocks(to_vector(ReversePostOrderTraversal<const Function*>(&kernel)), nullptr, loops, order);
  return order;
}

MemoryAccesses::MemoryAccesses(const Function& kernel, const LoopInfo& loops, Addresses& addresses,
                               AAResults& aliases)
    : aliases(aliases) {
  DenseMap<const BasicBlock*, unsigned> stageAtEnd;
  unsigned stages = 0;
  for (const BasicBlock* block : blocksInOrder(kernel, loops)) {
    Access access;
    access.loop = hardwareLoopOf(block, loops);
    access.isImplied = access.loop != loops.getLoopFor(block);
    for (const BasicBlock* earlier : predecessors(block))
      access.stage =
          std::max(access.stage,
                   hardwareLoopOf(earlier, loops) == access.loop ? stageAtEnd.lookup(earlier) : ++stages);
    for (const Instruction& instruction : *block) {
      if (isBarrier(instruction) || isa<FenceInst>(instruction)) access.stage = ++stages;
      collect(instruction, access, addresses);
    }
    stageAtEnd[block] = access.stage;
  }
}

void MemoryAccesses::dropRegisters(const LoopInfo& loops) {
  DenseSet<const Value*> indexed;
  for (const Access& access : accesses)
    if (hasRunTimeIndex(access, loops)) indexed.insert(access.object);
  copy_if(accesses, std::back_inserter(registers),
          [&](const Access& access) { return access.isImplied && !indexed.contains(access.object); });
  erase_if(accesses, [&](const Access& access) {
    const auto* variable = dyn_cast<GlobalVariable>(access.object);
    return (variable && variable->isConstant()) ||
           (access.space == PrivateSpace &&
            !(isa<AllocaInst>(access.object) && indexed.contains(access.object)));
  });
}

void MemoryAccesses::collect(const Instruction& instruction, Access access, Addresses& addresses) {
  if (!instruction.mayReadOrWriteMemory()) return;
  access.instruction = &instruction;
  access.isVolatile = instruction.isVolatile();
  access.isAtomic = instruction.isAtomic();
  auto add = [&](const Value* pointer, bool isStore) {
    access.isStore = isStore;
    access.object = objectOf(pointer);
    access.space = access.object->getType()->getPointerAddressSpace();
    access.address = addresses.of(pointer);
    access.base = bases.try_emplace(access.address.terms, bases.size()).first->second;
    if (const MDNode* request = instruction.getMetadata(requestTag))
      access.request = cast<MDString>(request->getOperand(0))->getString();
    accesses.push_back(access);
  };
  if (const auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
    // A copy of unknown length is a loop over bytes.
    const auto* length = dyn_cast<ConstantInt>(block->getLength());
    access.bytes = length ? length->getSExtValue() : 1;
    if (access.bytes <= 0) return;
    if (const auto* copy = dyn_cast<MemTransferInst>(block)) add(copy->getRawSource(), false);
    add(block->getRawDest(), true);
  } else if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    MemoryLocation location = MemoryLocation::get(&instruction);
    access.bytes = static_cast<int64_t>(location.Size.getValue().getFixedValue());
    if (isa<LoadInst, StoreInst>(instruction)) {
      if (auto* vector = dyn_cast<FixedVectorType>(getLoadStoreType(&instruction))) {
        access.elements = vector->getNumElements();
        // A vector of three owns its padding.
        access.bytes = static_cast<int64_t>(instruction.getDataLayout().getTypeAllocSize(vector));
      }
    }
    if (access.bytes > 0) add(location.Ptr, !isa<LoadInst>(instruction));
  }
}

bool MemoryAccesses::mayShareBuffer(const Access& first, const Access& second) const {
  if (first.object == second.object) return true;
  if (isDistinctFrom(first.object, second.object) || isDistinctFrom(second.object, first.object))
    return false;
  auto [entry, isNew] = sharing.try_emplace({first.object, second.object});
  if (isNew) entry->second = !aliases.isNoAlias(first.object, second.object);
  return entry->second;
}

bool MemoryAccesses::mayOverlap(const Access& first, const Access& second) const {
  if (areOfOtherWorkItems(first, second)) return false;
  if (first.base == second.base) return first.begin() < second.end() && second.begin() < first.end();
  if (first.object == second.object) return true;
  // The parameters of an inlined function may be `restrict` where the kernel's are not.
  auto locate = [](const Access& access) {
    return MemoryLocation::getBeforeOrAfter(access.object, access.instruction->getAAMetadata());
  };
  return mayShareBuffer(first, second) && !aliases.isNoAlias(locate(first), locate(second));
}

AccessName Access::name() const { return {buffer(), placeOf(*instruction).line, isStore}; }

} // namespace weft::compiler::fpga
