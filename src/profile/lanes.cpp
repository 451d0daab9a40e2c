#include "profile/lanes.h"

using namespace llvm;

namespace weft::profile {
namespace {

using image::Counter;

/// About the lanes that one instruction serves.
constexpr double lanesPerInstruction = 16;

struct Ratio {
  void add(double part, double whole) {
    parts += part;
    wholes += whole;
  }
  std::optional<double> value() const { return wholes == 0 ? std::nullopt : std::optional(parts / wholes); }

  double parts = 0;
  double wholes = 0;
};

double instructionsRun(const Count& count) { return std::max(count.runs, count.slots / lanesPerInstruction); }

struct Trips {
  double iterations = 0;
  /// A work-item may enter an unrolled loop, its remainder, or both.
  std::array<double, 2> entries{};
};

} // namespace

void Tally::add(const records::Filled<records::Counts>& sheet) {
  if (counts.empty())
    for (const Counter& counter : sheet.counters) counts.push_back({counter});
  items += static_cast<double>(sheet[records::Counts::Items]);
  for (auto [index, count] : enumerate(counts)) {
    auto word = [&](abi::Count which) {
      return static_cast<double>(sheet[records::Counts::FirstCount + index * abi::CountWords + which]);
    };
    count.runs += word(abi::CountRuns);
    count.slots += word(abi::CountSlots);
    count.lanes += word(abi::CountLanes);
    count.hits += word(abi::CountHits);
  }
}

void addCounts(const Tally& tally, const records::Run& run, Kernel& kernel) {
  std::map<Place, Ratio> live, guesses, denormals;
  std::map<Place, Trips> loops;
  // From a thread's time on the work-items that were counted to the time of all launches.
  double scale = kernel.launches.of(Commands::Size) / tally.items * kernel.launches.seconds() /
                 std::max(kernel.launches.seconds(Commands::Busy), kernel.launches.seconds());
  for (const Count& count : tally.counts) {
    if (count.runs == 0) continue;
    Place line = lineOf(count.place);
    if (count.kind == Counter::Kind::Guess) guesses[line].add(count.runs - count.hits, count.runs);
    if (count.kind == Counter::Kind::Denormals && count.hits != 0) {
      denormals[line].add(count.hits, count.runs);
      kernel.lines[line].denormalSeconds += scale * instructionsRun(count) * count.hits / count.runs *
                                            count.operations[image::FloatArithmetic] * 1e-12 *
                                            static_cast<double>(run.denormalPicoseconds);
    }
    for (const image::LineWork& work : count.lines)
      if (count.leastLanes != 0)
        live[work.place].add(work.instructions * count.lanes, work.instructions * count.room());
    if (count.iterations == 0 || count.parent == 0) continue;
    Trips& trips = loops[lineOf(count.loop)];
    trips.iterations += count.lanes * count.iterations;
    trips.entries[count.isRemainder] += tally.counts[count.parent - 1].lanes;
  }
  for (const auto& [line, ratio] : live) kernel.lines[line].liveLanes = ratio.value();
  for (const auto& [line, ratio] : guesses) kernel.lines[line].guessesHeld = ratio.value();
  for (const auto& [place, ratio] : denormals) {
    Line& line = kernel.lines[place];
    line.denormals = ratio.value();
    line.denormalSeconds = std::min(line.denormalSeconds, line.seconds);
  }
  for (const auto& [line, trips] : loops)
    kernel.lines[line].trips = Ratio{trips.iterations, std::ranges::max(trips.entries)}.value();
}

std::vector<IdleLanes> findIdleLanes(const Tally& tally, const std::map<Place, double>& seconds) {
  std::map<Place, double> work;
  for (const Count& block : tally.counts)
    for (const image::LineWork& line : block.lines)
      work[line.place] += line.instructions * instructionsRun(block);
  std::map<std::pair<Counter::Fork, Place>, IdleLanes> causes;
  for (const Count& block : tally.counts) {
    double own = 0;
    for (const image::LineWork& line : block.lines)
      if (auto found = seconds.find(line.place); found != seconds.end() && block.runs != 0)
        own += found->second * line.instructions * instructionsRun(block) / work[found->first];
    if (own == 0) continue;
    // Each fork on the way from the region's start is blamed for the lanes that it takes away.
    double blamed = block.liveShare();
    for (const Count* step = &block; step;) {
      const Count* parent = step->parent ? &tally.counts[step->parent - 1] : nullptr;
      if (!parent || step->fork != Counter::Fork::None) {
        Place place = parent ? lineOf(step->place) : Place();
        IdleLanes& cause =
            causes.try_emplace({step->fork, place}, IdleLanes{step->fork, place}).first->second;
        double before = std::max(parent ? parent->liveShare() : 1, blamed);
        cause.seconds += own * (before - std::exchange(blamed, before));
        cause.governedSeconds += own;
      }
      step = parent;
    }
  }
  return {make_second_range(causes).begin(), make_second_range(causes).end()};
}

} // namespace weft::profile
