#include "compiler/backends/fpga/footprints.h"

#include "compiler/backends/fpga/unroll.h"

#include <llvm/Support/Regex.h>

using namespace llvm;

namespace weft::compiler::fpga {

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
    const Loop& inner = *loops.getLoopFor(header);
    std::optional<uint64_t> trips = tripsOf(inner, evolution);
    if (!trips || !isUInt<24>(*trips)) return std::nullopt;
    // Only what follows a test in the header is sure to miss the last entry.
    const BasicBlock* block = access.instruction->getParent();
    if (block == header || !inner.contains(block) || inner.getExitingBlock() != header)
      trips = evolution.getSmallConstantTripCount(&inner);
    (coefficient > 0 ? footprint.end : footprint.begin) += coefficient * (static_cast<int64_t>(*trips) - 1);
  }
  return footprint;
}

int64_t distanceBetween(const Footprint& first, const Footprint& later) {
  // They meet after k iterations if low < step * k < high.
  int64_t low = first.begin - later.end;
  int64_t high = first.end - later.begin;
  if (first.step == 0) return low < 0 && high > 0;
  if (first.step < 0) std::tie(low, high) = std::pair(-high, -low);
  int64_t step = std::abs(first.step);
  int64_t distance = std::max<int64_t>(low / step + 1, 1);
  return distance * step < high ? distance : 0;
}

unsigned promisedDistance(ArrayRef<std::string> pragmas, StringRef buffer) {
  static const Regex array(R"(array *\( *([A-Za-z_0-9]+))");
  static const Regex length(R"(safelen *\((.*)\))");
  unsigned distance = 1;
  for (StringRef pragma : pragmas) {
    SmallVector<StringRef> parts;
    if (!pragma.starts_with("ivdep") || (array.match(pragma, &parts) && parts[1] != buffer)) continue;
    unsigned promised = neverDependent;
    // A length that is an expression promises no more than that there is one.
    if (length.match(pragma, &parts) && parts[1].split(" array").first.trim("() ").getAsInteger(0, promised))
      promised = 2;
    distance = std::max(distance, promised);
  }
  return distance;
}

} // namespace weft::compiler::fpga
