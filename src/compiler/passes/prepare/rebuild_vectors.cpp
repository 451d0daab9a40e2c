#include "compiler/passes/prepare/rebuild_vectors.h"

#include "compiler/analysis/item_function.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <map>
#include <set>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::compiler {
namespace {

constexpr unsigned shortestVector = 4;
constexpr unsigned longestVector = 16;
/// These bound the searches, which would otherwise be quadratic in long blocks.
constexpr unsigned mostBundles = 256;
constexpr unsigned farthestElementMove = 1024;

using Bundle = SmallVector<Value*, longestVector>;

bool isElement(const Type* type) {
  return type->isFloatingPointTy() || (type->isIntegerTy() && isPowerOf2_32(type->getIntegerBitWidth()));
}

class Rebuilder {
public:
  Rebuilder(Function& function, FunctionAnalysisManager& analyses)
      : function(function), evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)),
        aliases(analyses.getResult<AAManager>(function)), builder(function.getContext()) {}

  bool run() {
    for (BasicBlock& block : function) {
      for (Instruction& last : make_early_inc_range(block))
        if (isa<InsertElementInst>(last) && none_of(last.users(), IsaPred<InsertElementInst>))
          rebuildChain(last);
      rebuildStores(block);
    }
    return hasChanged;
  }

private:
  void rebuildChain(Instruction& last) {
    Bundle elements;
    for (unsigned index = 0; index < cast<FixedVectorType>(last.getType())->getNumElements(); ++index)
      elements.push_back(findScalarElement(&last, index));
    if (elements.size() < shortestVector || is_contained(elements, nullptr) || all_equal(elements) ||
        !isTree(elements))
      return;
    last.replaceAllUsesWith(build(elements, last));
  }

  void rebuildStores(BasicBlock& block) {
    MapVector<std::pair<const SCEV*, Type*>, SmallVector<StoreInst*>> families;
    for (Instruction& instruction : block)
      if (auto* store = dyn_cast<StoreInst>(&instruction); store && isElement(getLoadStoreType(store)))
        families[{evolution.getPointerBase(addressOf(store)), getLoadStoreType(store)}].push_back(store);
    for (auto& [family, stores] : families)
      for (ArrayRef<StoreInst*> rest = stores; !rest.empty();) {
        size_t length = 1;
        while (length < std::min<size_t>(rest.size(), longestVector) &&
               follows(rest[length], rest[length - 1]))
          ++length;
        length = bit_floor(length);
        if (length >= shortestVector) rebuildRun(Bundle(rest.take_front(length)));
        rest = rest.drop_front(length);
      }
  }

  void rebuildRun(const Bundle& stores) {
    Bundle stored = operands(stores, 0);
    if (!canMeet(stores) || !isTree(stored)) return;
    Instruction& last = lastOf(stores);
    Value* vector = build(stored, last);
    auto* first = cast<StoreInst>(stores.front());
    builder.SetInsertPoint(&last);
    builder.CreateAlignedStore(vector, addressOfVector(first, stores.size()), first->getAlign());
    for (Value* store : stores) cast<Instruction>(store)->eraseFromParent();
  }

  const SCEV* addressOf(Value* access) { return evolution.getSCEV(getLoadStorePointerOperand(access)); }

  bool follows(Value* access, Value* before) {
    return addressOf(access)->getType() == addressOf(before)->getType() &&
           evolution.getMinusSCEV(addressOf(access), addressOf(before)) ==
               evolution.getElementSize(cast<Instruction>(before));
  }

  static Instruction& lastOf(const Bundle& bundle) {
    return *cast<Instruction>(*max_element(bundle, [](Value* left, Value* right) {
      return cast<Instruction>(left)->comesBefore(cast<Instruction>(right));
    }));
  }

  static Bundle operands(const Bundle& bundle, unsigned index) {
    return map_to_vector<longestVector>(bundle,
                                        [&](Value* value) { return cast<User>(value)->getOperand(index); });
  }

  static Bundle incoming(const Bundle& phis, BasicBlock* block) {
    return map_to_vector<longestVector>(
        phis, [&](Value* phi) { return cast<PHINode>(phi)->getIncomingValueForBlock(block); });
  }

  /// Whether every access can wait for the last.
  bool canMeet(const Bundle& accesses) {
    Instruction& last = lastOf(accesses);
    return all_of(accesses, [&](Value* value) {
      auto* access = cast<Instruction>(value);
      if (access->isVolatile() || access->isAtomic() || getLoadStoreType(access)->isIntegerTy(1))
        return false;
      unsigned distance = 0;
      return none_of(make_range(access->getIterator(), last.getIterator()), [&](Instruction& other) {
        if (++distance > farthestElementMove || isBarrier(other)) return true;
        bool matters = isa<LoadInst>(access) ? other.mayWriteToMemory() : other.mayReadOrWriteMemory();
        return matters && !is_contained(accesses, &other) &&
               isModOrRefSet(aliases.getModRefInfo(&other, MemoryLocation::get(access)));
      });
    });
  }

  /// The vector that all the elements are taken from, if there is one.
  static Value* sourceOf(const Bundle& bundle) {
    bool areExtracts = all_of(bundle, [](Value* value) {
      return isa<ExtractElementInst>(value) && isa<ConstantInt>(cast<User>(value)->getOperand(1));
    });
    return areExtracts && all_equal(operands(bundle, 0)) ? cast<User>(bundle.front())->getOperand(0)
                                                         : nullptr;
  }

  static bool isLeaf(const Bundle& bundle) {
    return all_equal(bundle) || all_of(bundle, IsaPred<Constant>) || sourceOf(bundle);
  }

  static unsigned operandCount(Instruction& operation) {
    return isa<CallInst>(operation) ? cast<CallInst>(operation).arg_size() : operation.getNumOperands();
  }

  static bool hasVectorForm(Instruction& operation) {
    auto* call = dyn_cast<CallInst>(&operation);
    if (!call) return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst>(operation);
    return isTriviallyVectorizable(call->getIntrinsicID()) &&
           none_of(seq(call->arg_size()), [&](unsigned index) {
             return isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), index, nullptr);
           });
  }

  bool isTree(const Bundle& root) {
    std::set<Bundle> seen;
    return isTree(root, seen);
  }

  bool isTree(const Bundle& bundle, std::set<Bundle>& seen) {
    if (!isElement(bundle.front()->getType())) return false;
    if (isLeaf(bundle) || built.contains(bundle) || !seen.insert(bundle).second) return true;
    auto* first = dyn_cast<Instruction>(bundle.front());
    bool areAlike = first && all_of(bundle, [&](Value* value) {
                      auto* other = dyn_cast<Instruction>(value);
                      return other && other->getParent() == first->getParent() &&
                             other->isSameOperationAs(first, Instruction::CompareIgnoringAlignment) &&
                             calleeName(*other) == calleeName(*first);
                    });
    if (!areAlike || seen.size() > mostBundles) return false;
    if (isa<LoadInst>(first))
      return all_of(seq<size_t>(1, bundle.size()),
                    [&](size_t i) { return follows(bundle[i], bundle[i - 1]); }) &&
             canMeet(bundle);
    if (auto* phi = dyn_cast<PHINode>(first))
      return all_of(phi->blocks(), [&](BasicBlock* block) { return isTree(incoming(bundle, block), seen); });
    return hasVectorForm(*first) && all_of(seq(operandCount(*first)), [&](unsigned index) {
             return isTree(operands(bundle, index), seen);
           });
  }

  /// The address of the first element, in the form that indexing an array of vectors gives.
  Value* addressOfVector(Value* first, unsigned count) {
    auto* step = dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(first));
    Value* index = nullptr;
    if (!step || step->getNumIndices() != 1 || step->getSourceElementType() != getLoadStoreType(first) ||
        !isPowerOf2_32(count) || !step->getOperand(1)->getType()->isIntegerTy(64) ||
        !match(step->getOperand(1), m_Shl(m_Value(index), m_SpecificInt(Log2_32(count)))))
      return getLoadStorePointerOperand(first);
    return builder.CreateGEP(FixedVectorType::get(getLoadStoreType(first), count), step->getPointerOperand(),
                             index);
  }

  /// Loads come in the order of their uses, as in an expression.
  Value* reloaded(Value* vector) {
    auto* load = dyn_cast<LoadInst>(vector);
    if (!load || !load->isSimple() || load->getParent() != builder.GetInsertBlock() ||
        any_of(make_range(load->getIterator(), builder.GetInsertPoint()),
               std::mem_fn(&Instruction::mayWriteToMemory)))
      return vector;
    return builder.Insert(load->clone());
  }

  Value* buildLeaf(const Bundle& bundle) {
    if (all_equal(bundle)) return builder.CreateVectorSplat(bundle.size(), bundle.front());
    if (!sourceOf(bundle))
      return ConstantVector::get(map_to_vector(bundle, [](Value* value) { return cast<Constant>(value); }));
    unsigned count = cast<FixedVectorType>(sourceOf(bundle)->getType())->getNumElements();
    return builder.CreateShuffleVector(
        reloaded(sourceOf(bundle)), map_to_vector(operands(bundle, 1), [&](Value* index) {
          return static_cast<int>(cast<ConstantInt>(index)->getLimitedValue(count));
        }));
  }

  /// The vector is available at `user`. The scalars stay, for whatever else uses them.
  Value* build(const Bundle& bundle, Instruction& user) {
    hasChanged = true;
    builder.SetInsertPoint(&user);
    if (isLeaf(bundle)) return buildLeaf(bundle);
    if (auto known = built.find(bundle); known != built.end()) return known->second;
    auto* first = cast<Instruction>(bundle.front());
    auto* type = FixedVectorType::get(first->getType(), bundle.size());
    if (auto* phi = dyn_cast<PHINode>(first)) {
      PHINode* vector = PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
      built[bundle] = vector;
      for (BasicBlock* block : phi->blocks())
        vector->addIncoming(vector->getBasicBlockIndex(block) >= 0
                                ? vector->getIncomingValueForBlock(block)
                                : build(incoming(bundle, block), *block->getTerminator()),
                            block);
      return vector;
    }
    Instruction& last = lastOf(bundle);
    SmallVector<Value*, 3> inputs;
    for (unsigned index = 0; !isa<LoadInst>(first) && index < operandCount(*first); ++index)
      inputs.push_back(build(operands(bundle, index), last));
    if (auto known = built.find(bundle); known != built.end()) return known->second;
    builder.SetInsertPoint(&last);
    if (auto* load = dyn_cast<LoadInst>(first))
      return built[bundle] =
                 builder.CreateAlignedLoad(type, addressOfVector(load, bundle.size()), load->getAlign());
    Instruction* vector = nullptr;
    if (auto* call = dyn_cast<CallInst>(first)) {
      vector = builder.CreateIntrinsic(type, call->getIntrinsicID(), inputs,
                                       isa<FPMathOperator>(call) ? call : nullptr);
    } else {
      vector = builder.Insert(first->clone());
      vector->mutateType(type);
      vector->setMetadata(LLVMContext::MD_prof, nullptr);
      for (auto [index, input] : enumerate(inputs)) vector->setOperand(index, input);
    }
    for (Value* scalar : bundle) vector->andIRFlags(scalar);
    return built[bundle] = vector;
  }

  Function& function;
  ScalarEvolution& evolution;
  AAResults& aliases;
  IRBuilder<> builder;
  std::map<Bundle, Value*> built;
  bool hasChanged = false;
};

} // namespace

void rebuildVectors(Function& function, Lowering& lowering) {
  Optimiser& optimiser = lowering.optimiser;

  auto isSeed = [](const Instruction& instruction) { return isa<StoreInst, InsertElementInst>(instruction); };
  bool hasChanged = hasNItemsOrMore(make_filter_range(instructions(function), isSeed), shortestVector) &&
                    Rebuilder(function, optimiser.analyses()).run();
  if (!hasChanged) return;
  optimiser.run(function, "adce,early-cse,combine,adce");
  lowering.decisions.record("short vectors", {}, "made from code that handles their elements one by one");
}

} // namespace weft::compiler
