#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// AMD's private and local addresses have 32 bits. LLVM may add a negative part of an offset to one, make it
/// generic, and then add the rest, which carries into the upper half. This adds all parts before the cast.
/// It comes after all optimisation, and does nothing for another vendor.
void narrowAddresses(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler
