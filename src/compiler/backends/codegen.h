// LLVM's back end.
#pragma once

#include "compiler/backends/machine_statistics.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

/// Checks the result of a target's pipeline, hides all symbols but entry points and the import table, and
/// drops the line tables unless they are wanted. A module that is not valid is a fatal error.
void prepareForCodegen(llvm::Module& module, bool keepDebugInfo);

/// Returns an object file or assembly text. Errors in the program go to the context's diagnostic handler.
llvm::Expected<std::string> generateCode(llvm::Module& module, llvm::TargetMachine& machine,
                                         llvm::CodeGenFileType type, MachineStatistics* statistics = nullptr);

} // namespace weft::compiler
