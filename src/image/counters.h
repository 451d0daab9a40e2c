// What counted code counts, for `weft profile`.
#pragma once

#include "base/place.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace weft::image {

struct LineWork {
  Place place;
  uint32_t instructions = 0;

  bool operator==(const LineWork&) const = default;
};

/// Indexes the arrays that have a figure for each.
enum Arithmetic : uint8_t { FloatArithmetic, DoubleArithmetic, IntegerArithmetic, ArithmeticKinds };

/// Each has an `abi::Count` in the kernel's table.
struct Counter {
  enum class Kind : uint8_t {
    /// Of a basic block.
    Block,
    /// Of an access whose pattern is a guess. A hit is a guess that failed.
    Guess,
    /// Of a line's arithmetic within a block. A hit is a vector with a denormal operand or result.
    Denormals,
  };
  /// Why a block may have fewer lanes than its parent.
  enum class Fork : uint8_t { None, Branch, Loop };

  Kind kind = Kind::Block;
  /// For a block, that of its fork.
  Place place{};
  /// For one work-item. A multiply-add counts twice, and a line of denormals counts as `FloatArithmetic` the
  /// operations that they slow.
  std::array<uint32_t, ArithmeticKinds> operations{};

  // The rest are for blocks.
  Fork fork = Fork::None;
  /// One more than the index of the block from which its lanes come; zero at a region's start.
  uint32_t parent = 0;
  /// Those of its region's narrowest vectors; zero if the region is scalar.
  uint32_t leastLanes = 0;
  std::vector<LineWork> lines{};
  /// Of global and constant memory: for each work-item, and for the whole vector.
  uint32_t loadedBytes = 0;
  uint32_t storedBytes = 0;
  uint32_t sharedBytes = 0;
  /// For a loop's first block: the loop's place, and how many of its iterations a pass of the block stands
  /// for. The parent is where the loop is entered.
  Place loop{};
  uint32_t iterations = 0;
  /// The loop only finishes what an unrolled one has left.
  bool isRemainder = false;

  bool operator==(const Counter&) const = default;
};

} // namespace weft::image
