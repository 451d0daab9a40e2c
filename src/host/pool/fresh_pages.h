#pragma once

#include "host/pool/thread_pool.h"
#include "runtime/memory/host_memory.h"

namespace weft::host {

/// Has idle workers fault in the untouched pages of a new buffer. In a launch, every thread that meets a huge
/// page waits for all of it to be cleared. So much is done only for a small share of the machine's memory,
/// since a program may never use a buffer, and not at all where the first touch decides a page's node.
void touchAhead(const std::shared_ptr<const HostMemory>& memory, ThreadPool& pool);

} // namespace weft::host
