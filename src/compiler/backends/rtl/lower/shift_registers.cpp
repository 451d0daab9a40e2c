#include "compiler/backends/rtl/lower/shift_registers.h"

#include "compiler/backends/rtl/lower/array_uses.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include <map>
#include <set>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// In elements. Anything shorter is cheaper in registers.
constexpr int64_t shortestStretch = 16;

/// The bytes that an access touches: in all iterations of its loop, if it moves in one.
struct Sweep {
  Instruction* access;
  Loop* loop = nullptr;
  int64_t first = 0;
  int64_t step = 0;
  int64_t begin = 0;
  int64_t end = 0;
};

class ShiftRegister {
public:
  ShiftRegister(AllocaInst& array, FunctionAnalysisManager& analyses)
      : array(array), layout(array.getDataLayout()),
        loops(analyses.getResult<LoopAnalysis>(*array.getFunction())),
        evolution(analyses.getResult<ScalarEvolutionAnalysis>(*array.getFunction())),
        dominators(analyses.getResult<DominatorTreeAnalysis>(*array.getFunction())) {}

  bool recognise() {
    auto accesses = accessesOf(array);
    if (!accesses) return false;
    MapVector<Loop*, SmallVector<Sweep, 2>> moving;
    for (auto [access, address] : *accesses) {
      std::optional<Sweep> sweep = sweepOf(*access, address);
      if (!sweep) return false;
      (sweep->loop ? moving[sweep->loop] : isa<MemSetInst>(access) ? fills : taps).push_back(*sweep);
    }
    if (!all_of(make_second_range(moving), [&](ArrayRef<Sweep> sweeps) { return classify(sweeps); }) ||
        shifts.empty())
      return false;
    const auto& [store, load] = shifts.front();
    type = getLoadStoreType(store.access);
    size = std::abs(store.step);
    hop = (load.first - store.first) / size;
    begin = store.begin / size;
    end = store.end / size;
    return store.begin % size == 0 && end - begin > shortestStretch * std::abs(hop) &&
           all_of(fills, [&](const Sweep& fill) {
             return fill.begin % size == 0 && fill.end % size == 0 &&
                    (isa<MemSetInst>(fill.access) || std::abs(fill.step) == size);
           });
  }

  void rewrite() {
    findKept();
    for (const Sweep& fill : fills) rewriteFill(fill);
    for (const auto& [store, load] : shifts) {
      IRBuilder<> builder = builderFor(store);
      // Every old value is read before any new one is written.
      SmallVector<std::pair<int64_t, Value*>> updates;
      for (int64_t position : kept)
        if (isShifted(position)) updates.emplace_back(position, shiftInto(builder, position));
      for (auto [position, value] : updates) builder.CreateStore(value, elementAt(builder, position));
      store.access->eraseFromParent();
      load.access->eraseFromParent();
    }
  }

private:
  /// What lies between a kept element and the next one that it takes its values from.
  struct Stretch {
    int64_t length;
    AllocaInst *buffer, *cursor, *isFull, *filling;
  };

  std::optional<Sweep> sweepOf(Instruction& access, Value* address) const {
    const SCEV* offset = evolution.removePointerBase(evolution.getSCEV(address));
    auto number = [](const SCEV* value) {
      const auto* known = dyn_cast<SCEVConstant>(value);
      return known ? std::optional(known->getAPInt().getSExtValue()) : std::nullopt;
    };
    auto* fill = dyn_cast<MemSetInst>(&access);
    std::optional<int64_t> bytes =
        fill ? number(evolution.getSCEV(fill->getLength()))
             : static_cast<int64_t>(layout.getTypeAllocSize(getLoadStoreType(&access)));
    if (!bytes || access.isVolatile()) return std::nullopt;
    if (std::optional<int64_t> first = number(offset))
      return Sweep{&access, nullptr, *first, 0, *first, *first + *bytes};
    const auto* walk = dyn_cast<SCEVAddRecExpr>(offset);
    Loop* loop = loops.getLoopFor(access.getParent());
    if (fill || !walk || walk->getLoop() != loop || !loop->getLoopPreheader() ||
        loop->getExitingBlock() != loop->getLoopLatch() ||
        !dominators.dominates(access.getParent(), loop->getLoopLatch()))
      return std::nullopt;
    std::optional<int64_t> first = number(walk->getStart());
    std::optional<int64_t> step = number(walk->getStepRecurrence(evolution));
    int64_t trips = evolution.getSmallConstantTripCount(loop);
    if (!first || !step || std::abs(*step) != *bytes || !trips) return std::nullopt;
    int64_t last = *first + *step * (trips - 1);
    return Sweep{&access, loop, *first, *step, std::min(*first, last), std::max(*first, last) + *bytes};
  }

  bool classify(ArrayRef<Sweep> sweeps) {
    const Sweep& store = isa<StoreInst>(sweeps.front().access) ? sweeps.front() : sweeps.back();
    const Sweep& load = isa<StoreInst>(sweeps.front().access) ? sweeps.back() : sweeps.front();
    if (!isa<StoreInst>(store.access) ||
        any_of(taps, [&](const Sweep& tap) { return store.loop->contains(tap.access); }))
      return false;
    Value* value = store.access->getOperand(0);
    if (sweeps.size() == 1 && store.loop->isLoopInvariant(value)) return fills.push_back(store), true;
    // Each element is read before it is overwritten.
    int64_t distance = load.first - store.first;
    if (sweeps.size() != 2 || value != load.access || !value->hasOneUse() || load.step != store.step ||
        distance % store.step != 0 || distance / store.step <= 0)
      return false;
    shifts.emplace_back(store, load);
    auto shapeOf = [](const std::pair<Sweep, Sweep>& shift) {
      return std::tuple(shift.first.begin, shift.first.end, shift.second.begin,
                        getLoadStoreType(shift.first.access));
    };
    return shapeOf(shifts.back()) == shapeOf(shifts.front());
  }

  bool isShifted(int64_t position) const { return position >= begin && position < end; }

  void findKept() {
    auto keep = [&](int64_t first, int64_t last) {
      for (int64_t position = std::max<int64_t>(first, 0); position < last; ++position) kept.insert(position);
    };
    for (const Sweep& tap : taps) keep(tap.begin / size, divideCeilSigned(tap.end, size));
    keep(hop > 0 ? end : begin + hop, hop > 0 ? end + hop : begin);
    // So a fill covers a stretch whole, or not at all.
    for (const Sweep& fill : fills) {
      keep(fill.begin / size, std::min(fill.begin / size + std::abs(hop), fill.end / size));
      keep(std::max(fill.end / size - std::abs(hop), fill.begin / size), fill.end / size);
    }
    for (int64_t position : to_vector(kept)) {
      int64_t length = 0;
      while (isShifted(position) && !kept.contains(position + (length + 1) * hop)) ++length;
      if (length >= shortestStretch) addStretch(position, length);
      for (int64_t count = 1; length < shortestStretch && count <= length; ++count)
        kept.insert(position + count * hop);
    }
  }

  void addStretch(int64_t position, int64_t length) {
    IRBuilder<> builder(&array);
    auto variable = [&](Type* held, StringRef suffix) {
      return builder.CreateAlloca(held, nullptr, array.getName() + suffix);
    };
    Stretch stretch{length, variable(ArrayType::get(type, length), ".delay"),
                    variable(builder.getIntNTy(Log2_64_Ceil(length)), ".cursor"),
                    variable(builder.getInt1Ty(), ".full"), variable(type, ".filling")};
    restart(builder, stretch, Constant::getNullValue(type));
    stretches.emplace(position, stretch);
  }

  static void restart(IRBuilder<>& builder, const Stretch& stretch, Value* filling) {
    builder.CreateStore(Constant::getNullValue(stretch.cursor->getAllocatedType()), stretch.cursor);
    builder.CreateStore(builder.getFalse(), stretch.isFull);
    builder.CreateStore(filling, stretch.filling);
  }

  static IRBuilder<> builderFor(const Sweep& sweep) {
    return IRBuilder<>(sweep.loop ? sweep.loop->getLoopPreheader()->getTerminator() : sweep.access);
  }

  Value* elementAt(IRBuilder<>& builder, int64_t position) const {
    return builder.CreateConstGEP1_64(type, &array, position);
  }

  void rewriteFill(const Sweep& fill) {
    IRBuilder<> builder = builderFor(fill);
    Value* value = fill.access->getOperand(fill.loop ? 0 : 1);
    if (!fill.loop) value = builder.CreateVectorSplat(size, value);
    // Memory turns it into the elements' type.
    AllocaInst* scratch = IRBuilder<>(&array).CreateAlloca(ArrayType::get(builder.getInt8Ty(), size));
    builder.CreateAlignedStore(value, scratch, Align());
    value = builder.CreateAlignedLoad(type, scratch, Align());
    auto covers = [&](int64_t position) {
      return position * size >= fill.begin && position * size < fill.end;
    };
    for (int64_t position : kept)
      if (covers(position)) builder.CreateStore(value, elementAt(builder, position));
    for (const auto& [position, stretch] : stretches)
      if (covers(position + hop)) restart(builder, stretch, value);
    fill.access->eraseFromParent();
  }

  Value* shiftInto(IRBuilder<>& builder, int64_t position) {
    auto found = stretches.find(position);
    if (found == stretches.end()) return builder.CreateLoad(type, elementAt(builder, position + hop));
    const Stretch& stretch = found->second;
    auto read = [&](AllocaInst* variable) {
      return builder.CreateLoad(variable->getAllocatedType(), variable);
    };
    Value* cursor = read(stretch.cursor);
    Value* isFull = read(stretch.isFull);
    Value* cell = builder.CreateGEP(type, stretch.buffer, builder.CreateZExt(cursor, builder.getInt64Ty()));
    Instruction* oldest = builder.CreateLoad(type, cell);
    Instruction* newest = builder.CreateStore(
        builder.CreateLoad(type, elementAt(builder, position + (stretch.length + 1) * hop)), cell);
    for (Instruction* access : {oldest, newest})
      access->setMetadata(delayTag, MDNode::get(array.getContext(),
                                                ConstantAsMetadata::get(builder.getInt32(stretch.length))));
    auto number = [&](int64_t value) { return ConstantInt::get(cursor->getType(), value); };
    Value* wraps = builder.CreateICmpEQ(cursor, number(stretch.length - 1));
    builder.CreateStore(builder.CreateSelect(wraps, number(0), builder.CreateAdd(cursor, number(1))),
                        stretch.cursor);
    builder.CreateStore(builder.CreateOr(isFull, wraps), stretch.isFull);
    return builder.CreateSelect(isFull, oldest, read(stretch.filling));
  }

  AllocaInst& array;
  const DataLayout& layout;
  LoopInfo& loops;
  ScalarEvolution& evolution;
  DominatorTree& dominators;
  SmallVector<Sweep, 2> taps, fills;
  /// The store and the load.
  SmallVector<std::pair<Sweep, Sweep>, 1> shifts;
  /// Each element from `begin` to `end` takes the value of that `hop` further on. One has `size` bytes.
  Type* type = nullptr;
  int64_t size = 0, hop = 0, begin = 0, end = 0;
  std::set<int64_t> kept;
  std::map<int64_t, Stretch> stretches;
};

} // namespace

void compressShiftRegisters(Function& kernel, Optimiser& optimiser) {
  for (AllocaInst* array : arraysOf(kernel))
    if (ShiftRegister candidate(*array, optimiser.analyses()); candidate.recognise()) candidate.rewrite();
  optimiser.forget(kernel);
  optimiser.run(kernel, "sroa<modify-cfg>,adce,loop(loop-deletion)");
}

} // namespace weft::compiler::rtl
