#include "compiler/fpga/units.h"

#include "compiler/common/address_space.h"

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
            const DenseSet<const Access*>& awaited, bool hasStrictVolatile, KernelReport& report)
      : accesses(accesses), addresses(addresses), awaited(awaited), hasStrictVolatile(hasStrictVolatile),
        report(report), lanes(report.hardware->simdWorkItems) {}

  void run() {
    // Accesses that could merge: by stage, direction, base, requested kind and lane.
    using Key = std::tuple<unsigned, unsigned, unsigned, StringRef, unsigned>;
    MapVector<Key, std::vector<Member>> families;
    for (const Access& access : accesses.all()) {
      if (const Access* obstacle = findObstacle(access)) obstacles[&access] = obstacle;
      Step step = addresses.acrossWorkItems(access.address);
      // Each work-item has private arrays of its own.
      bool isLinear = step.kind == Step::Constant && access.space != PrivateSpace;
      unsigned copies = isLinear && step.bytes == 0 && !access.isAtomic ? 1 : lanes;
      for (unsigned lane = 0; lane < copies; ++lane)
        families[{access.stage, access.isStore, access.base, access.request, isLinear ? 0 : lane}].push_back(
            {&access, access.begin() + (isLinear ? step.bytes * lane : 0)});
    }
    for (auto& [key, members] : families) mergeFamily(members, std::get<4>(key));
    for (const std::vector<Unit>& siblings : make_second_range(units)) {
      for (const Unit& unit : siblings) report.accesses.push_back(describe(unit, siblings));
      if (siblings.front().access->isOnChip()) describeMemory(siblings);
    }
  }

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

  /// Cuts the members, which are in program order, into batches that can each happen at one moment.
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
      mergeBatch(rest.take_front(length), lane);
      rest = rest.drop_front(length);
    }
  }

  void mergeBatch(MutableArrayRef<Member> batch, unsigned lane) {
    sort(batch, [](const Member& left, const Member& right) {
      return std::tie(left.begin, left.access) < std::tie(right.begin, right.access);
    });
    std::vector<Unit>& siblings = units[batch.front().access->object];
    for (auto [index, member] : enumerate(batch)) {
      const Access& access = *member.access;
      if (index == 0 || member.begin > siblings.back().end)
        siblings.push_back({&access, lane, member.begin, member.begin});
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

  /// Why the unit is not one with the most similar of the others that use its buffer.
  std::pair<Cause, std::string> findRefusal(const Unit& unit, ArrayRef<Unit> siblings) const {
    const Access& access = *unit.access;
    if (access.isAtomic) return {Cause::Atomic, "atomic operations are never merged"};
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
    if (nearest)
      return {Cause::Gaps,
              formatv("not merged, as a gap of {0} bytes parts it from the nearest access", gapTo(*nearest))};
    if (!unrelated) return {};
    if (addresses.dependsOnData(access.address) || addresses.dependsOnData(unrelated->access->address))
      return {Cause::LoadedIndex, "not merged, as an index depends on data"};
    return {Cause::UnknownDistance,
            formatv("not merged, as the distance to the access at line {0} is not a constant",
                    placeOf(*unrelated->access->instruction).line)};
  }

  std::pair<Cause, std::string> refusalOfNeighbour(const Unit& unit, const Unit& neighbour) const {
    const Access& other = *neighbour.access;
    std::string text = "not merged with its neighbour";
    if (other.stage != unit.access->stage)
      return {Cause::FarApart, text + ", as a loop, a barrier or a fence lies between them"};
    if (other.request != unit.access->request)
      return {Cause::RequestedUnit, text + ", which asks for another unit"};
    if (other.isAtomic) return {Cause::Atomic, text + ", which is atomic"};
    if (hasStrictVolatile && (unit.isVolatile || neighbour.isVolatile))
      return {Cause::Volatile, text + ", as --strict-volatile keeps volatile accesses apart"};
    bool isMover = other.isStore == (unit.access < &other);
    const Access* obstacle = isMover ? unit.obstacle : neighbour.obstacle;
    if (!obstacle) obstacle = isMover ? neighbour.obstacle : unit.obstacle;
    if (!obstacle) return {Cause::FarApart, text + ", as an access that cannot move lies between them"};
    return {Cause::Aliasing, formatv("{0}, by possible aliasing with the {1} of '{2}' at line {3}", text,
                                     obstacle->isStore ? "store" : "load", obstacle->buffer(),
                                     placeOf(*obstacle->instruction).line)};
  }

  /// What follows an access into the pipeline is the next work-item's, or else the next iteration's.
  Step stepOf(const Access& access) const {
    if (report.hardware->isSingleWorkItem || access.space == PrivateSpace)
      return access.loop ? addresses.acrossIterations(access.address, *access.loop) : Step();
    Step step = addresses.acrossWorkItems(access.address);
    step.bytes *= lanes;
    return step;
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

  void chooseKind(const Unit& unit, Step step, AccessReport& result) const {
    const Access& access = *unit.access;
    if (!access.request.empty()) {
      result.unit = join(split(access.request.rsplit('_').first, '_'), "-");
      result.reason += "; __" + access.request.str() + " asks for this kind";
    } else if (access.isAtomic || access.isOnChip() || access.space == ConstantSpace) {
      result.unit = access.isAtomic ? "atomic" : access.isOnChip() ? "pipelined" : "constant-cache";
    } else {
      result.unit = "burst-coalesced";
      if (unit.isAwaited) {
        result.unit += " write-ack";
        result.reason += "; a later load may need what it stores";
      }
      if (!isAligned(unit)) {
        result.unit += " non-aligned";
        result.reason += "; its address cannot be proved a multiple of its width";
      }
      if (!access.isStore && !unit.isVolatile) findEligibility(unit, step, result);
    }
    if (unit.isVolatile && !hasStrictVolatile && !access.isAtomic && !access.isOnChip())
      result.reason += "; volatile only rules out a cache and prefetching, as in aoc 21.2";
  }

  void findEligibility(const Unit& unit, Step step, AccessReport& result) const {
    const Access& load = *unit.access;
    bool mayRepeat = step.kind >= Step::Irregular || (!report.hardware->isSingleWorkItem && step.is(0));
    for (const Loop* loop = load.loop; loop; loop = loop->getParentLoop()) {
      Step outer = addresses.acrossIterations(load.address, *loop);
      mayRepeat |= outer.is(0) || outer.kind >= Step::Irregular;
    }
    if (mayRepeat) result.eligible.emplace_back("cached");
    if (step.is(unit.bytes()) && none_of(accesses.all(), [&](const Access& other) {
          return other.isStore && accesses.mayShareBuffer(load, other);
        }))
      result.eligible.emplace_back("prefetching");
  }

  AccessReport describe(const Unit& unit, ArrayRef<Unit> siblings) {
    const Access& access = *unit.access;
    AccessReport result;
    result.place = placeOf(*access.instruction);
    result.kind = access.isStore ? "store" : "load";
    result.buffer = access.buffer();
    result.isLocal = access.isOnChip();
    result.itemBits = unit.bytes() * 8;
    result.bits = PowerOf2Ceil(result.itemBits);
    result.elements = unit.elements;
    Step step = stepOf(access);
    result.pattern = step.kind >= Step::Irregular                      ? "gather"
                     : step.is(0)                                      ? "uniform"
                     : step.is(unit.bytes()) || step.is(-unit.bytes()) ? "consecutive"
                                                                       : "strided";
    auto [cause, refusal] = findRefusal(unit, siblings);
    result.cause = cause;
    result.reason = unit.members > 1 ? formatv("{0} neighbouring accesses are one unit", unit.members).str()
                    : unit.elements > 1 ? formatv("a vector of {0} elements is one unit", unit.elements).str()
                    : refusal.empty()   ? "a single access, with no neighbour to merge with"
                                        : "";
    if (access.isImplied) result.reason = "it stands for every copy in a large unrolled loop";
    if (!refusal.empty()) result.reason += (result.reason.empty() ? "" : "; ") + refusal;
    if (result.bits != result.itemBits)
      result.reason += formatv("; {0} bits round up to a power of two", result.itemBits).str();
    chooseKind(unit, step, result);
    // Banks can serve on-chip accesses side by side.
    if (cause != Cause::None && !result.isLocal)
      report.problems.push_back(
          {result.place, cause,
           formatv("{0} '{1}', {2} bits: {3}", result.kind, result.buffer, result.bits, refusal), 1});
    return result;
  }

  void describeMemory(ArrayRef<Unit> siblings) {
    const Access& access = *siblings.front().access;
    const DataLayout& layout = access.instruction->getDataLayout();
    MemoryReport memory;
    memory.name = access.buffer();
    memory.isPrivate = access.space == PrivateSpace;
    if (const auto* variable = dyn_cast<GlobalVariable>(access.object))
      memory.bytes = layout.getTypeAllocSize(variable->getValueType());
    else if (const auto* array = dyn_cast<AllocaInst>(access.object))
      memory.bytes = array->getAllocationSize(layout);
    for (const Unit& unit : siblings) ++(unit.access->isStore ? memory.stores : memory.loads);
    (memory.isPrivate ? report.privateBytes : report.localBytes) += memory.bytes.value_or(0);
    report.hardware->memories.push_back(std::move(memory));
  }

  const MemoryAccesses& accesses;
  const Addresses& addresses;
  const DenseSet<const Access*>& awaited;
  bool hasStrictVolatile;
  KernelReport& report;
  unsigned lanes;
  DenseMap<const Access*, const Access*> obstacles;
  /// By buffer.
  MapVector<const Value*, std::vector<Unit>> units;
};

} // namespace

void explainUnits(const MemoryAccesses& accesses, const Addresses& addresses,
                  const DenseSet<const Access*>& awaited, bool hasStrictVolatile, KernelReport& report) {
  Coalescer(accesses, addresses, awaited, hasStrictVolatile, report).run();
}

} // namespace weft::compiler::fpga
