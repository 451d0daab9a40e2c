#include "host/tuning/contest.h"

#include <algorithm>
#include <utility>

namespace weft::host {
namespace {

constexpr size_t mostTried = 8;

/// Whether a variant on these is likely to be much faster, and is not just the way to other schedules.
bool saysMuch(const image::Variant& facts, bool gainsFromDistinctBuffers) {
  return facts.localSize[0] || facts.globalSize[0] || !facts.integers.empty() || facts.streamsOutput ||
         (facts.distinctBuffers && gainsFromDistinctBuffers);
}

} // namespace

bool Contest::deservesOrder(uint64_t nanoseconds, uint64_t buildNanoseconds, const image::TuningCode& general,
                            const Pace& pace) const {
  if (isRetired || search.proposed.empty() || nanoseconds < floor) return false;
  auto builds = [&](double count) {
    return static_cast<uint64_t>(count * static_cast<double>(buildNanoseconds));
  };
  if (search.tried.empty())
    return nanoseconds >=
           std::max(pace.hotNanoseconds, builds(saysMuch(search.facts, general.gainsFromDistinctBuffers)
                                                    ? pace.timePerVariant
                                                    : pace.timePerAlternative)) /
               waste;
  return hasRaceableLaunch && nanoseconds >= builds(pace.timePerAlternative) * search.tried.size();
}

Contest::Choice Contest::takeOrder() {
  Choice choice = search.proposed.front();
  search.proposed.erase(search.proposed.begin());
  search.ordered.push_back(choice);
  if (std::ranges::count(search.tried, choice) == 0) search.tried.push_back(choice);
  if (search.tried.size() >= mostTried) search.proposed.clear();
  return choice;
}

void Contest::proposeFrom(const image::KernelCode& code) {
  search.proposed.clear();
  if (search.tried.size() >= mostTried) return;
  std::ranges::copy_if(code.tuning.alternatives, std::back_inserter(search.proposed),
                       [&](Choice choice) { return std::ranges::count(search.tried, choice) == 0; });
}

void Contest::receive(Choice choice, std::optional<image::NativeCode> code, bool races) {
  if (std::erase(search.ordered, choice) == 0 || !code || code->kernels.empty()) return;
  if (search.tried.size() == 1) {
    search.hasWinner = true;
    search.winner = choice;
    search.awaitsGeneral = races;
    if (races) proposeFrom(code->kernels.front());
  } else {
    search.waiting.push_back(choice);
  }
  contenders[choice].built = std::move(code);
}

void Contest::withdraw(Choice choice, bool proposesAgain) {
  std::erase(search.waiting, choice);
  if (search.hasWinner && search.winner == choice) search.hasWinner = search.awaitsGeneral = false;
  if (!proposesAgain) return;
  contenders.erase(choice);
  search.proposed.insert(search.proposed.begin(), choice);
}

std::optional<Contest::Choice> Contest::claimNextLoad() {
  auto claims = [&](Choice choice) { return !std::exchange(contenders[choice].isClaimed, true); };
  if (isRetired) return std::nullopt;
  if (search.hasWinner && claims(search.winner)) return search.winner;
  if (!search.awaitsGeneral && !search.waiting.empty() && claims(search.waiting.front()))
    return search.waiting.front();
  return std::nullopt;
}

const Runnable* Contest::loaded(Choice choice) const {
  auto found = contenders.find(choice);
  return found != contenders.end() ? found->second.loaded.get() : nullptr;
}

const Runnable& Contest::leader(const Runnable& general) const {
  const Runnable* winner = search.hasWinner ? loaded(search.winner) : nullptr;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): loaded code lasts as long as its program.
  return winner ? *winner : general;
}

const Runnable* Contest::challenger(const Runnable& general) const {
  if (isRetired || (search.hasWinner && !loaded(search.winner))) return nullptr;
  return search.awaitsGeneral ? &general : search.waiting.empty() ? nullptr : loaded(search.waiting.front());
}

void Contest::decide(Race::Side winner) {
  race = Race(monotonicTime());
  bool isUpset = winner == Race::Side::Challenger;
  if (std::exchange(search.awaitsGeneral, false)) {
    search.hasWinner = !isUpset;
    return;
  }
  Choice choice = search.waiting.front();
  search.waiting.erase(search.waiting.begin());
  if (!isUpset) return;
  search.hasWinner = true;
  search.winner = choice;
  proposeFrom(loaded(choice)->code);
}

} // namespace weft::host
