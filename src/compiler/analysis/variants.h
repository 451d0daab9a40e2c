// What specialising a kernel could gain, and what it could change.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace weft::compiler {

/// False where `noalias` would be wrong even for distinct buffers: with addresses from memory, or when
/// work-items communicate through them.
bool canUseDistinctBuffers(const llvm::Function& function);

/// Whether a loop stores to one address in a buffer, or stores while it loads from one address. If buffers
/// are distinct, such values can stay in registers.
bool repeatsAccesses(const llvm::LoopInfo& loops);

/// As `image::KernelCode::boundedLength`.
unsigned boundedLength(const llvm::Function& function, const llvm::LoopInfo& loops);

bool hasRelaxedMaths(const llvm::Function& function);

/// Whether an integer goes into an address, a comparison, a divisor or the distance of a shift.
bool steers(const llvm::Argument& argument);

/// Whether nothing is written through a pointer, or through any that may be derived from it.
bool isOnlyRead(const llvm::Argument& argument);

/// Whether work-items may see the order in which those of their group run, through volatile stores or atomic
/// updates.
bool showsOrder(const llvm::Function& function);

} // namespace weft::compiler
