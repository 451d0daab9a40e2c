#include "host/launch/partition.h"

#include "base/arithmetic.h"

#include <algorithm>
#include <numeric>

namespace weft::host {
namespace {

/// Also the most that kernels written for GPUs expect when they leave the choice open.
constexpr uint64_t largestDefaultGroup = 256;
/// In work-items. Shorter rows spend a visible share of their time on entering the kernel.
constexpr uint64_t longRow = 256;
constexpr uint64_t groupsPerThread = 32;
constexpr uint64_t leastBoxesPerThread = 8;

} // namespace

Extent defaultLocalSize(const Extent& globalSize, const image::KernelCode& code, uint32_t threads) {
  uint64_t length = globalSize[code.vectorDimension];
  uint64_t share = itemCount(globalSize) / (threads * groupsPerThread);
  uint64_t ceiling = std::min<uint64_t>(largestDefaultGroup, code.maxWorkGroupSize);
  uint64_t limit =
      std::min(std::max<uint64_t>(code.cpu.prefersStrips ? 1 : share, code.vectorWidth), ceiling);

  Extent localSize{1, 1, 1};
  uint64_t& size = localSize[code.vectorDimension];
  size = largestDivisor(length, limit, code.vectorWidth);
  // Every group then ends in a partial vector, unless groups are fused; a long group wastes least.
  if (size == 0)
    size = largestDivisor(length, code.cpu.fusesGroups ? limit : std::min(4 * limit, ceiling), 1);
  return localSize;
}

Partition::Partition(const Extent& globalSize, const Extent& localSize, const image::KernelCode& code,
                     uint64_t wantedBoxes, uint32_t threads, const image::KernelCode* rival)
    : localSize_(localSize) {
  for (size_t dimension = 0; dimension < 3; ++dimension) {
    uint64_t size = localSize[dimension];
    wholeGroups_[dimension] = size == 1 ? globalSize[dimension] : globalSize[dimension] / size;
    remainder_[dimension] = globalSize[dimension] - wholeGroups_[dimension] * size;
  }
  if (wantedBoxes == 1 && threads == 1 && !code.cpu.prefersStrips && remainder_ == Extent{}) {
    step_ = wholeGroups_;
    return;
  }
  const image::KernelCode& shaping = rival && rival->cpu.prefersStrips ? *rival : code;
  Extent grain = grainOf(code);
  if (rival) std::ranges::transform(grain, grainOf(*rival), grain.begin(), std::ranges::max);
  cutUp(shaping, grain, wantedBoxes, threads);
  // In a launch that may be long, idle lanes are better than idle threads.
  while (wantedBoxes > threads && size() < threads && itemCount(grain) > 1) {
    uint64_t& largest = *std::ranges::max_element(grain);
    largest /= 2;
    cutUp(shaping, grain, wantedBoxes, threads);
  }
}

Extent Partition::grainOf(const image::KernelCode& code) const {
  Extent grain{1, 1, 1};
  if (!code.cpu.fusesGroups) return grain;
  auto fill = [&](size_t dimension, uint64_t items) {
    if (items > 1) grain[dimension] = items / std::gcd(items, localSize_[dimension]);
  };
  fill(code.vectorDimension, code.vectorWidth);
  fill(code.vectorDimension == 0 ? 1 : 0, code.cpu.jammedRows);
  return grain;
}

bool Partition::suits(const image::KernelCode& code) const {
  Extent grain = grainOf(code);
  for (size_t dimension = 0; dimension < 3; ++dimension)
    if (step_[dimension] % grain[dimension] != 0 && step_[dimension] < wholeGroups_[dimension]) return false;
  return isInStrips_ || !code.cpu.prefersStrips;
}

void Partition::cutUp(const image::KernelCode& code, const Extent& grain, uint64_t wantedBoxes,
                      uint32_t threads) {
  order_ = {0, 1, 2};
  boxCount_ = {1, 1, 1};
  auto stepFor = [&](size_t dimension, uint64_t boxes) {
    return std::max<uint64_t>(wholeGroups_[dimension] / divideUp(boxes, size()), 1);
  };
  auto cut = [&](size_t dimension, uint64_t step) {
    step_[dimension] = grain[dimension] == 1 ? step : roundUp(step, grain[dimension]);
    boxCount_[dimension] = divideUp(wholeGroups_[dimension], step_[dimension]) + (remainder_[dimension] != 0);
  };
  size_t row = code.vectorDimension;
  isInStrips_ = code.cpu.prefersStrips;
  if (isInStrips_) {
    cut(row, 1);
    std::rotate(order_.begin() + row, order_.begin() + row + 1, order_.end());
  }
  for (size_t dimension : {2, 1, 0}) {
    if (code.cpu.fusesGroups && dimension == row) continue;
    // Divisions are a good part of a brief launch.
    if (wholeGroups_[dimension] == 1 && remainder_[dimension] == 0)
      step_[dimension] = 1;
    else
      cut(dimension, stepFor(dimension, wantedBoxes));
  }
  if (!code.cpu.fusesGroups || isInStrips_) return;
  uint64_t longStep =
      std::min(divideUp(longRow, localSize_[row]), stepFor(row, threads * leastBoxesPerThread));
  cut(row, std::max(stepFor(row, wantedBoxes), longStep));
}

abi::GroupRange Partition::box(uint64_t index) const {
  abi::GroupRange range{.begin = {}, .end = {}, .localSize = localSize_};
  for (size_t dimension : order_) {
    uint64_t begin = 0;
    if (boxCount_[dimension] != 1) {
      begin = index % boxCount_[dimension] * step_[dimension];
      index /= boxCount_[dimension];
    }
    uint64_t whole = wholeGroups_[dimension];
    range.begin[dimension] = std::min(begin, whole);
    range.end[dimension] = begin < whole ? begin + std::min(step_[dimension], whole - begin) : whole + 1;
    if (begin >= whole) range.localSize[dimension] = remainder_[dimension];
  }
  return range;
}

} // namespace weft::host
