// The instruction-set extensions of this CPU, found without LLVM.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// The values of `NativeCode::triple` for CPUs.
constexpr std::string_view x86Triple = "x86_64-unknown-linux-gnu";
constexpr std::string_view aarch64Triple = "aarch64-unknown-linux-gnu";

/// That of code for this machine.
std::string_view hostTriple();

/// The instruction-set extensions that can be detected on an architecture, by LLVM's names. The compiler uses
/// no others. Code for SVE suits one length of register, so `sve128`, `sve256` and `sve512` are among them.
std::vector<std::string> detectableFeatures(std::string_view triple);

/// The length of SVE register that one of `features` names, or zero.
uint32_t sveBitsIn(std::span<const std::string> features);

/// Those of them that this CPU and its operating system support.
const std::vector<std::string>& hostFeatures();

bool hostHasFeature(std::string_view feature);

/// Text that differs between any two CPUs for which the compiler makes different code.
const std::string& hostFingerprint();

} // namespace weft
