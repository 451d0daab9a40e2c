#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Gives `loneSubGroupAttribute` to each kernel that seems to take its work-group for one sub-group, as one
/// of up to 32 work-items is on GPUs: it has sub-group collectives, but tells neither sub-groups nor their
/// sizes apart, and has no global id. Requires the whole program, without the built-in library. Returns
/// whether there was any.
bool markLoneSubGroups(llvm::Module& module);

} // namespace weft::compiler
