// Which native code this CPU can run, decided without LLVM.
#pragma once

#include "image/image.h"

#include <string_view>

namespace weft::image {

/// The `NativeCode::triple` of code for this machine.
std::string_view hostTriple();

/// The instruction-set extensions that this CPU and its operating system support, by LLVM's names. Only
/// extensions from a fixed list are reported, and the compiler uses no others.
const std::vector<std::string>& hostFeatures();

/// Whether this machine can run `code`. `NativeCode::cpu` only says what the code was tuned for.
bool runsOnHost(const NativeCode& code);

/// Text that differs between any two CPUs for which the compiler makes different code.
const std::string& hostFingerprint();

} // namespace weft::image
