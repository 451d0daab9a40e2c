// OpenCL C to LLVM IR, by Clang in this process.
#pragma once

#include "compiler/frontend/options.h"
#include "image/protocol.h"

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Compiles `request.source`, which diagnostics call `name`, to a `spir64` module on which no pass has run.
/// The module always has line tables. Diagnostics go to `log`, and the result is null if one was an error.
/// Notes in `record` the files that the result depends on, and clears `record.cacheable` if they are not all
/// that it depends on.
std::unique_ptr<llvm::Module> compileOpenClC(const image::Request& request, llvm::StringRef name,
                                             const BuildOptions& options, llvm::LLVMContext& context,
                                             llvm::raw_ostream& log, image::Response& record);

} // namespace weft::compiler
