// The report, for people and for programs.
#pragma once

#include "compiler/report/sources.h"

#include <llvm/Support/raw_ostream.h>

namespace weft::compiler {

void writeText(llvm::raw_ostream& out, llvm::ArrayRef<KernelReport> kernels, Sources& sources);
void writeJson(llvm::raw_ostream& out, llvm::ArrayRef<KernelReport> kernels, Sources& sources);
/// One file that loads nothing else.
void writeHtml(llvm::raw_ostream& out, llvm::ArrayRef<KernelReport> kernels, Sources& sources);

/// The wording that the text and the HTML share.
std::string describe(const RegionReport& region);
std::string describe(const AccessReport& access);
/// The variant, or on an FPGA the kind of kernel.
std::string describeStyle(const KernelReport& kernel);
/// Makes one entry of each run of equal ones.
std::vector<AccessReport> foldCopies(llvm::ArrayRef<AccessReport> accesses);
std::string describeMemory(const KernelReport& kernel);
std::string describe(const MachineCodeReport& code);

} // namespace weft::compiler
