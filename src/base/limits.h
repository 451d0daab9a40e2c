// The limits that the environment can adjust. docs/limits.md describes them.
#pragma once

#include <cstdint>
#include <string>

namespace weft {

struct Limit {
  const char* variable;
  uint64_t byDefault;
  /// What the variable counts, in messages and as a multiple of the unit of `value`.
  const char* unitName;
  uint64_t unit = 1;

  /// From the variable if that is a positive number, and otherwise the default.
  uint64_t value() const;
  /// Such as "the limit of 64 MiB (WEFT_MAX_SOURCE_MIB)".
  std::string describe() const;
};

namespace limits {

inline constexpr uint64_t mebibyte = uint64_t{1} << 20;

inline constexpr Limit buildSeconds{"WEFT_MAX_BUILD_SECONDS", 900, "s"};
inline constexpr Limit buildMemory{"WEFT_MAX_BUILD_MIB", 3584, "MiB", mebibyte};
inline constexpr Limit stack{"WEFT_MAX_STACK_MIB", 128, "MiB", mebibyte};
inline constexpr Limit source{"WEFT_MAX_SOURCE_MIB", 128, "MiB", mebibyte};
inline constexpr Limit tokens{"WEFT_MAX_TOKENS", 20'000'000, "tokens"};
inline constexpr Limit nesting{"WEFT_MAX_NESTING", 2048, "levels"};
inline constexpr Limit instructions{"WEFT_MAX_INSTRUCTIONS", 50'000'000, "instructions"};
inline constexpr Limit variables{"WEFT_MAX_VARIABLES_MIB", 512, "MiB", mebibyte};
inline constexpr Limit privateMemory{"WEFT_MAX_PRIVATE_MIB", 16, "MiB", mebibyte};
/// Local memory is ordinary memory. Programs size their tiles by this figure, so it stays near a core's
/// cache.
inline constexpr Limit localMemory{"WEFT_MAX_LOCAL_KIB", 1024, "KiB", 1024};
inline constexpr Limit cache{"WEFT_MAX_CACHE_MIB", 1024, "MiB", mebibyte};

/// The threads of one build. Each holds a kernel's IR and machine code, and all share `buildMemory`.
inline constexpr uint32_t buildThreads = 8;

/// The values of the limits that the compiler applies, as text to compare.
std::string ofCompiler();

} // namespace limits
} // namespace weft
