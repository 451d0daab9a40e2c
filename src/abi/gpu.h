// How a GPU device calls compiled kernels. Stored images depend on every layout here.
#pragma once

#include "abi/cpu.h"

#include <string>

namespace weft::abi {

/// A GPU's entry point is this prefix followed by the kernel's name. Its one parameter holds the argument
/// block, as for `KernelEntry`, and then a `GpuLaunch` at `gpuLaunchOffset`. Local memory is dynamic shared
/// memory.
constexpr const char* gpuEntryPrefix = "weft_";

/// The entry point for the tiles of `image::GpuCode`. Its grid's groups and their sizes count threads, but
/// `firstId` counts work-items. Tiles divide the range, and if their work-items are neighbours, its offset.
constexpr const char* gpuCoarsePrefix = "weftx_";
/// As `variableTable`, whose name PTX cannot spell.
constexpr const char* gpuVariableTable = "__weft_variables";
constexpr const char* nvptxTriple = "nvptx64-nvidia-cuda";

constexpr uint32_t maxGpuGroupSize = 1024;
/// Where the runtime chooses. Larger blocks fill a multiprocessor no better, and end less evenly.
constexpr uint32_t largestChosenBlock = 256;
/// Along any dimension. Along the first, a grid holds all ids that are not wide.
constexpr uint32_t fewestGroupsInGrid = 65535;
constexpr uint64_t gpuPointerAlignment = 16;

/// Along which a tile's rows lie, if warps lie along `dimension`.
constexpr uint32_t rowDimension(uint32_t dimension) { return dimension == 0 ? 1 : 0; }

/// One grid of the hardware, which runs all of an NDRange or a box of its groups.
struct GpuLaunch {
  Launch range;
  /// The grid's first group, that group's first global id, and the size of the grid's groups.
  Extent firstGroup;
  Extent firstId;
  Extent localSize;
};

/// PTX has only letters, digits, `_` and `$` in its names.
inline std::string entryNameOnGpu(std::string prefix, std::string_view kernel) {
  for (unsigned char character : kernel) {
    bool isPlain = character == '_' || (character >= '0' && character <= '9') ||
                   ((character | 32) >= 'a' && (character | 32) <= 'z');
    prefix += isPlain ? std::string(1, static_cast<char>(character)) : '$' + std::to_string(character) + '$';
  }
  return prefix;
}

constexpr uint64_t gpuLaunchOffset(uint64_t argumentBytes) { return (argumentBytes + 7) / 8 * 8; }

} // namespace weft::abi
