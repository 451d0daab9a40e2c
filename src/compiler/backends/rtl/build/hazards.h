// Which accesses of a pipeline may touch the same bytes. Unlike the report's analysis, it never guesses.
#pragma once

#include "compiler/backends/rtl/build/kernel_context.h"

namespace weft::compiler::rtl {

/// In the same iteration of every loop around both.
bool meetInOneIteration(const fpga::Access& first, const fpga::Access& second, const KernelContext& context);

/// The fewest iterations of the pipeline after which `later` may meet `first`, by going round one of the
/// region's loops. Zero if it never does.
unsigned carriedDistance(const fpga::Access& first, const fpga::Access& later, const Region& region,
                         KernelContext& context);

} // namespace weft::compiler::rtl
