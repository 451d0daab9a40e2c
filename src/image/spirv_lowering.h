// Spells SPIR-V instructions that translators lack, or get wrong, with others that they all have.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weft::image {

constexpr size_t spirvHeaderWords = 5;

/// Requires a header and whole instructions, in the host's byte order. The result means the same, but has no
/// comparison or difference of pointers, `OpSizeOf`, `OpCopyLogical`, `OpCopyMemory`, second memory operand,
/// `OpCompositeConstruct`, `OpReadClockKHR` or string decoration. One that is not valid, or would grow too
/// long, stays.
std::vector<uint32_t> lowerSpirv(std::span<const uint32_t> module);

} // namespace weft::image
