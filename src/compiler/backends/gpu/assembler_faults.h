#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::compiler {

/// Respells the valid instructions that NVIDIA's assembler (13.0 at least) gets wrong. They arise as late as
/// instruction selection, which is why this works on the text.
std::string avoidAssemblerFaults(llvm::StringRef ptx);

} // namespace weft::compiler
