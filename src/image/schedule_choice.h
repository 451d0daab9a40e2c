// The parts of a kernel's schedule that can be chosen for it. All choices give the same bits.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::image {

enum class Switch : uint8_t { Open, On, Off };

/// The cost model settles whatever is left at its default. A choice that a kernel cannot take is ignored.
struct ScheduleChoice {
  /// Work-items in a vector. At 1 they run one by one, and vectors lie along their own loops. On a GPU, this
  /// is the number of neighbours that a thread runs.
  uint32_t width = 0;
  /// One more than the dimension along which vectors, or warps, lie.
  uint32_t along = 0;
  /// How many rows share one pass through a region's loops, and so the loads that they have in common.
  uint32_t rows = 0;
  /// Vectors run on from one row of a group into the next.
  Switch flat = Switch::Open;
  /// Gather and scatter instructions, as opposed to an access for each lane.
  Switch gathers = Switch::Open;
  /// The kernel's own short vectors are taken apart.
  Switch split = Switch::Open;
  /// Loops that walk down columns fetch ahead.
  Switch prefetch = Switch::Open;
  /// A whole group finishes each iteration of a loop before the next begins.
  Switch interchange = Switch::Open;
  /// Where work-items run one by one, loops with branches, maths functions or ordered sums fill vectors too.
  Switch loops = Switch::Open;
  /// On a GPU: the threads of a block, the turns of a loop that make their loads together, and the most
  /// registers that a thread may have.
  uint32_t block = 0;
  uint32_t unroll = 0;
  uint32_t registers = 0;

  auto operator<=>(const ScheduleChoice&) const = default;
};

constexpr uint32_t mostJammedRows = 8;
constexpr uint32_t mostUnrolledTurns = 128;
constexpr uint32_t fewestRegisters = 24;
constexpr uint32_t mostRegisters = 255;

constexpr bool isOn(Switch choice, bool byDefault) {
  return choice == Switch::Open ? byDefault : choice == Switch::On;
}
constexpr Switch switched(bool isOn) { return isOn ? Switch::On : Switch::Off; }

/// For error messages.
constexpr const char* scheduleSyntax = "width=N, along=DIMENSION, rows=N, block=N, unroll=N, registers=N, "
                                       "and [no-]flat, gathers, split, prefetch, interchange or loops";

/// As in "width=32,rows=4,no-gathers"; empty if nothing is chosen.
std::string describe(const ScheduleChoice& choice);
/// Takes in one of the words that `describe` puts between commas. False if it is none.
bool parseChoice(std::string_view word, ScheduleChoice& choice);

} // namespace weft::image
