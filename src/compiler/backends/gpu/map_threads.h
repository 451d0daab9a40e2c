// How the work-items of a kernel that cannot tell how they are grouped become threads.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Lets a kernel that ties work-items to their groups only by ids use global ids instead.
void untieGroups(Kernel& kernel, Lowering& lowering);
/// The same once the size of the groups is known, which code such as `get_group_id(0) * 256` needs.
void untieKnownGroups(Kernel& kernel, Lowering& lowering);

/// Whether the function asks for no local id, group id, or size or number of groups.
bool ignoresGroups(const llvm::Function& item);

/// Where the runtime may choose the blocks, finds the dimension along which warps make the fewest scattered
/// accesses.
void chooseThreads(Kernel& kernel, Lowering& lowering);

/// The threads that a launch has, if the variant says.
std::optional<uint64_t> threadCount(const Kernel& kernel, uint64_t itemsPerThread = 1);

} // namespace weft::compiler
