#include "compiler/backends/fpga/dependences.h"

#include "compiler/backends/fpga/footprints.h"
#include "compiler/backends/fpga/held_values.h"
#include "compiler/backends/fpga/unroll.h"
#include "compiler/report/report.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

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
    if (!operation && isa<BinaryOperator, UnaryOperator, CmpInst, CallInst, LoadInst>(step) && !isHeld(*step))
      operation = step;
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
    bool isIgnored = promisedDistance(description.pragmas, store->buffer()) > 1;
    for (const auto& [load, read] : inside[0]) {
      if (!accesses.mayShareBuffer(*store, *load)) continue;
      int64_t distance = 0;
      if (written && read && written->movesWith(*read)) {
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
