// How the compiler and the runtime name code for AMD's GPUs.
#pragma once

namespace weft::abi {

constexpr const char* amdgcnTriple = "amdgcn-amd-amdhsa";
/// RDNA runs waves of 32 lanes unless the target's name has this suffix. The code then lists the feature.
constexpr const char* wideWaveSuffix = ":wave64";
constexpr const char* wideWaveFeature = "wavefrontsize64";

} // namespace weft::abi
