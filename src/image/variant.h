// What a kernel's code may be specialised on, and how that is spelt for people.
#pragma once

#include "image/schedule_choice.h"

#include <vector>

namespace weft::image {

struct FixedArgument {
  uint32_t index = 0;
  /// An integer's bits, extended with zeros. For a buffer, the index of an earlier one with the same address.
  /// For an image object, the code of its format.
  uint64_t value = 0;

  auto operator<=>(const FixedArgument&) const = default;
};

/// Facts about a launch that code may be specialised on. The default suits every launch within
/// `abi::narrowIdLimit`.
struct Variant {
  /// Ids may pass `abi::narrowIdLimit`.
  bool wideIds = false;
  /// The size of every work-group; zeros for any.
  std::array<uint32_t, 3> localSize{};
  /// No argument refers to memory that is written through another, apart from `sameBuffers`.
  bool distinctBuffers = false;
  /// The buffers outgrow the cache, so results that the kernel does not read again should bypass it.
  bool streamsOutput = false;
  /// On a GPU: pointer arguments may not be aligned to `abi::gpuPointerAlignment`.
  bool hasUnalignedPointers = false;
  /// On a CPU: the code looks for faults, as `abi/checks.h` describes.
  bool isChecked = false;
  /// On a CPU: the code keeps the counts of `counters.h`, and only one thread at a time may run it.
  bool isCounted = false;
  /// Zero in a dimension for any.
  std::array<uint32_t, 3> globalSize{};
  bool hasNoOffset = false;
  /// All in the order of their indices.
  std::vector<FixedArgument> integers{};
  std::vector<FixedArgument> sameBuffers{};
  std::vector<FixedArgument> imageFormats{};
  /// No fact, but it tells variants apart.
  ScheduleChoice schedule{};

  auto operator<=>(const Variant&) const = default;
};

/// For error messages.
constexpr const char* factSyntax = "local=XxYxZ, global=XxYxZ, no-offset, argN=VALUE, argN=argM, "
                                   "argN=ORDER:TYPE, distinct, "
                                   "stream, wide, unaligned and checked";

/// "general", or the facts that hold and then the schedule, as in "local=16x16x1,distinct,arg3=256,width=16".
std::string describe(const Variant& variant);
/// Takes in one of the words that `describe` puts between commas. False if it is none.
bool parseFact(std::string_view word, Variant& variant);

} // namespace weft::image
