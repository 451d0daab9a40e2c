#include "profile/roofline.h"

#include <cmath>

using namespace llvm;

namespace weft::profile {

std::optional<Roofline> placeOnRoofline(const Total& launches, const Tally& tally, const records::Run& run) {
  if (tally.items == 0 || run.bandwidths.empty() || is_contained(run.operationsPerSecond, 0))
    return std::nullopt;
  double operations = 0;
  double leastSeconds = 0;
  double loaded = 0;
  double stored = 0;
  double scale = launches.of(Commands::Size) / tally.items;
  for (const Count& block : tally.counts) {
    if (block.kind != image::Counter::Kind::Block) continue;
    for (auto [count, peak] : zip(block.operations, run.operationsPerSecond)) {
      operations += scale * block.lanes * count;
      leastSeconds += scale * block.lanes * count / static_cast<double>(peak);
    }
    loaded += scale * (block.lanes * block.loadedBytes + block.runs * block.sharedBytes);
    stored += scale * block.lanes * block.storedBytes;
  }
  // What a launch uses again comes from a nearer cache. Shared virtual memory has no known size.
  double footprint = launches.of(Commands::Footprint);
  if (footprint == 0) return std::nullopt;
  double written = std::min(stored, footprint);
  double bytes = std::max(written + std::min(loaded, footprint - written), 1.0);
  double touched = bytes / launches.of(Commands::Count);
  records::Run::Bandwidth nearest = std::ranges::min(run.bandwidths, {}, [&](records::Run::Bandwidth one) {
    return std::abs(std::log(static_cast<double>(one.footprint) / touched));
  });
  Roofline roofline{operations / launches.seconds(), bytes / launches.seconds(),
                    operations == 0 ? static_cast<double>(run.operationsPerSecond[image::FloatArithmetic])
                                    : operations / leastSeconds,
                    bytes / ((bytes - written) / static_cast<double>(nearest.reading) +
                             written / static_cast<double>(nearest.updating))};
  // The kernel has used only a part of its buffers, again and again.
  constexpr double impossibleShare = 1.25;
  return roofline.share() < impossibleShare ? std::optional(roofline) : std::nullopt;
}

} // namespace weft::profile
