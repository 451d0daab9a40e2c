// The commands on bare addresses, which SVM and unified shared memory have in common.
#pragma once

#include "api/command.h"

namespace weft {

void copyAddresses(const Command& command, cl_command_type type, void* to, const void* from, size_t size,
                   bool blocks);
void fillAddresses(const Command& command, cl_command_type type, void* address, const void* pattern,
                   size_t patternSize, size_t size);
/// A range that starts in one of the context's blocks must end in it.
CopyEnd checkedAddresses(const Command& command, const void* address, size_t size);

} // namespace weft
