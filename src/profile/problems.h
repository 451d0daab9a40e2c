// Each finds causes of one kind, with the time that they account for, in no order.
#pragma once

#include "profile/examine_kernel.h"

namespace weft::profile {

/// In the kernel's own code, as if that had all of the launches' time. No time is counted twice.
std::vector<Problem> findKernelProblems(const Kernel& kernel, const Examination& found);
constexpr const char* smallLaunches = "small launches";
/// In how the host launches it.
std::vector<Problem> findLaunchProblems(const Kernel& kernel, const records::Run& run);
std::vector<Problem> findCopyProblems(llvm::ArrayRef<Total> commands);
std::vector<Problem> findBuildProblems(llvm::ArrayRef<records::Filled<records::Build>> builds,
                                       const Evidence& evidence, const records::Run& run);

} // namespace weft::profile
