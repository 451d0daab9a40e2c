#include "compiler/passes/regions/private_layout.h"

#include "compiler/analysis/routines.h"
#include "compiler/common/internal_variable.h"
#include "compiler/passes/regions/interleave_private.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// In the context each element of an interleaved array is on a page of its own.
constexpr uint64_t mostContextElements = 256;
/// For a variable that is only copied as a whole.
constexpr Align copiedGrain = Align::Constant<4>();

/// A variable, or a parameter of a routine.
struct Root {
  Value* value;
  Function* function;
  /// The one whose report tells of it. Only that kernel's own function has barriers.
  size_t kernel;
  Uses uses;
  bool isKept = false;
};

/// Variables and the parameters that they are passed for must agree on their layout.
struct Family {
  Align alignment = widestGrain;
  uint64_t grain = 0;
  bool escapes = false;
  bool hasParameters = false;
  bool mayInterleave = true;
};

class Layout {
public:
  explicit Layout(Lowering& lowering) : lowering(lowering) {}

  void run() {
    findRoots();
    findFamilies();
    chooseGrains();
    for (auto [index, root] : enumerate(roots))
      if (isa<AllocaInst>(root.value)) explain(root, familyOf(index));
    for (auto [index, root] : enumerate(roots)) layOut(root, familyOf(index));
    for (Function* function : functions) {
      handOnParameters(*function);
      if (isRoutine(*function))
        for (Argument& parameter : function->args()) parameter.removeAttr(Attribute::NoAlias);
      if (changed.contains(function) && lowering.options.optimise)
        lowering.optimiser.run(*function, "combine,early-cse,adce");
    }
  }

private:
  Family& familyOf(size_t index) { return families[classes[index]]; }

  void findRoots() {
    for (auto [index, kernel] : enumerate(lowering.kernels)) {
      SmallVector<Function*> own = routinesOf(kernel.function);
      own.push_back(kernel.function);
      for (Function* function : own) {
        if (!functions.insert(function)) continue;
        auto add = [&](Value& value) {
          indices[&value] = roots.size();
          roots.push_back({&value, function, index, findUses(value)});
        };
        for (Argument& parameter : drop_begin(function->args(), indexOf(Param::FirstArgument)))
          if (isRoutine(*function) && parameter.getType()->isPointerTy()) add(parameter);
        for (Instruction& instruction : instructions(*function)) {
          if (isa<AllocaInst>(instruction)) add(instruction);
          if (isBarrier(instruction)) barriers[function].push_back(&instruction);
        }
      }
    }
  }

  void findFamilies() {
    classes.grow(roots.size());
    DenseSet<const Use*> known;
    for (auto [index, root] : enumerate(roots))
      for (Use* use : root.uses.passed) {
        known.insert(use);
        classes.join(index,
                     indices[calledRoutine(*cast<Instruction>(use->getUser()))->getArg(use->getOperandNo())]);
      }
    classes.compress();
    families.resize(classes.getNumClasses());
    for (auto [index, root] : enumerate(roots)) {
      Family& family = familyOf(index);
      family.escapes |= root.uses.escapes;
      for (Use* use : root.uses.passed)
        family.alignment = std::min(family.alignment, root.uses.alignmentOf(*use));
      auto* parameter = dyn_cast<Argument>(root.value);
      if (!parameter) continue;
      family.hasParameters = true;
      family.mayInterleave &= all_of(root.function->users(), [&](User* call) {
        return !functions.contains(cast<CallInst>(call)->getFunction()) ||
               known.contains(&call->getOperandUse(parameter->getArgNo()));
      });
    }
  }

  void chooseGrains() {
    bool hasVectors = any_of(lowering.kernels, [](const Kernel& kernel) { return kernel.fixedWidth() != 1; });
    for (auto [index, root] : enumerate(roots)) {
      Family& family = familyOf(index);
      root.uses.escapes = family.escapes;
      root.uses.mostAlignment = family.alignment;
      root.isKept = lastsAcrossBarrier(root.uses, barriers.lookup(root.function));
      std::optional<uint64_t> grain = hasVectors ? interleavingGrain(root.uses) : std::nullopt;
      family.grain = std::max(family.grain, grain.value_or(0));
      // A routine knows only the pitch of the stack.
      family.mayInterleave &=
          grain &&
          (!root.isKept || (!family.hasParameters && sizeOf(root, *grain) <= mostContextElements * *grain));
    }
    for (Family& family : families)
      family.grain = !family.mayInterleave ? 0
                     : family.grain        ? family.grain
                                           : std::min(family.alignment, copiedGrain).value();
  }

  static uint64_t sizeOf(const Root& root, uint64_t grain) {
    auto& variable = cast<AllocaInst>(*root.value);
    return alignTo(*variable.getAllocationSize(variable.getDataLayout()),
                   std::max(variable.getAlign(), Align(grain ? grain : 1)));
  }

  void explain(const Root& root, const Family& family) {
    const auto& accesses = root.uses.accesses;
    if (accesses.empty()) return;
    lowering.selectKernel(root.kernel);
    lowering.decisions.record(
        "private memory", accesses.front()->getDebugLoc(),
        Twine(sizeOf(root, family.grain)) + " bytes, " +
            (family.grain ? "interleaved across work-items" : "one block for each work-item") +
            (root.isKept ? ", kept across barriers" : ""));
    if (!family.grain && lowering.kernels[root.kernel].fixedWidth() != 1 &&
        !cast<AllocaInst>(root.value)->hasMetadata(internalVariableTag))
      lowering.decisions.add(Problem{placeOf(*accesses.front()), Cause::PrivateBlock,
                                     "each work-item has a block of its own, so vectors gather from it",
                                     static_cast<double>(accesses.size())});
  }

  /// The address of a work-item's first byte.
  Value* place(const Root& root, uint64_t grain, IRBuilder<>& builder) {
    auto& variable = cast<AllocaInst>(*root.value);
    Function& function = *root.function;
    uint64_t size = sizeOf(root, grain);
    uint64_t own = grain ? grain : size;
    Value* storage = nullptr;
    if (root.isKept) {
      uint64_t offset =
          lowering.kernels[root.kernel].context.allocate(own, variable.getAlign(), grain ? size / grain : 1);
      storage = builder.CreateInBoundsPtrAdd(paramOf(function, Param::Context), builder.getInt64(offset));
    } else {
      storage = new AllocaInst(ArrayType::get(builder.getInt8Ty(), size), 0, nullptr,
                               std::max(variable.getAlign(), Align(8)), variable.getName(),
                               function.getEntryBlock().begin());
    }
    return builder.CreateInBoundsPtrAdd(
        storage, builder.CreateNUWMul(paramOf(function, root.isKept ? Param::Item : Param::Lane),
                                      builder.getInt64(own)));
  }

  void layOut(const Root& root, const Family& family) {
    auto* variable = dyn_cast<AllocaInst>(root.value);
    uint64_t grain = family.grain;
    if (!variable && !grain) return;
    changed.insert(root.function);
    // An earlier root's copies may have become accesses to this one.
    if (grain) expandBulkAccesses(findUses(*root.value), grain);
    Uses uses = grain ? findUses(*root.value, Align(grain)) : Uses();
    IRBuilder<> builder(variable ? variable->getNextNode() : &root.function->front().front());
    Value* start = variable ? place(root, grain, builder) : root.value;
    if (grain)
      interleave(uses, grain, start,
                 root.isKept ? builder.getInt64(lowering.kernels[root.kernel].context.pitch(grain))
                             : builder.CreateNUWMul(paramOf(*root.function, Param::LaneCount),
                                                    builder.getInt64(grain)));
    if (!variable) return;
    variable->replaceAllUsesWith(start);
    variable->eraseFromParent();
  }

  Lowering& lowering;
  /// Callees come first.
  SetVector<Function*> functions;
  DenseSet<Function*> changed;
  DenseMap<Function*, SmallVector<Instruction*>> barriers;
  std::vector<Root> roots;
  DenseMap<const Value*, unsigned> indices;
  IntEqClasses classes;
  std::vector<Family> families;
};

} // namespace

Error layOutPrivateMemory(Lowering& lowering) {
  Layout(lowering).run();
  return Error::success();
}

} // namespace weft::compiler
