#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::compiler {

/// PTX lets a store take the low bits of a wider register. If those are a floating-point result, NVIDIA's
/// assembler (12.9 and 13.0 at least) converts the number to an integer instead. So each such store gets a
/// truncation of its own. They arise as late as instruction selection, which is why this works on the text.
std::string truncateBeforeNarrowStores(llvm::StringRef ptx);

} // namespace weft::compiler
