// Many kernels count on the size of sub-group that a GPU would give them, and do not require it.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Gives `expectedSubGroupAttribute` to the kernels whose source shows such a size:
/// - One that calls Intel's functions, and requires groups with rows of 8 or 16, takes each row for a
/// sub-group.
/// - One that reduces or scans a sub-group, but has no global id and cannot tell which sub-group it is in,
/// takes a group of up to 32 for one.
///
/// Requires the whole program, without the built-in library. Returns whether there was any.
bool markExpectedSubGroups(llvm::Module& module);

} // namespace weft::compiler
