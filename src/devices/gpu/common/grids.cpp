#include "devices/gpu/common/grids.h"

#include "base/arithmetic.h"

#include <bit>

namespace weft::gpu {
namespace {

constexpr uint64_t blocksPerMultiprocessor = 4;
/// Rows of this length leave room for a few of them, which often read the same data.
constexpr uint64_t tileRow = 64;

} // namespace

Extent chooseBlock(const Extent& globalSize, uint32_t dimension, uint64_t largest, bool mustDivide,
                   const GridLimits& limits) {
  uint64_t warp = limits.warp;
  uint64_t share = itemCount(globalSize) / (limits.multiprocessors * blocksPerMultiprocessor);
  // Work-items that are this few each get a warp, so that they need not wait for one another's branches.
  uint64_t smallest = itemCount(globalSize) <= limits.multiprocessors ? 1 : warp;
  uint64_t room = std::min(largest, std::max(std::bit_floor(share), smallest));
  auto fit = [&](size_t i, uint64_t limit, uint64_t step) {
    limit = std::min({limit, globalSize[i], i == 2 ? limits.blockDepth : limit});
    uint64_t size = largestDivisor(globalSize[i], limit, step);
    if (size * 4 < limit) size = largestDivisor(globalSize[i], limit, 1);
    return mustDivide || size * 2 >= limit || step == 1 ? size : limit;
  };
  Extent block{1, 1, 1};
  // Warps follow the first dimension in which a block is more than one thread deep.
  uint64_t across = 1;
  for (size_t i = dimension + 1; i < 3; ++i) across *= globalSize[i];
  block[dimension] =
      fit(dimension, across >= room / tileRow && across > 1 ? std::min(room, tileRow) : room, warp);
  for (size_t i = dimension + 1; i < 3; ++i) block[i] = fit(i, room / itemCount(block), 1);
  for (size_t i = 0; i < dimension && itemCount(block) < warp; ++i)
    block[i] = fit(i, room / itemCount(block), 1);
  return block;
}

std::vector<Grid> coverWithGrids(const NdRange& range, const GridLimits& limits) {
  std::vector<Grid> grids{{{}, {range.forKernels(), {}, {}, {}}}};
  for (size_t i = 0; i < 3; ++i) {
    uint64_t size = range.localSize[i];
    uint64_t whole = range.globalSize[i] / size;
    size_t count = grids.size();
    for (uint64_t first = 0; first < grids.front().launch.range.groupCount[i];) {
      uint64_t blocks =
          first < whole ? std::min({whole - first, limits.blocks[i], limits.threads / size}) : 1;
      for (size_t model = 0; model < count; ++model) {
        Grid& grid = first == 0 ? grids[model] : grids.emplace_back(Grid(grids[model]));
        grid.blocks[i] = blocks;
        grid.launch.firstGroup[i] = first;
        grid.launch.firstId[i] = range.offset[i] + first * size;
        grid.launch.localSize[i] = first < whole ? size : range.globalSize[i] % size;
      }
      first += blocks;
    }
  }
  return grids;
}

} // namespace weft::gpu
