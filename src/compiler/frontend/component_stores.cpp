#include "compiler/frontend/component_stores.h"

#include "compiler/common/address_space.h"
#include "compiler/common/components.h"
#include "compiler/common/loose_types.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// In instructions, from the load to the store. An optimiser may have put an insertion for each of sixteen
/// components between them, with the arithmetic for each.
constexpr unsigned farthestLoad = 64;

/// The latest load from the store's address, if nothing was written since.
LoadInst* findLoad(StoreInst& store) {
  Instruction* earlier = store.getPrevNode();
  for (unsigned distance = 0; earlier && distance < farthestLoad; ++distance) {
    auto* load = dyn_cast<LoadInst>(earlier);
    if (load && load->getPointerOperand() == store.getPointerOperand()) return load;
    if (earlier->mayWriteToMemory()) break;
    earlier = earlier->getPrevNode();
  }
  return nullptr;
}

enum class Source : uint8_t { Loaded, Assigned, Padding };

Source sourceOf(const Value* vector, unsigned component, const LoadInst& load) {
  unsigned index = component;
  for (unsigned distance = 0; distance < farthestLoad; ++distance) {
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(vector)) {
      int pick = shuffle->getMaskValue(index);
      if (pick == PoisonMaskElem) return Source::Padding;
      unsigned count = componentCount(shuffle->getOperand(0)->getType());
      vector = shuffle->getOperand(pick / count);
      index = pick % count;
      continue;
    }
    const auto* insert = dyn_cast<InsertElementInst>(vector);
    const auto* place = insert ? dyn_cast<ConstantInt>(insert->getOperand(2)) : nullptr;
    if (!place || place->equalsInt(index)) break;
    vector = insert->getOperand(0);
  }
  if (isa<UndefValue>(vector)) return Source::Padding;
  return vector == &load && index == component ? Source::Loaded : Source::Assigned;
}

class Narrower {
public:
  Narrower(StoreInst& store, const LoadInst& load)
      : store(store), load(load), builder(&store), element(getLoadStoreType(&store)->getScalarType()),
        elementBytes(store.getDataLayout().getTypeStoreSize(element)) {}

  /// Returns whether other stores have taken the place of this one.
  bool run() { return storeSubscripted() || storeNamed(); }

private:
  /// For `v[i] = x`.
  bool storeSubscripted() {
    Value* stored = store.getValueOperand();
    // Three components are padded to four.
    if (auto* padding = dyn_cast<ShuffleVectorInst>(stored); padding && padding->isIdentityWithPadding())
      stored = padding->getOperand(0);
    auto* insert = dyn_cast<InsertElementInst>(stored);
    if (!insert || isa<Constant>(insert->getOperand(2)) ||
        any_of(seq(componentCount(insert->getType())), [&](unsigned index) {
          return sourceOf(insert->getOperand(0), index, load) != Source::Loaded;
        }))
      return false;
    Value* index = builder.CreateZExtOrTrunc(insert->getOperand(2), builder.getInt64Ty());
    builder.CreateAlignedStore(insert->getOperand(1),
                               builder.CreateInBoundsGEP(element, store.getPointerOperand(), index),
                               commonAlignment(store.getAlign(), elementBytes), store.isVolatile());
    return true;
  }

  /// For `v.y = x` and `v.odd = w`.
  bool storeNamed() {
    Value* stored = store.getValueOperand();
    auto sources = to_vector(map_range(seq(componentCount(stored->getType())),
                                       [&](unsigned index) { return sourceOf(stored, index, load); }));
    if (!is_contained(sources, Source::Loaded) || !is_contained(sources, Source::Assigned)) return false;
    for (unsigned first = 0; first < sources.size();) {
      auto isAssigned = [](Source source) { return source == Source::Assigned; };
      unsigned count = bit_floor(ArrayRef(sources).drop_front(first).take_while(isAssigned).size());
      if (count) storeRun(first, count);
      first += std::max(count, 1U);
    }
    return true;
  }

  void storeRun(unsigned first, unsigned count) {
    Value* stored = store.getValueOperand();
    // A read of the whole vector would stay, and checking mode would blame it.
    if (auto* merge = dyn_cast<ShuffleVectorInst>(stored); merge && merge->getOperand(0) == &load)
      stored = builder.CreateShuffleVector(PoisonValue::get(load.getType()), merge->getOperand(1),
                                           merge->getShuffleMask());
    Value* part = count == 1 ? findScalarElement(stored, first)
                             : builder.CreateShuffleVector(stored, createSequentialMask(first, count, 0));
    if (!part) part = builder.CreateExtractElement(stored, builder.getInt32(first));
    builder.CreateAlignedStore(part,
                               builder.CreateConstInBoundsGEP1_64(element, store.getPointerOperand(), first),
                               commonAlignment(store.getAlign(), first * elementBytes), store.isVolatile());
    if (first % count != 0) store.getModule()->setModuleFlag(Module::Max, looseTypesFlag, 1);
  }

  StoreInst& store;
  const LoadInst& load;
  IRBuilder<> builder;
  Type* element;
  uint64_t elementBytes;
};

bool mayBeShared(const StoreInst& store) {
  Type* type = store.getValueOperand()->getType();
  return type->isVectorTy() && type->getScalarSizeInBits() >= 8 &&
         getUnderlyingObject(store.getPointerOperand())->getType()->getPointerAddressSpace() != PrivateSpace;
}

} // namespace

void narrowComponentStores(Module& module) {
  SmallVector<WeakTrackingVH> unused;
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* store = dyn_cast<StoreInst>(&instruction);
      LoadInst* load = store && mayBeShared(*store) ? findLoad(*store) : nullptr;
      if (!load || !Narrower(*store, *load).run()) continue;
      // The source never asked for this read.
      if (load->hasOneUse()) load->setVolatile(false);
      unused.emplace_back(store->getValueOperand());
      store->eraseFromParent();
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

} // namespace weft::compiler
