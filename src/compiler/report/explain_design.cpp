#include "compiler/report/explain_design.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace weft::compiler {
namespace {

DependenceReport explain(const Dependence& dependence) {
  const auto& [name, line, isStore] = dependence.writer;
  if (dependence.kind == Dependence::PrivateArray)
    return {"data", name, formatv("the array '{0}' may carry values that line {1} stores", name, line)};
  if (dependence.kind != Dependence::Memory) {
    constexpr std::array operations{"floating-point arithmetic", "integer arithmetic", "a load"};
    return {"data", name,
            formatv("{0} is computed from its earlier value, by {1} at line {2}",
                    name.empty() ? "a variable" : "'" + name + "'", operations[dependence.kind], line)};
  }
  std::string load =
      formatv("the load of '{0}' at line {1}", dependence.reader.buffer, dependence.reader.line);
  int64_t distance = dependence.distance;
  return {"memory", name,
          distance ? formatv("{0} reads what line {1} stored {2} iteration{3} earlier", load, line, distance,
                             distance == 1 ? "" : "s")
                         .str()
                   : formatv("{0} may read what an earlier iteration stored to '{1}' at line {2}", load, name,
                             line)
                         .str(),
          dependence.isIgnored};
}

LoopReport explain(const LoopDesign& loop, bool isSingleWorkItem, Decisions& decisions) {
  LoopReport report{loop.place, loop.trips, loop.unroll, loop.isFullyUnrolled, {}, loop.pragmas, {}};
  if (loop.refusal != LoopDesign::None) {
    bool isUnbounded = loop.refusal == LoopDesign::UnknownTripCount;
    report.refusal =
        isUnbounded ? "its trip count is not a constant" : "the kernel would grow too large for this report";
    decisions.add(Problem{loop.place, isUnbounded ? Cause::UnknownTripCount : Cause::HugeUnrolling,
                          "the loop is not unrolled, as " + report.refusal, 1});
  }
  for (const Dependence& dependence : loop.dependences) {
    report.dependences.push_back(explain(dependence));
    // An NDRange kernel fills its pipeline with other work-items.
    if (dependence.kind == Dependence::Memory && !dependence.isIgnored && !dependence.isOnChip &&
        isSingleWorkItem)
      decisions.add(Problem{loop.place, Cause::MemoryDependence, report.dependences.back().text, 1});
  }
  return report;
}

std::pair<Cause, std::string> explain(const MergeRefusal& refusal) {
  std::string text = "not merged with its neighbour, ";
  const AccessName& other = refusal.other;
  switch (refusal.kind) {
  case MergeRefusal::IsAtomic: return {Cause::Atomic, "atomic operations are never merged"};
  case MergeRefusal::Gap:
    return {Cause::Gaps,
            formatv("not merged, as a gap of {0} bytes parts it from the nearest access", refusal.gapBytes)};
  case MergeRefusal::LoadedIndex: return {Cause::LoadedIndex, "not merged, as an index depends on data"};
  case MergeRefusal::UnknownDistance:
    return {Cause::UnknownDistance,
            formatv("not merged, as the distance to the access at line {0} is not a constant", other.line)};
  case MergeRefusal::OtherStage:
    return {Cause::FarApart, text + "as a loop, a barrier or a fence lies between them"};
  case MergeRefusal::OtherRequest: return {Cause::RequestedUnit, text + "which asks for another unit"};
  case MergeRefusal::AtomicNeighbour: return {Cause::Atomic, text + "which is atomic"};
  case MergeRefusal::Volatile:
    return {Cause::Volatile, text + "as --strict-volatile keeps volatile accesses apart"};
  case MergeRefusal::Immovable:
    return {Cause::FarApart, text + "as an access that cannot move lies between them"};
  case MergeRefusal::Aliasing:
    return {Cause::Aliasing, formatv("{0}by possible aliasing with the {1} of '{2}' at line {3}", text,
                                     other.isStore ? "store" : "load", other.buffer, other.line)};
  case MergeRefusal::None: break;
  }
  return {};
}

void explainKind(const LoadStoreUnit& unit, AccessReport& report) {
  constexpr std::array names{"", "atomic", "pipelined", "constant-cache", "burst-coalesced"};
  report.unit = names[unit.kind];
  if (unit.kind == LoadStoreUnit::Requested) {
    report.unit = join(split(StringRef(unit.request).rsplit('_').first, '_'), "-");
    report.reason += "; __" + unit.request + " asks for this kind";
  }
  if (unit.needsWriteAck) {
    report.unit += " write-ack";
    report.reason += "; a later load may need what it stores";
  }
  if (!unit.isAligned) {
    report.unit += " non-aligned";
    report.reason += "; its address cannot be proved a multiple of its width";
  }
  if (unit.mayCache) report.eligible.emplace_back("cached");
  if (unit.mayPrefetch) report.eligible.emplace_back("prefetching");
  if (unit.mergesVolatile)
    report.reason += "; volatile only rules out a cache and prefetching, as in aoc 21.2";
}

AccessReport explain(const LoadStoreUnit& unit, Decisions& decisions) {
  constexpr std::array patterns{"uniform", "consecutive", "strided", "gather"};
  AccessReport result;
  result.place = unit.place;
  result.kind = unit.isStore ? "store" : "load";
  result.buffer = unit.buffer;
  result.isLocal = unit.isOnChip;
  result.itemBits = unit.bytes * 8;
  result.bits = PowerOf2Ceil(result.itemBits);
  result.elements = unit.elements;
  result.pattern = patterns[unit.pattern];
  auto [cause, refusal] = explain(unit.refusal);
  result.cause = cause;
  result.reason = unit.isImplied      ? "it stands for every copy in a large unrolled loop"
                  : unit.members > 1  ? formatv("{0} neighbouring accesses are one unit", unit.members).str()
                  : unit.elements > 1 ? formatv("a vector of {0} elements is one unit", unit.elements).str()
                  : refusal.empty()   ? "a single access, with no neighbour to merge with"
                                      : "";
  if (!refusal.empty()) result.reason += (result.reason.empty() ? "" : "; ") + refusal;
  if (result.bits != result.itemBits)
    result.reason += formatv("; {0} bits round up to a power of two", result.itemBits).str();
  explainKind(unit, result);
  // Banks can serve on-chip accesses side by side.
  if (cause != Cause::None && !unit.isOnChip)
    decisions.add(
        Problem{result.place, cause,
                formatv("{0} '{1}', {2} bits: {3}", result.kind, result.buffer, result.bits, refusal), 1});
  return result;
}

} // namespace

void explainDesign(const KernelDesign& design, std::optional<BuiltKernel> built, Decisions& decisions) {
  KernelReport& report = decisions.kernel();
  report.target = "fpga";
  report.variant = "general";
  std::vector<LoopReport> loops;
  loops.reserve(design.loops.size());
  for (const LoopDesign& loop : design.loops)
    loops.push_back(explain(loop, design.isSingleWorkItem, decisions));
  sort(loops);
  loops.erase(unique(loops), loops.end());
  report.hardware = HardwareReport{design, std::move(loops), std::move(built)};
  for (const LoadStoreUnit& unit : design.units) report.accesses.push_back(explain(unit, decisions));
  for (const OnChipMemory& memory : design.memories)
    (memory.isPrivate ? report.privateBytes : report.localBytes) += memory.bytes.value_or(0);
  // Problems that repeat have become one, and rank by how many units or loops have them.
  for (Problem& problem : report.problems)
    if (problem.cycles > 1) problem.text += formatv(" ({0:f0} times)", problem.cycles).str();
  sort(report.problems);
  sort(report.accesses, [](const AccessReport& left, const AccessReport& right) {
    return std::tie(left.place, left.kind, left.buffer, left.bits, left.reason, left.pattern, left.unit,
                    left.eligible) < std::tie(right.place, right.kind, right.buffer, right.bits, right.reason,
                                              right.pattern, right.unit, right.eligible);
  });
}

} // namespace weft::compiler
