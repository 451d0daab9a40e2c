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

/// An access of `size` bytes, which moves by `step` in each iteration of its loop, or has none.
struct Sweep {
  Instruction* access;
  Loop* loop;
  int64_t first, step, size;
  /// Of all iterations together.
  int64_t begin, end;

  int64_t stride() const { return std::abs(step); }
  bool isFill() const {
    return isa<MemSetInst>(access) ||
           (loop && isa<StoreInst>(access) && loop->isLoopInvariant(access->getOperand(0)));
  }
  /// Where its whole effect can take place.
  Instruction* place() const { return loop ? loop->getLoopPreheader()->getTerminator() : access; }
};

std::optional<Sweep> sweepOf(Instruction& access, Value* address, FunctionAnalysisManager& analyses) {
  Function& kernel = *access.getFunction();
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(kernel);
  const SCEV* offset = evolution.removePointerBase(evolution.getSCEV(address));
  auto number = [](const SCEV* value) {
    const auto* known = dyn_cast<SCEVConstant>(value);
    return known ? std::optional(known->getAPInt().getSExtValue()) : std::nullopt;
  };
  auto* fill = dyn_cast<MemSetInst>(&access);
  std::optional<int64_t> size =
      fill ? number(evolution.getSCEV(fill->getLength()))
           : static_cast<int64_t>(kernel.getDataLayout().getTypeAllocSize(getLoadStoreType(&access)));
  if (!size || access.isVolatile()) return std::nullopt;
  if (std::optional<int64_t> first = number(offset))
    return Sweep{&access, nullptr, *first, 0, *size, *first, *first + *size};
  const auto* walk = dyn_cast<SCEVAddRecExpr>(offset);
  Loop* loop = analyses.getResult<LoopAnalysis>(kernel).getLoopFor(access.getParent());
  if (fill || !walk || walk->getLoop() != loop || !loop->getLoopPreheader() ||
      loop->getExitingBlock() != loop->getLoopLatch() ||
      !analyses.getResult<DominatorTreeAnalysis>(kernel).dominates(access.getParent(), loop->getLoopLatch()))
    return std::nullopt;
  std::optional<int64_t> first = number(walk->getStart());
  std::optional<int64_t> step = number(walk->getStepRecurrence(evolution));
  int64_t trips = evolution.getSmallConstantTripCount(loop);
  if (!first || !step || std::abs(*step) < *size || !trips) return std::nullopt;
  int64_t last = *first + *step * (trips - 1);
  return Sweep{&access, loop, *first, *step, *size, std::min(*first, last), std::max(*first, last) + *size};
}

/// A loop in which each element takes the value of one that it has yet to reach.
struct Shift {
  const Sweep *store, *load;

  auto shape() const {
    return std::tuple(store->first, store->step, store->end, load->first, getLoadStoreType(store->access));
  }
};

/// The elements that some shifts of one shape move. An array may hold many such registers, in rows or
/// columns.
class ShiftRegister {
public:
  ShiftRegister(AllocaInst& array, ArrayRef<Shift> shifts)
      : array(array), shifts(shifts), store(*shifts.front().store), type(getLoadStoreType(store.access)),
        stride(store.stride()), hop((shifts.front().load->first - store.first) / stride),
        count((store.end - store.size - store.begin) / stride + 1) {}

  /// False if it is short, or something else moves over it.
  bool findTaps(ArrayRef<Sweep> sweeps) {
    if (count <= shortestStretch * std::abs(hop)) return false;
    keep(hop > 0 ? count : hop, hop > 0 ? count + hop : 0);
    for (const Sweep& sweep : sweeps) {
      auto [first, last] = positionsOf(sweep);
      if (first >= last ||
          any_of(shifts, [&](const Shift& shift) { return shift.store == &sweep || shift.load == &sweep; }))
        continue;
      if (any_of(shifts, [&](const Shift& shift) { return shift.store->loop->contains(sweep.access); }))
        return false;
      if (!sweep.isFill() && sweep.loop) return false;
      if (!sweep.isFill()) {
        keep(first, last);
        continue;
      }
      if (sweep.loop && (sweep.size != store.size || (sweep.begin - store.begin) % sweep.stride() != 0 ||
                         stride % sweep.stride() != 0))
        return false;
      // So a fill covers a stretch whole, or not at all.
      keep(first, std::min(first + std::abs(hop), last));
      keep(std::max(last - std::abs(hop), first), last);
      fills.push_back(&sweep);
    }
    return true;
  }

  void rewrite() {
    findStretches();
    for (const Sweep* fill : fills) restartFor(*fill);
    for (const Shift& shift : shifts) {
      IRBuilder<> builder(shift.store->place());
      // Every old value is read before any new one is written.
      SmallVector<std::pair<int64_t, Value*>> updates;
      for (int64_t position : kept)
        if (isShifted(position)) updates.emplace_back(position, shiftInto(builder, position));
      for (auto [position, value] : updates)
        builder.CreateAlignedStore(value, elementAt(builder, position), Align());
    }
  }

private:
  /// What lies between a kept element and the next one that it takes its values from.
  struct Stretch {
    int64_t length;
    AllocaInst *buffer, *cursor, *isFull, *filling;
  };

  bool isShifted(int64_t position) const { return position >= 0 && position < count; }

  /// The first element that the sweep may touch, and the one after the last.
  std::pair<int64_t, int64_t> positionsOf(const Sweep& sweep) const {
    int64_t column = mod(sweep.begin - store.begin, stride);
    if (sweep.stride() == stride && column >= store.size && column + sweep.size <= stride) return {};
    return {std::max(divideFloorSigned(sweep.begin - store.size - store.begin, stride) + 1,
                     std::min<int64_t>(hop, 0)),
            std::min(divideCeilSigned(sweep.end - store.begin, stride), count + std::max<int64_t>(hop, 0))};
  }

  void keep(int64_t first, int64_t last) {
    for (int64_t position : seq(first, last)) kept.insert(position);
  }

  void findStretches() {
    for (int64_t position : to_vector(kept)) {
      int64_t length = 0;
      while (isShifted(position) && !kept.contains(position + (length + 1) * hop)) ++length;
      if (length >= shortestStretch) addStretch(position, length);
      for (int64_t step = 1; length < shortestStretch && step <= length; ++step)
        kept.insert(position + step * hop);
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

  Value* elementAt(IRBuilder<>& builder, int64_t position) const {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), &array, store.begin + position * stride);
  }

  void restartFor(const Sweep& fill) {
    IRBuilder<> builder(fill.place());
    Value* value = fill.loop ? fill.access->getOperand(0)
                             : builder.CreateVectorSplat(store.size, fill.access->getOperand(1));
    // Memory turns it into the elements' type.
    AllocaInst* scratch = IRBuilder<>(&array).CreateAlloca(ArrayType::get(builder.getInt8Ty(), store.size));
    builder.CreateAlignedStore(value, scratch, Align());
    value = builder.CreateAlignedLoad(type, scratch, Align());
    auto [first, last] = positionsOf(fill);
    for (const auto& [position, stretch] : stretches)
      if (position + hop >= first && position + hop < last) restart(builder, stretch, value);
  }

  Value* shiftInto(IRBuilder<>& builder, int64_t position) {
    auto found = stretches.find(position);
    if (found == stretches.end())
      return builder.CreateAlignedLoad(type, elementAt(builder, position + hop), Align());
    const Stretch& stretch = found->second;
    auto read = [&](AllocaInst* variable) {
      return builder.CreateLoad(variable->getAllocatedType(), variable);
    };
    Value* cursor = read(stretch.cursor);
    Value* isFull = read(stretch.isFull);
    Value* cell = builder.CreateGEP(type, stretch.buffer, builder.CreateZExt(cursor, builder.getInt64Ty()));
    Instruction* oldest = builder.CreateLoad(type, cell);
    Instruction* newest = builder.CreateStore(
        builder.CreateAlignedLoad(type, elementAt(builder, position + (stretch.length + 1) * hop), Align()),
        cell);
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
  ArrayRef<Shift> shifts;
  const Sweep& store;
  Type* type;
  /// Each of the first `count` elements takes the value of that `hop` further on.
  int64_t stride, hop, count;
  SmallVector<const Sweep*> fills;
  std::set<int64_t> kept;
  std::map<int64_t, Stretch> stretches;
};

std::vector<std::vector<Shift>> findShifts(ArrayRef<Sweep> sweeps) {
  DenseMap<const Value*, const Sweep*> loads;
  for (const Sweep& sweep : sweeps) loads[sweep.access] = &sweep;
  MapVector<decltype(Shift().shape()), std::vector<Shift>> shapes;
  for (const Sweep& store : sweeps) {
    const Sweep* load =
        store.loop && isa<StoreInst>(store.access) ? loads.lookup(store.access->getOperand(0)) : nullptr;
    if (!load || load->loop != store.loop || load->step != store.step || !load->access->hasOneUse()) continue;
    if (int64_t distance = load->first - store.first; distance % store.step == 0 && distance / store.step > 0)
      shapes[Shift{&store, load}.shape()].push_back({&store, load});
  }
  return {make_second_range(shapes).begin(), make_second_range(shapes).end()};
}

void compress(AllocaInst& array, FunctionAnalysisManager& analyses) {
  std::vector<Sweep> sweeps;
  for (auto [access, address] : accessesOf(array).value_or(SmallVector<std::pair<Instruction*, Value*>>())) {
    std::optional<Sweep> sweep = sweepOf(*access, address, analyses);
    if (!sweep) return;
    sweeps.push_back(*sweep);
  }
  SmallVector<Instruction*> replaced;
  for (ArrayRef<Shift> shifts : findShifts(sweeps)) {
    ShiftRegister line(array, shifts);
    if (!line.findTaps(sweeps)) continue;
    line.rewrite();
    for (const Shift& shift : shifts) replaced.append({shift.store->access, shift.load->access});
  }
  if (replaced.empty()) return;
  // A loop that fills the array would keep its taps in memory.
  for (const Sweep& fill : sweeps) {
    if (!fill.loop || !fill.isFill() || any_of(sweeps, [&](const Sweep& other) {
          return &other != &fill && fill.loop->contains(other.access);
        }))
      continue;
    IRBuilder<> builder(fill.place());
    for (int64_t offset = fill.begin; offset < fill.end; offset += fill.stride())
      builder.CreateAlignedStore(fill.access->getOperand(0),
                                 builder.CreateConstGEP1_64(builder.getInt8Ty(), &array, offset), Align());
    replaced.push_back(fill.access);
  }
  for (Instruction* access : replaced) access->eraseFromParent();
}

} // namespace

void compressShiftRegisters(Function& kernel, Optimiser& optimiser) {
  for (AllocaInst* array : arraysOf(kernel)) compress(*array, optimiser.analyses());
  optimiser.forget(kernel);
  optimiser.run(kernel, "adce,loop(loop-deletion),sroa<modify-cfg>");
}

} // namespace weft::compiler::rtl
