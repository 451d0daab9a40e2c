// The wording of the FPGA report, which its formats share.
#pragma once

#include "compiler/report/channel_graph.h"

namespace weft::compiler {

constexpr llvm::StringLiteral hardwareNotice =
    "This report is of the hardware that Weft builds, which is not aoc's. Its clock rates are estimates; "
    "'weftc --synth' measures area and clock rate.";

bool hasHardware(llvm::ArrayRef<KernelReport> kernels);

/// The kind of kernel, and its copies.
std::string describe(const HardwareReport& kernel);
std::string describe(const LoopReport& loop);
std::string describe(const DependenceReport& dependence);
std::string describe(const OnChipMemory& memory);
std::string describe(const LoopTiming& loop);
std::string describe(const MemoryBanking& memory);
std::string describe(const BuiltPort& port);
/// The part and the clock.
std::string describe(const BuiltKernel& kernel);
std::string describe(const ChannelEnd& end);
/// The width and the depth.
std::string describe(const ChannelDesign& channel);
/// With the extents of an array.
std::string nameOf(const ChannelDesign& channel);
/// With the share of an array that the link stands for.
std::string nameOf(const ChannelGraph::Link& link);
std::string nameOf(const ChannelGraph::Node& node);

} // namespace weft::compiler
