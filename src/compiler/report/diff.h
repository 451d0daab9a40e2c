#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace weft::compiler {

/// Prints what changed between two JSON reports. Returns how many vectorisations and merges were lost.
llvm::Expected<unsigned> diffReports(llvm::MemoryBufferRef before, llvm::MemoryBufferRef after,
                                     llvm::raw_ostream& out);

} // namespace weft::compiler
