// Which native code this CPU can run, decided without LLVM.
#pragma once

#include "image/image.h"

#include <string_view>

namespace weft::image {

/// The `NativeCode::triple` of code for this machine.
std::string_view hostTriple();

/// The instruction-set extensions that can be detected, by LLVM's names. The compiler uses no others.
std::vector<std::string> detectableFeatures();

/// Those of them that this CPU and its operating system support.
const std::vector<std::string>& hostFeatures();

/// Whether this machine can run `code`. `NativeCode::cpu` only says what the code was tuned for.
bool runsOnHost(const NativeCode& code);

/// Text that differs between any two CPUs for which the compiler makes different code.
const std::string& hostFingerprint();

} // namespace weft::image
