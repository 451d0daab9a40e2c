// From the module that the FPGA report analyses to the form that pipelines are built from.
#pragma once

#include "compiler/backends/rtl/logic/schedule.h"
#include "compiler/backends/rtl/lower/work_items.h"
#include "compiler/pipeline/lowering.h"

namespace weft::compiler::rtl {

/// The prefix of the built-in functions that hardware has in place of others.
constexpr llvm::StringLiteral overlay = "rtl_";

/// Settles rounding as for a CPU with fused multiply-add, so that hardware and emulator agree. It comes
/// before `fpga::analyseDesign`.
llvm::Error prepareProgram(llvm::Module& module, llvm::ArrayRef<image::KernelInfo> kernels,
                           llvm::TargetMachine& machine);

/// Requires that `fpga::analyseDesign` has run.
llvm::Expected<LaunchLimits> lowerKernel(llvm::Function& kernel, const image::KernelInfo& info,
                                         const KernelOutline& outline, const Clock& clock,
                                         bool mayReorderSums, Optimiser& optimiser);

/// Gives `get_compute_id` its answers.
/// Ensures: branches have at most two successors, and loops are reducible, simplified and closed.
void finishCopy(llvm::Function& kernel, const std::array<uint32_t, 3>& computeId, Optimiser& optimiser);

} // namespace weft::compiler::rtl
