#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Gives `loneSubGroupAttribute` to each kernel that seems to take its work-group for one sub-group, as one
/// of up to 32 work-items is on GPUs: it reduces or scans a sub-group, but has no global id and cannot tell
/// which sub-group it is in. Requires the whole program, without the built-in library. Returns whether there
/// was any.
bool markLoneSubGroups(llvm::Module& module);

} // namespace weft::compiler
