#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Builds the kernel's `abi::KernelEntry`: loops over groups, regions and work-items, with the bodies
/// inlined. Notes the schedule in `kernel.code`.
void buildEntryPoint(Kernel& kernel, Lowering& lowering);

llvm::Argument& workspaceOf(const llvm::Function& entry);

} // namespace weft::compiler
