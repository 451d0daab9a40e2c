#include "compiler/backends/fpga/dependences.h"

#include "compiler/backends/fpga/unroll.h"
#include "compiler/report/report.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

/// An array in registers has a phi for each element, and one line in the report.
constexpr unsigned mostSearchesForAName = 64;

/// An operation through which the phi's next value depends on its present one.
const Instruction* findRecurrence(const PHINode& phi, const Loop& loop) {
  SmallVector<std::pair<const Value*, const Instruction*>> pending;
  for (const Value* incoming : phi.incoming_values()) pending.emplace_back(incoming, nullptr);
  std::array<DenseSet<const Value*>, 2> seen;
  while (!pending.empty()) {
    auto [value, operation] = pending.pop_back_val();
    if (value == &phi && operation) return operation;
    const auto* step = dyn_cast<Instruction>(value);
    if (!step || !loop.contains(step) || !seen[operation != nullptr].insert(step).second) continue;
    if (!operation && isa<BinaryOperator, UnaryOperator, CmpInst, CallInst, LoadInst>(step)) operation = step;
    for (const Value* operand : step->operand_values()) pending.emplace_back(operand, operation);
  }
  return nullptr;
}

void findDataDependences(const Loop& loop, Addresses& addresses, LoopDesign& result) {
  StringMap<unsigned> searches;
  for (const PHINode& phi : loop.getHeader()->phis()) {
    StringRef name = phi.getName().split('.').first;
    if (addresses.isCounter(phi) || searches[name]++ >= mostSearchesForAName) continue;
    const Instruction* operation = findRecurrence(phi, loop);
    if (!operation) continue;
    searches[name] = mostSearchesForAName;
    Dependence::Kind kind = operation->getType()->isFPOrFPVectorTy() || isa<FCmpInst>(operation)
                                ? Dependence::FloatArithmetic
                            : isa<LoadInst>(operation) ? Dependence::Load
                                                       : Dependence::IntegerArithmetic;
    result.dependences.push_back({kind, {name.str(), placeOf(*operation).line, true}});
  }
}

/// Implied loops keep arrays from becoming phis. One that is read before it is written may carry values.
void findCarriedArrays(const Loop& loop, const MemoryAccesses& accesses, LoopDesign& result) {
  DenseMap<const Value*, bool> isReadFirst;
  for (const Access& access : accesses.ofRegisters()) {
    if (!loop.contains(access.instruction)) continue;
    bool& isPending = isReadFirst.try_emplace(access.object, !access.isStore).first->second;
    if (access.isStore && std::exchange(isPending, false))
      result.dependences.push_back({Dependence::PrivateArray, access.name()});
  }
}

/// The bytes that an access may touch in iteration `i` of a loop: `fixed + step * i + [begin, end)`.
struct Footprint {
  std::map<Term, int64_t> fixed;
  int64_t step = 0;
  int64_t begin = 0;
  int64_t end = 0;
};

std::optional<Footprint> footprintOf(const Access& access, const Loop& loop, const LoopInfo& loops,
                                     ScalarEvolution& evolution) {
  Footprint footprint{{}, 0, access.begin(), access.end()};
  for (const auto& [term, coefficient] : access.address.terms) {
    if (none_of(term, [&](const Value* factor) { return Addresses::variesIn(factor, loop); })) {
      footprint.fixed[term] = coefficient;
      continue;
    }
    const auto* header = term.size() == 1 ? dyn_cast<BasicBlock>(term.front()) : nullptr;
    if (!header || !isInt<32>(coefficient)) return std::nullopt;
    if (header == loop.getHeader()) {
      footprint.step = coefficient;
      continue;
    }
    std::optional<uint64_t> trips = tripsOf(*loops.getLoopFor(header), evolution);
    if (!trips || !isUInt<24>(*trips)) return std::nullopt;
    (coefficient > 0 ? footprint.end : footprint.begin) += coefficient * (static_cast<int64_t>(*trips) - 1);
  }
  return footprint;
}

/// The fewest iterations after which `load` meets `store`, or zero if it never does.
int64_t distanceBetween(const Footprint& store, const Footprint& load) {
  // They meet after k iterations if low < step * k < high.
  int64_t low = store.begin - load.end;
  int64_t high = store.end - load.begin;
  if (store.step == 0) return low < 0 && high > 0;
  if (store.step < 0) std::tie(low, high) = std::pair(-high, -low);
  int64_t step = std::abs(store.step);
  int64_t distance = std::max<int64_t>(low / step + 1, 1);
  return distance * step < high ? distance : 0;
}

bool isPromisedAway(const LoopDesign& loop, StringRef buffer) {
  static const Regex array(R"(array *\( *([A-Za-z_0-9]+))");
  return any_of(loop.pragmas, [&](StringRef pragma) {
    SmallVector<StringRef> parts;
    return pragma.starts_with("ivdep") && (!array.match(pragma, &parts) || parts[1] == buffer);
  });
}

void findMemoryDependences(const Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution,
                           const MemoryAccesses& accesses, LoopDesign& description,
                           DenseSet<const Access*>& awaited) {
  std::array<std::vector<std::pair<const Access*, std::optional<Footprint>>>, 2> inside;
  for (const Access& access : accesses.all())
    if (loop.contains(access.instruction))
      inside[access.isStore].emplace_back(&access, footprintOf(access, loop, loops, evolution));
  std::optional<uint64_t> trips = tripsOf(loop, evolution);
  DenseSet<std::pair<const Value*, const Value*>> told;
  for (const auto& [store, written] : inside[1]) {
    bool isIgnored = isPromisedAway(description, store->buffer());
    for (const auto& [load, read] : inside[0]) {
      if (!accesses.mayShareBuffer(*store, *load)) continue;
      int64_t distance = 0;
      if (written && read && written->step == read->step && written->fixed == read->fixed) {
        distance = distanceBetween(*written, *read);
        if (!distance || (trips && static_cast<uint64_t>(distance) >= *trips)) continue;
      }
      if (!isIgnored) awaited.insert(store);
      if (!told.insert({store->object, load->object}).second) continue;
      // Ranges that meet prove nothing about what inner loops touch in them.
      bool isExact = store->loop == &loop && load->loop == &loop;
      description.dependences.push_back({Dependence::Memory, store->name(), load->name(),
                                         isExact ? distance : 0, store->isOnChip(), isIgnored});
    }
  }
}

} // namespace

DenseSet<const Access*> findDependences(const LoopInfo& loops, ScalarEvolution& evolution,
                                        Addresses& addresses, const MemoryAccesses& accesses,
                                        KernelDesign& design) {
  DenseSet<const Access*> awaited;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (isHidden(*loop) || isImplied(*loop)) continue;
    LoopDesign description = describeRemainingLoop(*loop, evolution);
    findDataDependences(*loop, addresses, description);
    findCarriedArrays(*loop, accesses, description);
    findMemoryDependences(*loop, loops, evolution, accesses, description, awaited);
    design.loops.push_back(std::move(description));
  }
  return awaited;
}

} // namespace weft::compiler::fpga
