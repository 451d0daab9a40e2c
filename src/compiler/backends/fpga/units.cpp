#include "compiler/backends/fpga/units.h"

#include "compiler/common/address_space.h"
#include "compiler/report/report.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

/// The width of the memory interface on Intel's boards.
constexpr int64_t wordBytes = 64;

/// An access as one SIMD work-item makes it.
struct Member {
  const Access* access;
  int64_t begin;
};

struct Unit {
  /// The first load or the last store.
  const Access* access;
  /// Not zero if the addresses of SIMD work-items do not differ by constants.
  unsigned lane;
  int64_t begin;
  int64_t end;
  unsigned members = 0;
  unsigned elements = 0;
  bool isVolatile = false;
  bool isAwaited = false;
  /// An access that may overlap a member, and so keeps it from moving further.
  const Access* obstacle = nullptr;

  int64_t bytes() const { return end - begin; }
};

class Coalescer {
public:
  Coalescer(const MemoryAccesses& accesses, const Addresses& addresses,
            const DenseSet<const Access*>& awaited, bool hasStrictVolatile, KernelDesign& design)
      : accesses(accesses), addresses(addresses), awaited(awaited), hasStrictVolatile(hasStrictVolatile),
        design(design), lanes(design.simdWorkItems) {}

  void merge() {
    // Accesses that could merge: by stage, direction, base, requested kind and lane.
    using Key = std::tuple<unsigned, unsigned, unsigned, StringRef, unsigned>;
    MapVector<Key, std::vector<Member>> families;
    for (const Access& access : accesses.all()) {
      if (const Access* obstacle = findObstacle(access)) obstacles[&access] = obstacle;
      Stride stride = addresses.acrossWorkItems(access.address);
      // Each work-item has private arrays of its own.
      bool isLinear = stride.kind == Stride::Constant && access.space != PrivateSpace;
      unsigned copies = isLinear && stride.bytes == 0 && !access.isAtomic ? 1 : lanes;
      for (unsigned lane = 0; lane < copies; ++lane)
        families[{access.stage, access.isStore, access.base, access.request, isLinear ? 0 : lane}].push_back(
            {&access, access.begin() + (isLinear ? stride.bytes * lane : 0)});
    }
    for (auto& [key, members] : families) mergeFamily(members, std::get<4>(key));
  }

  void describeAll() {
    for (const std::vector<Unit>& siblings : make_second_range(units)) {
      for (const Unit& unit : siblings) design.units.push_back(describe(unit, siblings));
      if (siblings.front().access->isOnChip()) describeMemory(siblings);
    }
  }

  /// The unit that each access has gone into.
  DenseMap<const Access*, unsigned> numbers;

private:
  bool standsAlone(const Access& access) const {
    return access.isAtomic || (access.isVolatile && hasStrictVolatile);
  }

  /// Merged loads happen at the first of them, and stores at the last. This finds what stops such a move.
  const Access* findObstacle(const Access& access) const {
    ArrayRef<Access> all = accesses.all();
    ptrdiff_t direction = access.isStore ? 1 : -1;
    for (ptrdiff_t at = &access - all.data() + direction; at >= 0 && at < std::ssize(all); at += direction) {
      const Access& other = all[at];
      if (other.stage != access.stage || (!access.isStore && !other.isStore)) continue;
      bool isOverwritten =
          access.isStore && other.isStore && access.base == other.base && !standsAlone(other);
      if (!isOverwritten && accesses.mayOverlap(access, other)) return &other;
    }
    return nullptr;
  }

  /// Cuts the members, which are in program order, into runs that can each happen at one moment.
  void mergeFamily(MutableArrayRef<Member> rest, unsigned lane) {
    while (!rest.empty()) {
      const Access* first = rest.front().access;
      const Access* limit = accesses.all().end();
      size_t length = 0;
      for (const Member& member : rest) {
        const Access* obstacle = obstacles.lookup(member.access);
        if (length && (standsAlone(*first) || standsAlone(*member.access))) break;
        if (first->isStore ? member.access >= limit : obstacle && obstacle > first) break;
        if (first->isStore && obstacle) limit = std::min(limit, obstacle);
        ++length;
      }
      mergeRun(rest.take_front(length), lane);
      rest = rest.drop_front(length);
    }
  }

  void mergeRun(MutableArrayRef<Member> run, unsigned lane) {
    sort(run, [](const Member& left, const Member& right) {
      return std::tie(left.begin, left.access) < std::tie(right.begin, right.access);
    });
    std::vector<Unit>& siblings = units[run.front().access->object];
    for (auto [index, member] : enumerate(run)) {
      const Access& access = *member.access;
      if (index == 0 || member.begin > siblings.back().end) {
        siblings.push_back({&access, lane, member.begin, member.begin});
        ++count;
      }
      numbers[&access] = count;
      Unit& unit = siblings.back();
      unit.access = access.isStore ? std::max(unit.access, &access) : std::min(unit.access, &access);
      if (int64_t end = member.begin + access.bytes; end > unit.end) {
        unit.elements += divideCeil(access.elements * (end - unit.end), access.bytes);
        unit.end = end;
      }
      ++unit.members;
      unit.isVolatile |= access.isVolatile;
      unit.isAwaited |= access.isStore && isAwaited(access);
      if (!unit.obstacle) unit.obstacle = obstacles.lookup(&access);
    }
  }

  bool isAwaited(const Access& store) const {
    return !store.isOnChip() &&
           (awaited.contains(&store) || std::any_of(&store, accesses.all().end(), [&](const Access& later) {
              return !later.isStore && accesses.mayOverlap(store, later);
            }));
  }

  MergeRefusal findRefusal(const Unit& unit, ArrayRef<Unit> siblings) const {
    const Access& access = *unit.access;
    if (access.isAtomic) return {MergeRefusal::IsAtomic};
    const Unit* nearest = nullptr;
    const Unit* unrelated = nullptr;
    auto gapTo = [&](const Unit& other) { return std::max(other.begin - unit.end, unit.begin - other.end); };
    auto rank = [&](const Unit& other) {
      return std::pair(gapTo(other), other.access->stage != access.stage);
    };
    for (const Unit& other : siblings) {
      if (&other == &unit || other.access->isStore != access.isStore) continue;
      bool isSameStage = other.access->stage == access.stage;
      if (other.access->base != access.base || other.lane != unit.lane) {
        if (isSameStage && !unrelated) unrelated = &other;
      } else if ((isSameStage || gapTo(other) == 0) && (!nearest || rank(other) < rank(*nearest))) {
        nearest = &other;
      }
    }
    if (nearest && gapTo(*nearest) <= 0) return refusalOfNeighbour(unit, *nearest);
    // A unit that fills the memory's word has nothing to gain.
    if (unit.bytes() >= wordBytes || access.space == PrivateSpace) return {};
    if (nearest) return {MergeRefusal::Gap, gapTo(*nearest)};
    if (!unrelated) return {};
    if (addresses.dependsOnData(access.address) || addresses.dependsOnData(unrelated->access->address))
      return {MergeRefusal::LoadedIndex};
    return {MergeRefusal::UnknownDistance, 0, unrelated->access->name()};
  }

  MergeRefusal refusalOfNeighbour(const Unit& unit, const Unit& neighbour) const {
    const Access& other = *neighbour.access;
    if (other.stage != unit.access->stage) return {MergeRefusal::OtherStage};
    if (other.request != unit.access->request) return {MergeRefusal::OtherRequest};
    if (other.isAtomic) return {MergeRefusal::AtomicNeighbour};
    if (hasStrictVolatile && (unit.isVolatile || neighbour.isVolatile)) return {MergeRefusal::Volatile};
    bool isMover = other.isStore == (unit.access < &other);
    const Access* obstacle = isMover ? unit.obstacle : neighbour.obstacle;
    if (!obstacle) obstacle = isMover ? neighbour.obstacle : unit.obstacle;
    if (!obstacle) return {MergeRefusal::Immovable};
    return {MergeRefusal::Aliasing, 0, obstacle->name()};
  }

  /// What follows an access into the pipeline is the next work-item's, or else the next iteration's.
  Stride strideOf(const Access& access) const {
    if (design.isSingleWorkItem || access.space == PrivateSpace)
      return access.loop ? addresses.acrossIterations(access.address, *access.loop) : Stride();
    Stride stride = addresses.acrossWorkItems(access.address);
    stride.bytes *= lanes;
    return stride;
  }

  bool isAligned(const Unit& unit) const {
    Polynomial start = unit.access->address;
    // The first of the SIMD work-items has an id that their number divides.
    for (auto& [term, coefficient] : start.terms)
      if (unit.lane == 0 && addresses.acrossWorkItems({{{term, 1}}, 0}).is(1)) coefficient *= lanes;
    uint64_t needed = std::min<uint64_t>(PowerOf2Ceil(unit.bytes()), wordBytes);
    if (unit.members == 1 && isa<LoadInst, StoreInst>(unit.access->instruction) &&
        getLoadStoreAlignment(unit.access->instruction) >= needed)
      return true;
    return unit.begin % static_cast<int64_t>(needed) == 0 && addresses.alignmentOf(start, needed) == needed;
  }

  void chooseKind(const Unit& unit, Stride stride, LoadStoreUnit& result) const {
    const Access& access = *unit.access;
    result.request = access.request;
    result.kind = !access.request.empty()         ? LoadStoreUnit::Requested
                  : access.isAtomic               ? LoadStoreUnit::Atomic
                  : access.isOnChip()             ? LoadStoreUnit::Pipelined
                  : access.space == ConstantSpace ? LoadStoreUnit::ConstantCache
                                                  : LoadStoreUnit::BurstCoalesced;
    result.mergesVolatile = unit.isVolatile && !hasStrictVolatile && !access.isAtomic && !access.isOnChip();
    if (result.kind != LoadStoreUnit::BurstCoalesced) return;
    result.needsWriteAck = unit.isAwaited;
    result.isAligned = isAligned(unit);
    if (!access.isStore && !unit.isVolatile) findEligibility(unit, stride, result);
  }

  void findEligibility(const Unit& unit, Stride stride, LoadStoreUnit& result) const {
    const Access& load = *unit.access;
    bool mayRepeat = stride.kind >= Stride::Irregular || (!design.isSingleWorkItem && stride.is(0));
    for (const Loop* loop = load.loop; loop; loop = loop->getParentLoop()) {
      Stride outer = addresses.acrossIterations(load.address, *loop);
      mayRepeat |= outer.is(0) || outer.kind >= Stride::Irregular;
    }
    if (mayRepeat) result.mayCache = true;
    if (stride.is(unit.bytes()) && none_of(accesses.all(), [&](const Access& other) {
          return other.isStore && accesses.mayShareBuffer(load, other);
        }))
      result.mayPrefetch = true;
  }

  LoadStoreUnit describe(const Unit& unit, ArrayRef<Unit> siblings) {
    const Access& access = *unit.access;
    LoadStoreUnit result;
    result.place = placeOf(*access.instruction);
    result.buffer = access.buffer();
    result.isStore = access.isStore;
    result.isOnChip = access.isOnChip();
    result.bytes = unit.bytes();
    result.members = unit.members;
    result.elements = unit.elements;
    result.isImplied = access.isImplied;
    Stride stride = strideOf(access);
    result.pattern = stride.kind >= Stride::Irregular                      ? LoadStoreUnit::Gather
                     : stride.is(0)                                        ? LoadStoreUnit::Uniform
                     : stride.is(unit.bytes()) || stride.is(-unit.bytes()) ? LoadStoreUnit::Consecutive
                                                                           : LoadStoreUnit::Strided;
    result.refusal = findRefusal(unit, siblings);
    chooseKind(unit, stride, result);
    return result;
  }

  void describeMemory(ArrayRef<Unit> siblings) {
    const Access& access = *siblings.front().access;
    const DataLayout& layout = access.instruction->getDataLayout();
    OnChipMemory memory;
    memory.name = access.buffer();
    memory.isPrivate = access.space == PrivateSpace;
    if (const auto* variable = dyn_cast<GlobalVariable>(access.object))
      memory.bytes = layout.getTypeAllocSize(variable->getValueType());
    else if (const auto* array = dyn_cast<AllocaInst>(access.object))
      memory.bytes = array->getAllocationSize(layout);
    for (const Unit& unit : siblings) ++(unit.access->isStore ? memory.stores : memory.loads);
    design.memories.push_back(std::move(memory));
  }

  const MemoryAccesses& accesses;
  const Addresses& addresses;
  const DenseSet<const Access*>& awaited;
  bool hasStrictVolatile;
  KernelDesign& design;
  unsigned lanes;
  unsigned count = 0;
  DenseMap<const Access*, const Access*> obstacles;
  /// By buffer.
  MapVector<const Value*, std::vector<Unit>> units;
};

} // namespace

void findUnits(const MemoryAccesses& accesses, const Addresses& addresses,
               const DenseSet<const Access*>& awaited, bool hasStrictVolatile, KernelDesign& design) {
  Coalescer coalescer(accesses, addresses, awaited, hasStrictVolatile, design);
  coalescer.merge();
  coalescer.describeAll();
}

DenseMap<const Access*, unsigned> numberUnits(const MemoryAccesses& accesses, const Addresses& addresses,
                                              bool hasStrictVolatile) {
  KernelDesign oneLane;
  DenseSet<const Access*> noneAwaited;
  Coalescer coalescer(accesses, addresses, noneAwaited, hasStrictVolatile, oneLane);
  coalescer.merge();
  return std::move(coalescer.numbers);
}

} // namespace weft::compiler::fpga
