#include "host/tuning/contest.h"

#include "image/variant_policy.h"

#include <algorithm>

namespace weft::host {
namespace {

constexpr size_t mostTried = 8;
/// Most other schedules lose, and a build takes a core from the kernel. So each costs this many times its
/// time.
constexpr uint64_t kernelTimePerAlternative = 6;

/// Whether a variant on these is likely to be much faster, and is not just the way to other schedules.
bool saysMuch(const image::Variant& facts, bool gainsFromDistinctBuffers) {
  return facts.localSize[0] || facts.globalSize[0] || !facts.integers.empty() || facts.streamsOutput ||
         (facts.distinctBuffers && gainsFromDistinctBuffers);
}

} // namespace

bool Contest::deservesOrder(uint64_t nanoseconds, uint64_t buildNanoseconds,
                            const image::CpuCode& general) const {
  if (isRetired || search.proposed.empty() || nanoseconds < floor) return false;
  if (search.tried.empty())
    return nanoseconds >= std::max(image::hotMilliseconds * 1'000'000,
                                   saysMuch(search.facts, general.gainsFromDistinctBuffers)
                                       ? buildNanoseconds / 2
                                       : kernelTimePerAlternative * buildNanoseconds) /
                              waste;
  return hasRaceableLaunch &&
         nanoseconds >= kernelTimePerAlternative * buildNanoseconds * search.tried.size();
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
  std::ranges::copy_if(code.cpu.alternatives, std::back_inserter(search.proposed),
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

const LoadedKernel* Contest::loaded(Choice choice) const {
  auto found = contenders.find(choice);
  return found != contenders.end() && found->second.loaded ? &found->second.loaded->kernel : nullptr;
}

const LoadedKernel& Contest::leader(const LoadedKernel& general) const {
  const LoadedKernel* winner = search.hasWinner ? loaded(search.winner) : nullptr;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): loaded code lasts as long as its program.
  return winner ? *winner : general;
}

const LoadedKernel* Contest::challenger(const LoadedKernel& general) const {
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
