// Completes the reports of one target's kernels with what only the finished code can tell.
#pragma once

#include "compiler/backends/target.h"
#include "compiler/report/sources.h"
#include "image/image.h"

namespace weft::compiler {

/// `module` is ready for the back end, has line tables, and is left as it is.
llvm::Error explainCode(const llvm::Module& module, const Target& target, const image::NativeCode& code,
                        llvm::MutableArrayRef<KernelReport> reports);

/// The assembly of such a module, with its source lines.
llvm::Expected<std::string> writeAssembly(const llvm::Module& module, const Target& target, Sources& sources,
                                          bool keepsDebugInfo);

} // namespace weft::compiler
