// The control registers of a hardware design, as byte addresses on its AXI4-Lite port. Each has 32 bits.
#pragma once

#include <cstdint>

namespace weft::abi::hardware {

constexpr unsigned controlAddressBits = 24;

/// Reads as "WEFT".
constexpr uint32_t magicRegister = 0x0;
constexpr uint32_t magic = 0x54464557;
/// Four registers, with the lowest bits first.
constexpr uint32_t hashRegister = 0x10;

/// Each kernel that a host launches has a block of registers, in the order of the source.
constexpr uint32_t blockBytes = 0x2000;
constexpr uint32_t blockOf(uint32_t kernel) { return (kernel + 1) * blockBytes; }

// The rest are offsets in a block.
/// Writing `startBit` starts the kernel, and any write clears `doneBit`. The other registers must not change
/// while `busyBit` is set.
constexpr uint32_t statusRegister = 0x0;
constexpr uint32_t startBit = 1;
constexpr uint32_t busyBit = 1;
constexpr uint32_t doneBit = 2;
/// Of the latest launch, in two registers each: all cycles, and those in which a stage waited.
constexpr uint32_t cyclesRegister = 0x8;
constexpr uint32_t stallsRegister = 0x10;

constexpr uint32_t dimensionsRegister = 0x40;
/// Three registers each.
constexpr uint32_t offsetRegister = 0x50;
constexpr uint32_t globalSizeRegister = 0x60;
constexpr uint32_t localSizeRegister = 0x70;
constexpr uint32_t groupCountRegister = 0x80;

/// The argument block. A buffer's place holds its address, which is a multiple of `bufferAlignment`.
constexpr uint32_t argumentsRegister = 0x100;
constexpr uint32_t bufferAlignment = 64;
constexpr unsigned addressBits = 32;

} // namespace weft::abi::hardware
