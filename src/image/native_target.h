// Which native code this CPU can run, decided without LLVM.
#pragma once

#include "base/cpu_features.h"
#include "image/image.h"

namespace weft::image {

/// Whether this machine can run `code`. `NativeCode::cpu` only says what the code was tuned for.
bool runsOnHost(const NativeCode& code);

/// A target's name, `TRIPLE/CPU/FEATURE,...`, that gives the instructions and the tuning of `code` again.
std::string exactTarget(const NativeCode& code);

/// The same for this CPU. A compiler on another architecture, as under an emulator, can also build for it.
std::string hostTarget();

} // namespace weft::image
