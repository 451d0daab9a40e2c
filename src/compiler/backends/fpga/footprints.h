// When the accesses of different iterations meet.
#pragma once

#include "compiler/backends/fpga/memory_accesses.h"

#include <llvm/Analysis/ScalarEvolution.h>

namespace weft::compiler::fpga {

/// The bytes that an access may touch in iteration `i` of a loop: `fixed + step * i + [begin, end)`.
struct Footprint {
  std::map<Term, int64_t> fixed;
  int64_t step = 0;
  int64_t begin = 0;
  int64_t end = 0;

  /// Only then is there a distance between the two.
  bool movesWith(const Footprint& other) const { return step == other.step && fixed == other.fixed; }
};

std::optional<Footprint> footprintOf(const Access& access, const llvm::Loop& loop,
                                     const llvm::LoopInfo& loops, llvm::ScalarEvolution& evolution);

/// The fewest iterations after which `later` meets `first`, or zero if it never does.
int64_t distanceBetween(const Footprint& first, const Footprint& later);

/// The fewest iterations between dependent accesses of the buffer, by the loop's `#pragma ivdep`.
constexpr unsigned neverDependent = UINT_MAX;
unsigned promisedDistance(llvm::ArrayRef<std::string> pragmas, llvm::StringRef buffer);

} // namespace weft::compiler::fpga
