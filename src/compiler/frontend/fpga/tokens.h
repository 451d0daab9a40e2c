// The parts of Intel's FPGA dialect that must be dealt with before Clang's parser sees them.
#pragma once

#include "compiler/frontend/fpga/declarations.h"

namespace clang {
class CompilerInstance;
}

namespace weft::compiler::fpga {

/// Makes the preprocessor of `instance` record loop pragmas and respell what the parser would refuse.
/// Without `isForFpga`, it refuses channels with an error that says where they exist.
void watchTokens(clang::CompilerInstance& instance, bool isForFpga, Declarations& declarations);

} // namespace weft::compiler::fpga
