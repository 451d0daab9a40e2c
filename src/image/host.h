// Which native code this CPU can run, decided without LLVM.
#pragma once

#include "image/image.h"

#include <string_view>

namespace weft::image {

/// The values of `NativeCode::triple` for CPUs.
constexpr std::string_view x86Triple = "x86_64-unknown-linux-gnu";
constexpr std::string_view aarch64Triple = "aarch64-unknown-linux-gnu";

/// That of code for this machine.
std::string_view hostTriple();

/// The instruction-set extensions that can be detected on an architecture, by LLVM's names. The compiler uses
/// no others.
std::vector<std::string> detectableFeatures(std::string_view triple);

/// Those of them that this CPU and its operating system support.
const std::vector<std::string>& hostFeatures();

/// Whether this machine can run `code`. `NativeCode::cpu` only says what the code was tuned for.
bool runsOnHost(const NativeCode& code);

/// A target's name, `TRIPLE/CPU/FEATURE,...`, that gives the instructions and the tuning of `code` again.
std::string exactTarget(const NativeCode& code);

/// The same for this CPU. A compiler on another architecture, as under an emulator, can also build for it.
std::string hostTarget();

/// Text that differs between any two CPUs for which the compiler makes different code.
const std::string& hostFingerprint();

} // namespace weft::image
